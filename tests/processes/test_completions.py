import os
import subprocess
from pathlib import Path

import pytest

from tests.shell import PROGRAM, ROOT, need_program

# zsh completes only inside its line editor, so it gets a terminal of its own.
ZSH = r"""
zmodload zsh/zpty
zpty inner zsh -fi
zpty -w inner "autoload -U compinit; compinit -Du; source $1; PS1=REA''DY"
zpty -r inner shown '*READY*'
zpty -w inner "$2"$'\t\C-aecho \C-e END""ED'
zpty -r inner shown '*ENDED*'
print -r -- "$shown"
"""
SCRIPTS = {
    "bash": 'source "$1"; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); '
    '_brain_completion brain; echo "${COMPREPLY[@]}"',
    "zsh": ZSH,
    "fish": "source $argv[1]; complete --do-complete $argv[2]",
}


@pytest.mark.parametrize("shell", SCRIPTS)
def test_commands_flags_tags_and_ids_complete(brain, shell):
    note = brain.add("Run $(touch pwned) `touch pwned`", "--tag", "apollo")
    brain.add("Cone six", "--title", "Kiln log", "--scope", "studio")
    operation = brain.show("log")[0]["operation"]
    env = brain.env | {"PATH": f"{Path(PROGRAM).parent}{os.pathsep}{brain.env['PATH']}"}
    command = [need_program(shell), "-c", SCRIPTS[shell], *[shell] * (shell != "fish")]
    for typed, wanted in {
        "brain corr": "correct",
        "brain search --hist": "--history",
        "brain search --tag ap": "apollo",
        "brain search --scope st": "studio",
        f"brain undo {operation[:3]}": operation[:6],
        "brain show Kil": "Kiln",
        f"brain show {note[:3]}": note[:6],
    }.items():
        shown = subprocess.check_output(
            [*command, ROOT / f"completions/brain.{shell}", typed],
            env=env | {"TERM": "xterm"}, cwd=brain.folder, text=True, timeout=60,
        )  # fmt: skip
        assert wanted in shown
    assert not (brain.folder / "pwned").exists()


def test_completing_loads_no_model_and_never_prompts(brain):
    brain.add("Oil the hinge", "--tag", "apollo")
    asking = {
        "_BRAIN_COMPLETE": "complete_bash",
        "COMP_WORDS": "brain add --tag a",
        "COMP_CWORD": "3",
    }
    result = brain.spawn(**asking, PYTHONPROFILEIMPORTTIME="1")
    assert (result.out, "numpy" in result.err) == ("apollo\n", False)
    brain("encrypt", BRAIN_PASSPHRASE="secret")
    assert brain.spawn(**asking).out.strip() == ""
