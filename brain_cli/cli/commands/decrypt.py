from __future__ import annotations

from brain_cli.cli.invocation import Invocation


def decrypt(cli: Invocation) -> None:
    """Remove the store's encryption."""
    from brain_cli.system import passphrases

    cli.session.need_own_process()
    upkeep = cli.brain().upkeep
    if was_encrypted := bool(upkeep.passphrase):
        cli.out.progress("Decrypting", 0, None)
        upkeep.rekey(None)
        passphrases.keep(cli.settings, None)
    cli.out.document({"encrypted": False})
    cli.out.say("The store is decrypted." if was_encrypted else "The store is not encrypted.")
