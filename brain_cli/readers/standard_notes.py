"""A decrypted backup from Standard Notes, in which a tag lists its notes."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from brain_cli.errors import InputError
from brain_cli.model import Item, LeftOut
from brain_cli.readers import exported, html_text
from brain_cli.readers.exported import Json, label_at, object_at, objects_at, string_at, time_at
from brain_cli.readers.source import Source

_INLINE = ("text", "link", "autolink", "hashtag", "code-highlight", "tab", "mark", "linebreak")


def read_backup(source: Source) -> Iterator[Item]:
    items = objects_at((yield from exported.whole_json(source)), "items")
    if items and all(isinstance(item.get("content"), str) for item in items):
        raise InputError("the backup is encrypted; make a decrypted one in Standard Notes")
    tags = defaultdict(list)
    for tag in (object_at(item, "content") for item in items if item.get("content_type") == "Tag"):
        for reference in objects_at(tag, "references"):
            tags[label_at(reference, "uuid")].append(label_at(tag, "title"))
    notes = exported.Notes("standard notes", source)
    for item in (item for item in items if item.get("content_type") == "Note"):
        note, id_ = object_at(item, "content"), label_at(item, "uuid")
        state = {**object_at(object_at(note, "appData"), "org.standardnotes.sn"), **note}
        if item.get("deleted") or state.get("trashed"):
            yield exported.IN_THE_BIN
        elif not note:
            yield exported.ENCRYPTED
        elif note.get("noteType") in ("spreadsheet", "authentication"):
            yield LeftOut("spreadsheets and authenticators")
        else:
            yield notes.record(
                id_, _text(note), label_at(note, "title"), tags[id_],
                at=time_at(item, "created_at"), is_archived=bool(state.get("archived")),
            )  # fmt: skip


def _text(note: Json) -> str:
    text = string_at(note, "text")
    if text.startswith('{"root"'):
        with suppress(ValueError, RecursionError):
            return _of_tree(object_at(json.loads(text), "root"))
    if text.startswith("{") and '"schemaVersion"' in text:
        with suppress(ValueError, RecursionError):
            return "\n".join(_checklist(json.loads(text)))
    is_html = note.get("noteType") == "rich-text" or text.startswith(("<p>", "<div>"))
    return html_text.to_markdown(html_text.parse(text)) if is_html else text


def _checklist(note: Json) -> Iterator[str]:
    for group in objects_at(note, "groups"):
        yield f"## {label_at(group, 'name')}"
        for task in objects_at(group, "tasks"):
            yield exported.box(label_at(task, "description"), is_checked=task.get("completed"))


def _of_tree(node: Json) -> str:
    """The Super editor keeps a tree of blocks."""
    kind, children = node.get("type"), objects_at(node, "children")
    inside = string_at(node, "text") + "".join(map(_of_tree, children))
    if kind in _INLINE:
        return "\n" if kind == "linebreak" else inside
    if kind == "listitem" and [child.get("type") for child in children] == ["list"]:
        return "".join(f"  {line}\n" for line in inside.strip().split("\n"))
    if kind == "listitem":
        is_a_box = node.get("checked") is not None
        return (
            f"{exported.box(inside, is_checked=node['checked']) if is_a_box else f'- {inside}'}\n"
        )
    forms = {
        "heading": "## {}\n\n",
        "code": "```\n{}\n```\n\n",
        "tablecell": "| {} ",
        "tablerow": "{} |\n",
    }
    return forms.get(str(kind), "{}\n\n").format(inside.strip())
