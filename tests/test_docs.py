"""A page's `console` blocks run in order in one shell's folder, and its `python` blocks after."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import brain_cli
from brain_cli import config
from tests import generated
from tests.shell import PROGRAM, ROOT, need_program

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SET_UP = """git init -q; git -c user.name=n -c user.email=e commit -q --allow-empty -m 'Fix login'
mkdir ~/notes; echo 'Green tea wants water at 80 degrees.' > ~/notes/tea.md"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def without_ids_or_days(text):
    text = re.sub(r"(?m)^\w+day \d+ \w+$", "DAY", text)
    return re.sub(
        r"(?m)(^ *|\] |Added |[Rr]eplaces | of )[0-9a-z]{6}\b(?= [ ·\"]|$)", r"\1ID", text
    )


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "console") + blocks(p, "python")], ids=lambda p: p.name
)
def test_the_examples_run_and_print_what_is_shown(brain, page):
    need_program("jq")
    env = brain.env | {"PATH": f"{Path(PROGRAM).parent}{os.pathsep}{brain.env['PATH']}"}

    def run(*command):
        return subprocess.check_output(command, env=env, cwd=brain.folder, text=True)

    run("sh", "-ec", SET_UP)
    for example in "".join(blocks(page, "console")).split("$ ")[1:]:
        command, _, shown = example.partition("\n")
        is_refused = shown.startswith("I don't know.")
        printed = run("sh", "-c", f"{command}; [ $? = 3 ]" if is_refused else command)
        if shown.endswith("  …\n"):
            printed = "".join(printed.splitlines(True)[: shown.count("\n") - 1]) + "  …\n"
        assert not shown or without_ids_or_days(printed) == without_ids_or_days(shown)
    for script in blocks(page, "python"):
        run(sys.executable, "-c", script)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()


def test_generated_files_have_not_drifted():
    assert [path.name for path, text in generated.files() if path.read_text() != text] == []


def test_every_setting_and_public_name_is_documented():
    settings, agents = ((ROOT / "docs" / name).read_text() for name in ("settings.md", "agents.md"))
    assert [name for name in config.MEANINGS if f"| `{name}` |" not in settings] == []
    methods = [name for name in vars(brain_cli.Brain) if not name.startswith("_")]
    assert [name for name in (*brain_cli.__all__, *methods) if f"`{name}" not in agents] == []
