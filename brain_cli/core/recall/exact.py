"""Every note that has some characters as it reads now, newest first. It needs no model."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace

from brain_cli.core.recall import places
from brain_cli.core.recall.pipeline import Request
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.errors import UsageError
from brain_cli.model import SAID_KINDS, Memory
from brain_cli.results import Hit, Why
from brain_cli.store.store import Store

_MOST_CHARS = 1_000
_LINE_CHARS = 400


def search(store: Store, request: Request) -> list[Hit]:
    """With no characters, every note that the filters allow. A negative limit is none."""
    if len(request.text) > _MOST_CHARS:
        raise UsageError(f"An exact search takes up to {_MOST_CHARS:,} characters.")
    filters = replace(request.filters, kinds=request.filters.kinds or SAID_KINDS)
    reach, resolver = request.reach._replace(filters=filters), Resolver(store, request.reach.as_of)
    spellings = list(
        dict.fromkeys(unicodedata.normalize(form, request.text) for form in ("NFC", "NFD"))
    )
    # What reads otherwise than it is stored may have the characters only as it reads.
    revised = store.nodes.many((memory.id for memory in resolver.revised()), reach)
    stored = revised | {m.id: m for m in store.nodes.with_characters(spellings, reach)}
    pattern = re.compile("|".join(map(re.escape, spellings)), re.IGNORECASE)
    hits: list[Hit] = []
    for memory in resolver.memories(sorted(stored.values(), key=lambda m: m.at, reverse=True)):
        texts = [memory.reading, *[memory.text] * request.history]
        text = next(filter(pattern.search, texts), None)
        is_shown = request.history or memory.status == "current"
        if is_shown and (text or pattern.search(memory.title or "")):
            hits.append(_hit(store, memory, text or memory.reading, pattern, len(hits) + 1))
        if len(hits) == request.limit:
            break
    return hits


def _hit(store: Store, memory: Memory, text: str, pattern: re.Pattern[str], rank: int) -> Hit:
    """Its text is the first line that has them."""
    match = pattern.search(text)
    first, last = match.span() if match and match.group() else (len(text) - len(text.lstrip()),) * 2
    start = max(text.rfind("\n", 0, first) + 1, first - _LINE_CHARS // 2)
    words = text[start:last] + text[last : last + _LINE_CHARS].partition("\n")[0]
    stored = start if text == memory.text else max(memory.text.find(words[:20]), 0)
    snippet = words if first - start < 60 else "…" + words[first - start - 40 :]
    path, line = places.locate(store, memory, stored)
    why = Why({}, [], ["has your characters"])
    return Hit(memory, words, 1 / rank, why, snippet=lambda: snippet, path=path, line=line)
