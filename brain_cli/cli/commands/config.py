from __future__ import annotations

from pathlib import Path
from typing import Annotated

from brain_cli import config as settings
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import argument
from brain_cli.errors import LanguageModelError, PassphraseError, UsageError

_ACTIONS = ("get", "set", "unset")


def config(
    cli: Invocation,
    action: Annotated[
        str | None,
        argument("[get|set|unset]", "What to do.", autocompletion=lambda: list(_ACTIONS)),
    ] = None,
    name: Annotated[
        str | None,
        argument("[NAME]", "The setting.", autocompletion=lambda: list(settings.MEANINGS)),
    ] = None,
    value: Annotated[str | None, argument("[VALUE]", "Its value; - reads a line of input.")] = None,
) -> None:
    """List, get or set the settings.

    A value comes from a flag, then a variable such as BRAIN_MODEL, then the file, then the default.

    \b
    brain config
    brain config set model ollama_chat/llama3.2
    brain config get db
    """
    if not action:
        _list(cli)
        return
    if action not in _ACTIONS or not name or (value is None) == (action == "set"):
        raise UsageError("Use `brain config get NAME`, `set NAME VALUE` or `unset NAME`.")
    settings.check_name(name)
    if action != "get":
        _change(cli, name, value)
    described = _describe(cli, name)
    cli.out.document({"name": name, **described})
    if action == "get":
        cli.out.say(_spelled(described["value"]), wrap=False)
        if cli.out.is_terminal:
            cli.out.hint(f"from the {described['origin']}")
        return
    cli.out.say(f"{name} = {_spelled(described['value'])}")
    if described["origin"] == "environment":
        cli.out.warn(
            f"The file is changed, but {settings.variable(name)} overrides it in this shell."
        )
    if name in ("model", "api_base"):
        cli.out.hint(_destination(cli)[1])
    if name == "embedding_model":
        cli.out.hint(
            "`brain doctor` fetches it, and `brain sleep` embeds with it whatever needs that. "
            "Search works meanwhile."
        )


def _change(cli: Invocation, name: str, value: str | None) -> None:
    env, cwd = cli.session.env, cli.session.cwd
    cli.session.need_own_process()
    if value == "-":
        value = cli.stdin().readline().decode(errors="replace")
    parsed = None if value is None else settings.parse(name, value, name, env, cwd)
    if name == "mirror" and parsed and _would_expose(cli):
        raise UsageError(f"{settings.MIRROR_REFUSAL}.")
    for dropped in settings.save(settings.config_file(env, cwd), name, parsed):
        cli.out.warn(f"{dropped} was for the previous provider, so it is unset.")


def _would_expose(cli: Invocation) -> bool:
    """The store is encrypted, and the user has not agreed to a plain copy."""
    from dataclasses import replace

    from brain_cli.brain import Brain

    # Not `cli.settings`, which would then be kept from before the change.
    now = settings.load(cli.session.env, cli.session.cwd, db=cli.db).settings
    try:
        Brain.within(
            now, replace(cli.surroundings(), passphrase=lambda: None), create=False
        ).close()
    except PassphraseError:
        return not now.mirror_plaintext
    return False


def _describe(cli: Invocation, name: str) -> dict[str, object]:
    value = getattr(cli.settings, name)
    if name in settings.SECRET_SETTINGS and value:
        value = "(set)"
    shown = str(value) if isinstance(value, Path) else value
    return {"value": shown, "origin": cli.configuration.origins[name]}


def _destination(cli: Invocation) -> tuple[str | None, str]:
    """The host that notes go to, and a sentence that says so."""
    from brain_cli.llm import destination

    if not cli.settings.model:
        return None, "No language model is named, so notes go nowhere."
    try:
        host = destination.host(cli.settings, cli.session.env)
    except LanguageModelError as error:
        return None, f"{error}."
    return host, f"Notes go to {host}."


def _spelled(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _list(cli: Invocation) -> None:
    described = {name: _describe(cli, name) for name in settings.MEANINGS}
    file = cli.configuration.file
    host, sentence = _destination(cli)
    cli.out.document({"file": str(file), "settings": described, "model_host": host})
    for name, entry in described.items():
        origin = (f"{entry['origin']:12}", "dim" if entry["origin"] == "default" else "cyan")
        cli.out.say(f"{name:20}", origin, _spelled(entry["value"]), wrap=False)
    cli.out.say(sentence)
    cli.out.hint(f"The settings file is {file}")
    for name in settings.unknown_names(file):
        cli.out.warn(f"The file has {name}, which is not a setting.")
