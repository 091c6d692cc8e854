from __future__ import annotations

from brain_cli.cli.invocation import Invocation


def decrypt(cli: Invocation) -> None:
    """Remove the store's encryption."""
    from brain_cli.store.rekey import rekey
    from brain_cli.system import passphrases

    cli.session.need_own_process()
    store = cli.open().store
    if was_encrypted := store.encrypted:
        cli.out.progress("Decrypting", 0, None)
        rekey(store, None)
        passphrases.keep(cli.settings, None)
    cli.out.document({"encrypted": False})
    cli.out.say("The store is decrypted." if was_encrypted else "The store is not encrypted.")
