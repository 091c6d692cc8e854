"""Titles and summaries for insights, in their members' own words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from brain_cli.language import dates, markup, names, pieces, terms
from brain_cli.model import Memory

_CHARS_READ = 1_500
_CANDIDATES = 150
_LONGEST_PHRASE = 3
# A subject is named by this many of the members, and this much of its use in the store is theirs.
_FEWEST_NAMING, _SHARE_NAMING, _SHARE_OF_ITS_USES = 3, 0.35, 0.2
_OTHER_SUBJECTS = 3
_QUOTED = 4
_LONGEST_QUOTE = 200
_NOT_PROSE = re.compile(r"https?://\S+|\$[^$\n]*\$|`[^`\n]*`")
_WORD = re.compile(r"[^\W\d_](?:[\w+#-]*[\w+#])?(?:['’]\w+)?|\S")
_POINTS_ELSEWHERE = re.compile(r"(?i)^(?:see(?: also)?|related|source|from):|[:?]$")
_POSSESSIVE = re.compile(r"['’]s$")
_VAGUE_TEXT = """like make made making people thing things way ways one two three use used using get
got really want need see good new old time lot something someone even well often instead however
might may must every back first last next source take know think feel yourself myself without within
today day days week month year said says went go goes going now still done min per come came
monday tuesday wednesday thursday friday saturday sunday note notes todo todos
january february march april june july august september october november december"""
_NO_TOPIC = terms.STOP_WORDS | frozenset(_VAGUE_TEXT.split())


class Wording(NamedTuple):
    title: str
    text: str
    quoted: list[str]


class _Subject(NamedTuple):
    score: float
    phrase: str
    spelled: str
    is_name: bool


def prose(memory: Memory) -> list[str]:
    text = memory.text[:_CHARS_READ]
    return [text[p.start : p.stop] for p in pieces.pieces(text) if p.shape == "prose"]


def period(times: Sequence[datetime], *, exact: bool = False) -> str:
    first, last = (f"{f'{t.day} ' * exact}{t:%b %Y}" for t in (min(times), max(times)))
    return f"from {first} to {last}" if first != last else f"{'on' if exact else 'in'} {first}"


def describe(
    members: Sequence[Memory], size: int, uses: Callable[[str, int], int], taken: set[str]
) -> Wording | None:
    """`members` are the best connected of a community of `size`. None if they share no subject.

    `uses` counts the notes that have a phrase, up to a limit. `taken` has other insights' titles.
    """
    has = {memory.id: _phrases(memory) for memory in members}
    subjects = _subjects(members, has, uses, size)
    needed = max(_FEWEST_NAMING, _SHARE_NAMING * len(members))
    naming = {s: [m for m in members if s.phrase in has[m.id]] for s in subjects}
    fitting = (s for s in subjects if len(naming[s]) >= needed and s.phrase not in taken)
    if not (subject := next(fitting, None)):
        return None
    newest = sorted(naming[subject], key=lambda memory: memory.at, reverse=True)
    quotes = {m.id: quote for m in newest[: _QUOTED * 3] if (quote := _quote(m, subject.phrase))}
    if not (quoted := list(quotes)[:_QUOTED]):
        return None
    telling = (s for s in subjects if s.is_name or " " in s.phrase)
    others = _distinct([subject, *(s for s in telling if len(naming[s]) >= _FEWEST_NAMING)])[1:]
    also = f" They also mention {', '.join(s.spelled for s in others)}." * bool(others)
    opening = f"{size} notes around {subject.spelled}, {period([m.at for m in members])}.{also}"
    lines = [opening, "The latest that stand:", *(f"- {quotes[id_]}" for id_ in quoted)]
    return Wording(subject.spelled[0].upper() + subject.spelled[1:], "\n".join(lines), quoted)


def _phrases(memory: Memory) -> dict[str, str]:
    """Its title, and the runs of words that could name a subject, with how each was spelled."""
    found = {terms.phrase(memory.title): memory.title} if memory.title and not memory.thread else {}
    for line in (memory.title or "", *prose(memory)):
        for spelled in _runs(_NOT_PROSE.sub(".", markup.as_text(line))):
            found.setdefault(terms.phrase(spelled), spelled)
    return found


def _runs(text: str) -> Iterator[str]:
    run: list[str] = []
    for word in _WORD.findall(text):
        bare = _POSSESSIVE.sub("", word)
        is_telling = len(bare) > (1 if bare.isupper() else 2) and not set("'’") & set(bare)
        run = (
            [*run[1 - _LONGEST_PHRASE :], bare]
            if is_telling and terms.fold(bare) not in _NO_TOPIC
            else []
        )
        yield from (" ".join(run[start:]) for start in range(len(run)))
        run = run if bare == word else []


def _subjects(
    members: Sequence[Memory],
    has: dict[str, dict[str, str]],
    uses: Callable[[str, int], int],
    size: int,
) -> list[_Subject]:
    """What many members say and the rest of the store does not. Names and titles count more."""
    holders = Counter(phrase for own in has.values() for phrase in own if phrase)
    titles = {terms.phrase(memory.title): memory.title for memory in members if memory.title}
    in_titles = Counter(terms.phrase(run) for title in titles.values() for run in {*_runs(title)})
    named = Counter(
        key
        for m in members
        for key, name in names.names(m.text[:_CHARS_READ]).items()
        if name.certain
    )
    found = []
    for phrase, count in holders.most_common(_CANDIDATES):
        if count < _FEWEST_NAMING:
            break
        own = count * size / len(members)
        own_share = min(own / max(uses(phrase, int(own / _SHARE_OF_ITS_USES) + 1), 1), 1.0)
        if own_share >= _SHARE_OF_ITS_USES:
            is_name = phrase in titles or named[phrase] * 2 >= count
            weight = (1.6 if is_name else 1.0) * (1.5 if " " in phrase else 1.0)
            spellings = Counter(own[phrase] for own in has.values() if phrase in own)
            spelled = titles.get(phrase) or spellings.most_common(1)[0][0]
            score = (count + in_titles[phrase]) * own_share**0.5 * weight
            found.append(_Subject(score, phrase, spelled, is_name))
    return sorted(found, reverse=True)


def _distinct(subjects: Sequence[_Subject]) -> list[_Subject]:
    chosen: list[_Subject] = []
    for subject in subjects:
        used = {term[:5] for other in chosen for term in other.phrase.split()}
        if used.isdisjoint(term[:5] for term in subject.phrase.split()):
            chosen.append(subject)
    return chosen[: 1 + _OTHER_SUBJECTS]


def _quote(memory: Memory, phrase: str) -> str | None:
    """Its first real sentence on the subject, with its day."""
    plain = (" ".join(markup.as_text(line).lstrip("->* ").split()) for line in prose(memory))
    sentences = [
        s
        for s in plain
        if len(s.split()) > 2 and len(s) <= _LONGEST_QUOTE and "http" not in s
        if not _POINTS_ELSEWHERE.search(s)
    ]
    on_subject = [s for s in sentences if f" {phrase} " in f" {terms.phrase(s)} "]
    if not (sentence := next(iter(on_subject or (sentences if memory.title else ())), None)):
        return None
    is_titled = memory.title and not sentence.startswith(memory.title)
    return f"{f'{memory.title}: ' * bool(is_titled)}{sentence} ({dates.in_words(memory.at)})"
