import pytest

from brain_cli.cli.app import GROUPS
from brain_cli.cli.commands.show import LISTS
from tests.shell import EXAMPLE_NOTES

MEMORY_FIELDS = {"id", "kind", "text", "title", "at", "tags", "ref", "source", "scope", "origin",
                 "status", "superseded_by"}  # fmt: skip


def test_an_empty_store_says_how_to_begin(brain):
    assert "brain add" in brain().out
    assert "brain add" in brain("show").out
    assert all(brain.show(name) == [] for name in LISTS if name != "today")
    assert not any(brain.show("today").values())
    assert not brain.db.exists()


def test_help_opens_with_examples_and_the_main_commands(brain):
    text = brain("--help").out
    assert text.index("brain add ") < text.index("Main commands") < text.index("search")
    assert brain("--version").out.startswith("brain 0.")


@pytest.mark.parametrize("command", [name for names in GROUPS.values() for name in names])
def test_each_commands_help_fits_eighty_columns(brain, command):
    text = brain(command, "-h").out
    assert "--json" in text
    assert max(map(len, text.splitlines())) <= 80
    assert not any(noise in text for noise in ("[[", "<list", "<str"))


def test_lists_and_trees_fit_eighty_columns(quick):
    quick("add", EXAMPLE_NOTES)
    quick.ask("a question that goes on and on " * 5)
    quick("sleep")
    apollo = quick.found("Apollo frontend")[0]
    tree = quick("show", apollo[:6]).out
    assert "├─ linked from" in tree
    for text in (
        tree,
        *(quick("show", name).out for name in ("recent", "questions", "insights", "log")),
    ):
        assert max(map(len, text.splitlines())) <= 80


def test_the_json_fields_that_scripts_rely_on(quick):
    added = quick.json("add", "The gate code is 1111")
    note = added["added"][0]["id"]
    asked = quick.ask("gate code")
    documents = {
        "operation added updated unchanged skipped": added,
        "episode question found answer confidence model sources nearest": asked,
        " ".join([*MEMORY_FIELDS, "score", "why"]): quick.hits("gate", "--why")[0],
        "operation correction episode superseded": quick.json("correct", "No, 2222"),
        " ".join([*MEMORY_FIELDS, "edges"]): quick.show(note),
        "type direction other weight reason": quick.show(note)["edges"][0],
        "operation changed": quick.json("edit", note, "--title", "Gate"),
        "operation phases check": (slept := quick.json("sleep")),
        "name changed seconds error": slept["phases"][0],
        "questions before after kept": slept["check"],
        "memories edges pending last_sleep": quick.json("show"),
    }
    for fields, document in documents.items():
        assert set(fields.split()) <= document.keys()
    assert "error" in quick.json("show", "zzzzzz", status=3)
