import pytest
import yaml

from brain_cli.errors import UsageError
from brain_cli.export.markdown import write_vault
from brain_cli.model import Edge, Snapshot
from tests.export.snapshots import memory


def export(tmp_path, memories, edges=()):
    """The vault as {path: (properties, body)}."""
    vault = tmp_path / "vault"
    count = write_vault(Snapshot(memories, edges), vault)
    files = {}
    for file in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        head, _, body = file.read_bytes().decode().removeprefix("---\n").partition("\n---\n")
        files[file.relative_to(vault).as_posix()] = (yaml.safe_load(head), body)
    assert count == len(files)
    return files


def paths_by_id(files):
    return {properties["id"]: path for path, (properties, _) in files.items()}


def test_the_body_is_the_users_exact_words(tmp_path):
    text = "---\nnot: front matter\n---\r\n  [[Other]] 🍞  \n\n"
    note = memory("a", text, title="yes: no\n---\n", tags=("home", "to do"), aliases=("007",))
    [(properties, body)] = export(tmp_path, [note]).values()
    assert body == text
    assert properties == {
        "id": "a",
        "kind": "note",
        "title": "yes: no\n---\n",
        "date": "2026-03-01T12:00:00+00:00",
        "tags": ["home", "to-do"],
        "aliases": ["007"],
    }


def test_meaningful_edges_become_links_and_machinery_is_left_out(tmp_path):
    memories = [
        memory("old", ref="Apollo.md", status="superseded", superseded_by="new"),
        memory("new", "Apollo moved to Svelte.", "correction"),
        memory("sum", kind="insight", title="Frontend"),
        memory("stale", kind="insight", status="archived"),
        *(memory(kind, kind=kind) for kind in ("entity", "fact", "episode")),
    ]
    edges = [
        Edge("new", "replaces", "old"),
        Edge("new", "corrects", "episode"),
        Edge("old", "similar", "new"),
        Edge("old", "mentions", "entity"),
        Edge("sum", "derived_from", "old"),
        Edge("sum", "derived_from", "new"),
    ]
    files = export(tmp_path, memories, edges)
    links = {
        path: {name: value for name, value in properties.items() if isinstance(value, list)}
        for path, (properties, _) in files.items()
    }
    correction = "[[Corrections/Apollo moved to Svelte|Apollo moved to Svelte]]"
    assert links == {
        "Apollo.md": {"superseded_by": [correction]},
        "Corrections/Apollo moved to Svelte.md": {"replaces": ["[[Apollo]]"]},
        "Insights/Frontend.md": {"derived_from": ["[[Apollo]]", correction]},
    }
    assert files["Apollo.md"][0]["status"] == "superseded"


@pytest.mark.parametrize(
    ("fields", "path"),
    [
        ({"ref": "projects/v1.2 plan.md", "title": "Other"}, "projects/v1.2 plan.md"),
        ({"ref": "papers\\crdt.pdf"}, "papers/crdt.md"),
        ({"ref": "../../up.md"}, "up.md"),
        ({"ref": "/abs/.obsidian/.a.md"}, "abs/obsidian/a.md"),
        ({"ref": "C:\\aux\\nul.tar.md"}, "C/aux_/nul_.tar.md"),
        ({"ref": "a.md/b.md"}, "a md/b.md"),
        ({"ref": "deep/" * 100 + "a.md"}, "deep/" * 35 + "a.md"),
        ({"ref": "語" * 200 + ".md"}, "語" * 53 + ".md"),
        ({"ref": "https://example.org/a.html", "title": "A page"}, "Notes/A page.md"),
        ({"ref": "row-7", "text": "# Heading\nBody"}, "Notes/Heading.md"),
        ({"title": "C#: [a|b]/c?\x00"}, "Notes/C a b c.md"),
        ({"title": "CON"}, "Notes/CON_.md"),
        ({"title": ".."}, "Notes/Untitled.md"),
        ({"text": "word " * 50}, "Notes/" + " ".join(["word"] * 12) + ".md"),
        ({"kind": "preference", "text": "Metric units."}, "Profile/Metric units.md"),
    ],
)
def test_file_names_are_safe_and_portable(tmp_path, fields, path):
    assert list(export(tmp_path, [memory("a", **fields)])) == [path]


def test_names_that_clash_on_any_file_system_are_told_apart(tmp_path):
    memories = [
        memory("a", ref="Work/Café.md"),
        memory("b", ref="work/CAFE\u0301.md"),
        memory("c", ref="other/Café.md"),
        memory("same-id-1", title="café"),
        memory("same-id-2", title="café"),
    ]
    assert paths_by_id(export(tmp_path, memories)) == {
        "a": "Work/Café.md",
        "b": "Work/CAFE\u0301 b.md",
        "c": "other/Café.md",
        "same-id-1": "Notes/café same-i.md",
        "same-id-2": "Notes/café same-i 2.md",
    }


def test_the_users_current_note_gets_the_name_that_wikilinks_use(tmp_path):
    memories = [
        memory("a", kind="insight", title="Bread"),
        memory("b", title="Bread", status="superseded"),
        memory("c", title="Bread", day=2),
    ]
    assert paths_by_id(export(tmp_path, memories)) == {
        "a": "Insights/Bread a.md",
        "b": "Notes/Bread b.md",
        "c": "Notes/Bread.md",
    }


def test_an_existing_vault_is_refused(tmp_path):
    export(tmp_path, [memory("a")])
    with pytest.raises(UsageError, match="not an empty folder"):
        export(tmp_path, [])
