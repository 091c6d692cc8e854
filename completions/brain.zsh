#compdef brain

_brain_completion() {
  eval $(env _TYPER_COMPLETE_ARGS="${words[1,$CURRENT]}" _BRAIN_COMPLETE=complete_zsh brain)
}

compdef _brain_completion brain
