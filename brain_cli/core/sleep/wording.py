"""Titles and summaries for insights, in their members' own words."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from brain_cli.language import pieces, terms
from brain_cli.model import Memory

_CHARS_READ = 1_500
_CANDIDATES = 200
_TITLE_PARTS = 3
_QUOTED = 3
_LONGEST_QUOTE = 220
_MARKUP = re.compile(r"https?://\S+|\]\([^)\s]*\)|\[\[[^\]|]*\||\$[^$\n]*\$|`[^`\n]*`")
_LINK = re.compile(r"\[\[(?:[^\]|]*\|)?(?:[^\]]*/)?([^\]]*)\]\]|\[([^\]]*)\]\([^)\s]*\)")
_WORD = re.compile(r"[^\W\d_][\w+#'’-]*[\w+#]|[.,;:!?()\n]")
_CONTRACTION = re.compile(r"['’](?:t|re|ve|ll|d|m)$")
_VAGUE_TEXT = """like make made making people thing things way ways one two use used using get
really want need see good new time lot something someone even well often instead however might may
must every back first last source take know think feel yourself myself without within"""
_NO_TOPIC = terms.STOP_WORDS | frozenset(_VAGUE_TEXT.split())


class Wording(NamedTuple):
    title: str
    text: str
    quoted: list[str]


def prose(memory: Memory) -> list[str]:
    text = memory.text[:_CHARS_READ]
    return [text[p.start : p.stop] for p in pieces.pieces(text) if p.shape == "prose"]


def describe(
    members: Sequence[Memory], size: int, rarity: Callable[[str], float]
) -> Wording | None:
    """`members` are the best connected of a community of `size`. None if they share no topic."""
    topics = _topics(members, rarity)
    title, wanted = ", ".join(topics[:_TITLE_PARTS]), set(terms.key_terms(" ".join(topics)))
    on_topic = [
        m for m in members if wanted & set(terms.key_terms(f"{m.title} {m.text[:_CHARS_READ]}"))
    ]
    if len(on_topic) <= len(members) / 2:
        return None
    quotes = {m.id: quote for m in on_topic[: _QUOTED * 3] if (quote := _quote(m, wanted))}
    quoted = list(quotes)[:_QUOTED]
    opening = f"{size} notes on {', '.join(topics)}."
    lines = [opening, *(f"- {quotes[id_]}" for id_ in quoted)]
    return Wording(title[0].upper() + title[1:], "\n".join(lines), quoted)


def _phrases(text: str) -> dict[str, str]:
    """Words and pairs of words that could name a topic, with how each was spelled."""
    found: dict[str, str] = {}
    previous = ""
    for word in _WORD.findall(_MARKUP.sub(".", text)):
        if len(word) < 3 or terms.fold(word) in _NO_TOPIC or _CONTRACTION.search(word):
            word = word if word.isupper() and len(word) > 1 else ""
        for spelled in (word, f"{previous} {word}" if previous else "") if word else ():
            if spelled:
                found.setdefault(terms.phrase(spelled), spelled)
        previous = word
    return found


def _topics(members: Sequence[Memory], rarity: Callable[[str], float]) -> list[str]:
    """What many members say and the rest of the store does not. Titles count more."""
    holders: Counter[str] = Counter()
    spellings: dict[str, Counter[str]] = {}
    for memory in members:
        found = _phrases("\n".join([memory.title or "", *prose(memory)]))
        holders.update(found.keys())
        for key, spelled in found.items():
            spellings.setdefault(key, Counter())[spelled] += 1
    titles = {terms.phrase(memory.title) for memory in members if memory.title}
    in_titles = Counter(key for memory in members for key in _phrases(memory.title or ""))
    shared = [key for key, count in holders.most_common(_CANDIDATES) if count > 1 and key]

    def score(key: str) -> float:
        parts = key.split()
        boost = (1.8 if len(parts) > 1 else 1.0) * (1.8 if key in titles else 1.0)
        spread = holders[key] - 1 + min(in_titles[key], 4) * 0.7
        return spread * math.pow(max(map(rarity, parts)), 1.2) * boost

    chosen: list[str] = []
    for key in sorted(shared, key=score, reverse=True):
        if not any(
            part[:5] == used[:5] for part in key.split() for used in " ".join(chosen).split()
        ):
            chosen.append(key)
    return [spellings[key].most_common(1)[0][0] for key in chosen[: _TITLE_PARTS * 2]]


def _quote(memory: Memory, wanted: set[str]) -> str | None:
    """Its first real sentence on the topic."""
    plain = (_LINK.sub(lambda m: m[1] or m[2] or "", line).lstrip("->* ") for line in prose(memory))
    sentences = [" ".join(s.split()) for s in plain if 15 <= len(s) <= _LONGEST_QUOTE]
    sentences = [s for s in sentences if "http" not in s]
    on_topic = (s for s in sentences if len(s) > 40 and wanted.intersection(terms.key_terms(s)))
    sentence = next(on_topic, next(iter(sentences), None))
    return f"{memory.title}: {sentence}" if sentence and memory.title else sentence
