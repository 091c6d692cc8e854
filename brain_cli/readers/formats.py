"""The names of the formats, and the file endings that stand for them."""

from pathlib import PurePath

_ENDINGS = {
    "markdown": (".md", ".markdown", ".mdown", ".mkd", ".mdx"),
    "text": (".txt", ".text", ".rst", ".org"),
    "html": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson"),
    "lines": (),
    "zip": (".zip",),
}
_FORMAT_OF = {ending: name for name, endings in _ENDINGS.items() for ending in endings}

FORMATS: tuple[str, ...] = tuple(_ENDINGS)


def format_of(path: PurePath) -> str | None:
    return _FORMAT_OF.get(path.suffix.lower())


def is_document(format: str) -> bool:
    """Whether one file is one note."""
    return format in ("markdown", "text", "html", "pdf")
