from __future__ import annotations

from brain_cli.cli.invocation import Invocation
from brain_cli.errors import PassphraseError


def encrypt(cli: Invocation) -> None:
    """Encrypt the store, or change its passphrase.

    A script gives the new passphrase in BRAIN_NEW_PASSPHRASE or, the first time, in
    BRAIN_PASSPHRASE. A lost passphrase cannot be recovered.
    """
    from brain_cli.system import passphrases

    cli.session.need_own_process()
    upkeep = cli.brain(create=True).upkeep
    changing = bool(upkeep.passphrase)
    new = cli.session.env.get("BRAIN_NEW_PASSPHRASE")
    new = new or (None if changing else cli.stored_passphrase()) or _ask_twice(cli)
    cli.out.progress("Encrypting", 0, None)
    upkeep.rekey(new)
    try:
        passphrases.keep(cli.settings, new)
    except PassphraseError as error:
        cli.out.warn(str(error))
    cli.out.document({"encrypted": True})
    cli.out.say("The passphrase is changed." if changing else "The store is encrypted.")
    if cli.settings.mirror:
        cli.out.warn(f"The mirror {cli.settings.mirror} still has the notes as plain text.")
    cli.out.hint("Earlier exports and backups are as they were.")


def _ask_twice(cli: Invocation) -> str:
    if not (new := cli.ask_secret("New passphrase: ")):
        raise PassphraseError(
            "No new passphrase was given, so nothing changed. A script sets BRAIN_NEW_PASSPHRASE."
        )
    if cli.ask_secret("Once more: ") != new:
        raise PassphraseError("The two passphrases differ, so nothing was changed.")
    return new
