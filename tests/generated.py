"""The files that are made from the app. `python -m tests.generated` writes them again."""

import typer
from typer.completion import get_completion_script

from brain_cli.cli.app import build
from tests.shell import ROOT

_SHARED_FLAGS = {"--db", "--json", "--quiet", "--debug", "--help"}
_COMPLETIONS = {"bash": "brain.bash", "zsh": "brain.zsh", "fish": "brain.fish"}
_INTRODUCTION = """# Commands

Made from `brain COMMAND -h` by `python -m tests.generated`.

Every command also takes `--db FILE`, `--json`, `-q`/`--quiet`, `--debug` and `-h`.
[Scripts](scripts.md) has the exit statuses and the JSON fields.
"""


def _help_of(name, command):
    context = typer.Context(command, info_name=f"brain {name}", terminal_width=80)
    lines = command.get_help(context).splitlines()
    own = [line for line in lines if not set(line.replace(",", "").split()[:2]) & _SHARED_FLAGS]
    return "\n".join(own).removesuffix("Options:").rstrip()


def files():
    sections = (
        f"\n## {name}\n\n```text\n{_help_of(name, command)}\n```\n"
        for name, command in build().commands.items()
    )
    yield ROOT / "docs/commands.md", _INTRODUCTION + "".join(sections)
    for shell, name in _COMPLETIONS.items():
        script = get_completion_script(
            prog_name="brain", complete_var="_BRAIN_COMPLETE", shell=shell
        )
        yield ROOT / "completions" / name, script + "\n"


if __name__ == "__main__":
    for path, text in files():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
