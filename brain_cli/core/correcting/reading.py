"""Works out what a correction overrules, from words alone: it is stored before any model runs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from brain_cli.core.context import Context
from brain_cli.errors import UsageError
from brain_cli.language import cues, names, pieces, swaps, terms, values
from brain_cli.model import SAID_KINDS, Episode, Memory

Effect = Literal[
    "replaces", "replaces_part", "amends", "adds", "supplies", "outranks", "sets_aside", "apart"
]
_SURE_ANSWER = 0.8
_TERSE_TERMS = 4
_CHARS_READ = 50_000


class Reading(NamedTuple):
    effect: Effect
    target: Memory | None = None
    span: str | None = None
    """The words that are overruled, or that are added to, if not all of the target's."""


def read(ctx: Context, text: str, episode: Episode | None, answered: Sequence[Memory]) -> Reading:
    """`answered` is the memory behind the answer, then the corrections that had added to it."""
    if not answered:
        return Reading("supplies")
    question, source = episode.question if episode else "", answered[0]
    quoted = episode.excerpt if episode and episode.excerpt else ""
    quoted = quoted if quoted in source.text else ""
    lines = pieces.sentences(source.text)
    if cues.adds_to_answer(text):
        return Reading("adds", source, quoted if len(lines) > 1 and quoted else None)
    standing = quoted or source.text
    for edge in ctx.store.edges.entering([source.id], ["replaces"]):
        standing = standing.replace(edge.span, "") if edge.span else standing
    best = _likeliest(text, question, [standing, *(memory.text for memory in answered[1:])])
    if best:
        return Reading("replaces", answered[best])
    if episode and _has_another_subject(ctx, text, f"{question} {source.text[:_CHARS_READ]}"):
        return Reading("apart")
    if episode and not _is_about(ctx, text, episode, source):
        return Reading("sets_aside", source)
    if source.kind not in SAID_KINDS:
        return Reading("outranks", source)
    if source.kind == "correction":
        return Reading("replaces", source)
    span = _stale_words(text, question, lines, quoted) if len(lines) > 1 else None
    detail = _stale_detail(text, question, span or source.text)
    if detail and source.text.count(detail) == 1:
        return Reading("amends", source, detail)
    return Reading("replaces_part", source, span) if span else Reading("replaces", source)


def _fit(text: str, question: str, line: str) -> float:
    """The question's words count least: a later sentence shares the subject without saying it."""
    has, asked = set(terms.key_terms(line)), set(terms.key_terms(question))
    has |= values.supplied(asked, line)
    same_shape = bool(values.shapes(text) & values.shapes(line))
    return 2 * len(has & cues.substance(text) - asked) + 1.5 * same_shape + len(has & asked)


def _likeliest(text: str, question: str, lines: Sequence[str]) -> int:
    return max(range(len(lines)), key=lambda index: _fit(text, question, lines[index]))


def _has_another_subject(ctx: Context, text: str, exchange: str) -> bool:
    """ "Retro moved to Thursday", said after an answer about standup."""
    subject = set(terms.key_terms(cues.subject_of(text)))
    unrelated = not set(terms.key_terms(text)) & set(terms.key_terms(exchange))
    return bool(subject) and unrelated and all(map(ctx.store.keywords.frequency, subject))


def _is_about(ctx: Context, text: str, episode: Episode, source: Memory) -> bool:
    """Did the source answer this question wrongly, or was it the wrong source?"""
    earlier = [f"{m.question or ''} . {m.text[:_CHARS_READ]}" for m in ctx.lineage(source)]
    about = " . ".join(filter(None, [source.title, source.speaker, *source.tags, *earlier]))
    has = set(terms.index_terms(about))
    asked, said = set(terms.key_terms(episode.question)), cues.substance(text)
    named = names.name_terms(episode.question) | (asked & names.name_terms(text))
    if named and terms.share(named, has) < 0.75:
        return False
    nearby = about if source.kind == "correction" else episode.excerpt or ""
    if "before" in swaps.swapped(episode.question, asked - has, nearby):
        return False
    restated = asked & said
    if restated - has and len(restated & has) <= len(restated - has) and not named:
        return False
    ours, theirs = ({v.shape for v in values.with_names(t)} for t in (text, source.text[:2_000]))
    if source.kind == "correction" and len(said) <= _TERSE_TERMS and ours and ours == theirs:
        return True
    covered = terms.share(asked, has | values.supplied(asked, source.text[:2_000]))
    sure = (episode.confidence or 0) >= _SURE_ANSWER or bool(ours & theirs - {"name"})
    return covered > 0.5 or (covered >= 0.3 and sure)


def _stale_words(text: str, question: str, lines: list[str], quoted: str) -> str | None:
    """The line that the correction is about. None if it is about the whole note."""
    among = [line for line in lines if line in quoted] or lines
    best = among[_likeliest(text, question, among)]
    fits = _fit(text, question, best) > 0
    if quoted and (len(among) == 1 or not fits or "```" in quoted):
        return quoted
    if not fits and len(lines) > 3:
        raise UsageError(
            "That note is long, and no line of it shares a word with the correction. "
            "Say what it is about, or use `brain add --replaces ID` to replace all of it."
        )
    return best if fits else None


def _stale_detail(text: str, question: str, sentence: str) -> str | None:
    """The one value that a bare "it's 07:10" replaces, in a sentence that has others."""
    asked, given = set(terms.key_terms(question)), values.with_names(text)
    if len(given) != 1 or cues.substance(text) - set(terms.key_terms(given[0].text)):
        return None
    held = [v for v in values.with_names(sentence) if not set(terms.key_terms(v.text)) <= asked]
    same = [value for value in held if value.shape == given[0].shape]
    others = [value for value in held if value.shape != given[0].shape]
    return same[0].text if len(same) == 1 and others else None
