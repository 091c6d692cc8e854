"""Where a store's passphrase comes from when nobody is there to type it."""

from __future__ import annotations

from collections.abc import Mapping

from brain_cli.config import Settings
from brain_cli.errors import PassphraseError

_SERVICE = "brain"
_SECONDS_TO_ANSWER = 60


def find(settings: Settings, env: Mapping[str, str]) -> str | None:
    if given := env.get("BRAIN_PASSPHRASE"):
        return given
    if settings.passphrase_command:
        return _from_command(settings.passphrase_command, env)
    return _use_keyring("get_password", settings) if settings.keyring else None


def keep(settings: Settings, passphrase: str | None) -> None:
    """Save it in the keyring, if that is turned on. None removes it."""
    if settings.keyring and passphrase:
        _use_keyring("set_password", settings, passphrase)
    elif settings.keyring and _use_keyring("get_password", settings):
        _use_keyring("delete_password", settings)


def _use_keyring(action: str, settings: Settings, *more: str) -> str | None:
    import keyring
    from keyring.errors import KeyringError

    try:
        found: str | None = getattr(keyring, action)(_SERVICE, str(settings.db), *more)
    except (KeyringError, EOFError) as error:
        raise PassphraseError(
            f"The system keyring cannot be used here ({type(error).__name__}). "
            "Use passphrase_command or BRAIN_PASSPHRASE instead."
        ) from None
    return found


def _from_command(command: str, env: Mapping[str, str]) -> str:
    """The first line that it prints, as `pass` has it."""
    import subprocess

    try:
        done = subprocess.run(
            command,
            shell=True,
            env=dict(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=_SECONDS_TO_ANSWER,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise PassphraseError(
            "passphrase_command did not finish. Run it by hand to see why."
        ) from None
    lines = done.stdout.decode(errors="replace").splitlines()
    if done.returncode or not lines or not lines[0]:
        raise PassphraseError(
            f"passphrase_command gave no passphrase (exit status {done.returncode}). "
            "Run it by hand to see why."
        )
    return lines[0]
