"""What to call a memory where there is room for only a few words."""

from __future__ import annotations

from pathlib import PurePosixPath

from brain_cli.model import Memory

MARKDOWN_ENDINGS = frozenset({".md", ".markdown"})
_DOCUMENT_ENDINGS = MARKDOWN_ENDINGS | {".txt", ".html", ".htm", ".pdf"}
_LONGEST_LABEL = 60


def document_path(memory: Memory) -> PurePosixPath | None:
    """The file that a memory came from, if its `ref` names one."""
    if not memory.ref or "://" in memory.ref:
        return None
    path = PurePosixPath(memory.ref.replace("\\", "/"))
    return path if path.suffix.lower() in _DOCUMENT_ENDINGS else None


def label(memory: Memory) -> str:
    """Its title, else its file's name, else its first words."""
    path = document_path(memory)
    question = memory.question if memory.kind == "episode" else None
    first_line = memory.reading.lstrip().partition("\n")[0].lstrip("#>*- ")
    for words in (memory.title, path.stem if path else None, question, first_line):
        if words and words.strip():
            return _shortened(" ".join(words.split()))
    return memory.id


def _shortened(words: str) -> str:
    if len(words) <= _LONGEST_LABEL:
        return words
    start = words[:_LONGEST_LABEL]
    whole_words = start.rpartition(" ")[0]
    return (whole_words if len(whole_words) > _LONGEST_LABEL // 2 else start[:-1]) + "…"
