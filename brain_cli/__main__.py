from brain_cli.launcher import main

main()
