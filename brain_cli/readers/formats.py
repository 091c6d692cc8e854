"""The table of formats: each one's reader, and how a file is known to be in it."""

import re
from pathlib import PurePath
from typing import NamedTuple


class Format(NamedTuple):
    reader: str
    """Named and not imported, so that a command pays only for the format it reads."""
    named: str = ""
    """How such a file's path ends. The first format that fits has it."""
    starts: str = ""
    """How its text starts, where that tells it from the formats in `among`."""
    among: tuple[str | None, ...] = ()
    """None stands for a pipe, and for an ending that is not known."""
    is_document: bool = False
    """One file is one note."""


def _json(key: str, opening: str = r"\{") -> str:
    return rf'\s*{opening}(?s:.*?)(?<!\\)"(?:{key})"\s*:'


_ANY_JSON = ("json", None)
_STAMP = r"\[\d{4}-\d\d-\d\d \d\d?:\d\d(?::\d\d)?(?: [AP]M)?\] "
_NO_LEVEL = r"(?!\S*(?:ERROR|WARN|INFO|DEBUG|FATAL|CRITICAL|TRACE))"
_OF_KEEP = r'(?=(?s:.*?)"(?:textContent|listContent|\w+TimestampUsec)")'
TABLE = {
    "notion": Format("notion.read_notion", r" [0-9a-f]{32}\.(md|html)", is_document=True),
    "textbundle": Format("textbundle.read_textbundle", r"\.textbundle/text\.\w+", is_document=True),
    "markdown": Format("markdown.read_markdown", r"\.(mdx?|markdown|mdown|mkd)", is_document=True),
    "text": Format("text.read_text", r"\.(txt|text|rst)", is_document=True),
    "org": Format("org.read_org", r"\.org", is_document=True),
    "html": Format("web_page.read_html", r"\.(html?|xhtml)", is_document=True),
    "pdf": Format("pdf.read_pdf", r"\.pdf", "%PDF-", (None,), is_document=True),
    "docx": Format("word.read_docx", r"\.docx", is_document=True),
    "epub": Format("epub.read_epub", r"\.epub"),
    "csv": Format("table.read_csv", r"\.csv"),
    "tsv": Format("table.read_tsv", r"\.(tsv|tab)"),
    "json": Format("json_file.read_json", r"\.json"),
    "jsonl": Format("json_lines.read_json_lines", r"\.(jsonl|ndjson)"),
    "lines": Format("lines.read_lines"),
    "zip": Format("archive.read_zip", r"\.(zip|textpack|bear2bk|bearnote)", "PK[\3\5]", (None,)),
    "enex": Format("evernote.read_enex", r"\.enex", r"\s*(<[?!][^>]*>\s*)*<en-export", (None,)),
    "tomboy": Format("tomboy.read_tomboy", r"\.note", is_document=True),
    "eml": Format("mail.read_eml", r"\.eml"),
    "mbox": Format("mail.read_mbox", r"[./]mbox", r"From \S.* \d{4}.*\n[\w-]+: ", (None,)),
    "keep": Format(
        "keep.read_keep", "", _OF_KEEP + _json("isTrashed|userEditedTimestampUsec"), _ANY_JSON
    ),
    "roam": Format("roam.read_roam", "", _json("edit-time|create-time", r"\["), _ANY_JSON),
    "simplenote": Format("simplenote.read_simplenote", "", _json("activeNotes"), _ANY_JSON),
    "standard-notes": Format(
        "standard_notes.read_backup", "",
        r'(?s)\s*\{.*?"items"\s*:\s*\[.*?"content_type"\s*:\s*"(?:Note"|Tag"|SN\|)',
        ("text", *_ANY_JSON),
    ),
    "jrnl-json": Format(
        "jrnl.read_json", "", _json(r'entries"\s*:\s*\[(?s:.*?)"starred'), _ANY_JSON
    ),
    # A log has such stamps too, but no blank line before the second.
    "jrnl": Format(
        "jrnl.read_text", "",
        rf"\s*{_STAMP}{_NO_LEVEL}.*(?:\n(?!\n?{_STAMP}).*)*+(?:\n\n|\Z)", ("text",)
    ),
    "bookmarks": Format(
        "bookmarks.read_bookmarks", "", r"(?i)\s*<!DOCTYPE NETSCAPE-Bookmark", ("html", None)
    ),
    "kindle": Format(
        "kindle.read_clippings", "", r"(?m)\s*.+\n[-–]\s.*\|.*\n(?s:.*?)\n={10}\s*$", ("text", None)
    ),
}  # fmt: skip
FORMATS: tuple[str, ...] = tuple(TABLE)


def format_of(path: PurePath) -> str | None:
    """By its name alone."""
    name = path.as_posix().lower()[-100:]
    named = (key for key, one in TABLE.items() if one.named and re.search(f"{one.named}$", name))
    return next(named, None)


def recognised(start: str, by_name: str | None) -> str | None:
    fitting = (key for key, one in TABLE.items() if by_name in one.among)
    return next((key for key in fitting if re.match(TABLE[key].starts, start)), by_name)


def is_document(format: str) -> bool:
    return format in TABLE and TABLE[format].is_document


def is_keyed_document(format: str | None) -> bool:
    """Its one note has a key. In a text or HTML file, a key marks one note of many."""
    return is_document(format or "") and not any(format in one.among for one in TABLE.values())
