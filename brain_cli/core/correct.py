"""Corrections: the user's words, which overrule no more than they are about."""

from __future__ import annotations

from typing import Literal, NamedTuple

from brain_cli.core import episodes, revise
from brain_cli.core.capture.add import checked_text
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.context import Context
from brain_cli.errors import UsageError
from brain_cli.language import cues, names, pieces, swaps, terms
from brain_cli.model import SAID_KINDS, Edge, Episode, Memory, new_id

Effect = Literal["replaces", "replaces_part", "adds", "supplies", "outranks", "sets_aside"]
_SURE_ANSWER = 0.8


class Corrected(NamedTuple):
    operation: str
    correction: Memory
    episode: str | None
    effect: Effect
    target: Memory | None
    span: str | None = None

    @property
    def superseded(self) -> list[str]:
        return [self.target.id] if self.target and self.effect == "replaces" else []


def correct(ctx: Context, text: str, episode_id: str | None, memory_id: str | None) -> Corrected:
    text = checked_text(text, "correction")
    if episode_id and memory_id:
        raise UsageError("Give an episode or a memory to correct, not both.")
    store, operation, now = ctx.store, ctx.operation("correct"), ctx.now()
    with store.write(operation):
        episode, target = _subject(ctx, episode_id, memory_id)
        effect, span = _effect(ctx, text, episode, target)
        question = episode.question if episode else target.question if target else None
        scope = target.scope if target else episode.scope if episode else ctx.settings.scope
        related = target if effect not in ("supplies", "sets_aside") else None
        correction = store.add(
            Memory(
                new_id(), "correction", text, now, now, scope=scope, question=question,
                tags=related.tags if related else (),
                origin="agent" if ctx.caller.channel == "agent" else "user",
            )
        )  # fmt: skip
        if target:
            _overrule(ctx, correction, effect, target, span)
        if episode:
            store.edges.put(Edge(correction.id, "corrects", episode.id))
            _judge(ctx, episode, correction, effect, target)
    index_or_warn(ctx, [correction.id, *([episode.id] if episode else [])])
    return Corrected(
        operation.id, correction, episode.id if episode else None, effect, target, span
    )


def _subject(
    ctx: Context, episode_id: str | None, memory_id: str | None
) -> tuple[Episode | None, Memory | None]:
    """The answer being corrected, if any, and the memory that now stands behind it."""
    store = ctx.store
    named = ctx.find(memory_id) if memory_id else None
    if named and named.kind != "episode":
        target = store.nodes.get(named.owner) if named.owner else named
        if not target or target.kind not in SAID_KINDS:
            raise UsageError(f"An {named.kind} is derived. Correct the notes that it came from.")
        return None, ctx.latest(target)
    episode = episodes.find(ctx, named.id if named else episode_id)
    earlier = [e.src for e in store.edges.entering([episode.id], ["corrects"])]
    replacing = [m for m in store.nodes.many(earlier).values() if not cues.adds_to_answer(m.text)]
    source = store.nodes.get(episode.sources[0]) if episode.sources else None
    target = max(replacing, key=lambda memory: memory.at, default=source)
    return episode, ctx.latest(target) if target else None


def _effect(
    ctx: Context, text: str, episode: Episode | None, target: Memory | None
) -> tuple[Effect, str | None]:
    if not target:
        return "supplies", None
    lines = pieces.sentences(target.text)
    quoted = episode.excerpt if episode and episode.excerpt else ""
    quoted = quoted if quoted in target.text else ""
    if cues.adds_to_answer(text):
        return "adds", quoted if len(lines) > 1 and quoted else None
    if episode and not _is_about(ctx, text, episode, target):
        return "sets_aside", None
    if target.kind not in SAID_KINDS:
        return "outranks", None
    if len(lines) < 2 or target.kind == "correction":
        return "replaces", None
    span = _stale_words(text, episode.question if episode else "", lines, quoted)
    return ("replaces_part", span) if span else ("replaces", None)


def _is_about(ctx: Context, text: str, episode: Episode, source: Memory) -> bool:
    """Did the source answer this question wrongly, or was it the wrong source?"""
    replaced = (old.text for old in ctx.store.nodes.superseded_by(source.id))
    about = [source.title, source.question, source.speaker, *source.tags, *replaced]
    has = set(terms.index_terms(" ".join([source.text[:50_000], *filter(None, about)])))
    asked, said = set(terms.key_terms(episode.question)), cues.substance(text)
    named = names.name_terms(episode.question) | (asked & names.name_terms(text))
    if terms.share(named, has) < 0.75 and named:
        return False
    if "before" in swaps.swapped(episode.question, asked - has, episode.excerpt or ""):
        return False
    restated = asked & said
    if restated - has and len(restated & has) <= len(restated - has) and not named:
        return False
    covered = terms.share(asked, has)
    return covered > 0.5 or (covered >= 0.3 and (episode.confidence or 0) >= _SURE_ANSWER)


def _stale_words(text: str, question: str, lines: list[str], quoted: str) -> str | None:
    """The line that the correction is about. None if it is about the whole note."""
    among = [line for line in lines if line in quoted] or lines
    wanted = cues.substance(text) | set(terms.key_terms(question))
    overlap = {line: len(wanted.intersection(terms.key_terms(line))) for line in among}
    best = max(among, key=overlap.__getitem__)
    if quoted and (len(among) == 1 or not overlap[best] or "```" in quoted):
        return quoted
    if not overlap[best] and len(lines) > 3:
        raise UsageError(
            "That note is long, and no line of it shares a word with the correction. "
            "Say what it is about, or use `brain add --replaces ID` to replace all of it."
        )
    return best if overlap[best] else None


def _overrule(
    ctx: Context, correction: Memory, effect: Effect, target: Memory, span: str | None
) -> None:
    store = ctx.store
    if effect == "replaces":
        revise.replace(ctx, target, correction)
    elif effect == "replaces_part":
        store.edges.put(Edge(correction.id, "replaces", target.id, span=span))
        store.pending.add(target.id, ["cluster"])
    elif effect == "adds":
        store.edges.put(Edge(correction.id, "corrects", target.id, reason="adds to it", span=span))
    elif effect == "outranks" and target.kind == "episode":
        store.supersede(target, Edge(correction.id, "replaces", target.id))


def _judge(
    ctx: Context, episode: Episode, correction: Memory, effect: Effect, target: Memory | None
) -> None:
    if effect == "adds" and target:
        values = {target.id: 1}
    else:
        wrong = target and effect in ("sets_aside", "outranks")
        values = {correction.id: 1} | ({target.id: -1} if wrong and target else {})
    episodes.judge(ctx, episode, "bad", values)
