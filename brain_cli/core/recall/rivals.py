"""Of two hits that answer one question differently, the newer leads, unless both can be true."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from brain_cli.core.recall import focus
from brain_cli.core.recall.candidate import Found
from brain_cli.core.recall.current import JUST_AHEAD
from brain_cli.core.recall.query import Query
from brain_cli.language import cues, pieces, terms, values
from brain_cli.model import SAID_KINDS

_AMONG = 6
_STATEMENT_TOKENS = 60
_GAP_BETWEEN_LONG_NOTES = 2.5
_LOGIT_SLACK, _LOGIT_SLACK_FOR_CHANGE = 3.0, 9.0


def newer_first(query: Query, found: Sequence[Found]) -> list[Found]:
    hits = {hit.id: hit for hit in found}
    leader = next(iter(hits), "")
    for rival in sorted(found[1:_AMONG], key=lambda hit: hit.memory.at):
        old, new = sorted((hits[leader], rival), key=lambda hit: hit.memory.at)
        covers = new is rival or new.candidate.matched <= old.candidate.matched
        if not covers or not _restates(query, old, new):
            continue
        if _can_both_hold(query, old, new):
            hits[rival.id] = replace(rival, alongside=leader)
        elif old.memory.at < new.memory.at:
            hits[old.id] = replace(old, outdated_by=new.id)
            if new is rival:
                ahead = replace(new.candidate, score=old.score + JUST_AHEAD)
                ahead = ahead.with_evidence_of(old.candidate, query.found_in(old.text))
                hits[new.id], leader = replace(new, candidate=ahead), new.id
    return sorted(hits.values(), key=lambda hit: -hit.score)


def _can_both_hold(query: Query, old: Found, new: Found) -> bool:
    """One may be allergic to two things, but a meeting is not on two days."""
    before, after = (_statement(query, hit) for hit in (old, new))
    other_figure = values.shapes(before) & values.shapes(after) and values.find(
        before
    ) != values.find(after)
    return cues.is_many_valued(after) and not cues.announces_change(after) and not other_figure


def _restates(query: Query, old: Found, new: Found) -> bool:
    if not _comparable(old, new):
        return False
    before, after = (_statement(query, hit) for hit in (old, new))
    said, says = set(terms.key_terms(before)), set(terms.key_terms(after))
    asked, still_asked = query.found_in(before), query.found_in(after)
    # In a chat, words of change are everywhere.
    announced = cues.announces_change(after) and new.memory.thread is None
    if (
        not asked
        or query.names & (asked - still_asked)
        or not (announced or _drops_words(before, after))
        or cues.is_passing(after)
        or (not announced and cues.owners(after) - said)
    ):
        return False
    least_overlap, least_asked, slack = (
        (0.3, 0.6, _LOGIT_SLACK_FOR_CHANGE) if announced else (0.5, 0.99, _LOGIT_SLACK)
    )
    was, now = old.candidate.logit, new.candidate.logit
    if was is not None and (now is None or now < was - slack):
        return False
    # Long notes share many sentences' worth of words without being about the same thing.
    apart = abs(old.score - new.score) > _GAP_BETWEEN_LONG_NOTES and _is_long(new)
    if _is_long(old) and (apart or query.weight(asked) < 0.6):
        return False
    overlap = max(terms.share(said, says), terms.share(says, said))
    kept = query.weight(asked & still_asked) / query.weight(asked)
    return overlap >= least_overlap and kept >= least_asked


def _drops_words(before: str, after: str) -> bool:
    """Otherwise the newer only says more, and contradicts nothing."""
    old, new = (Counter(map(terms.stem, terms.content_words(text))) for text in (before, after))
    return bool(old - new)


def _comparable(old: Found, new: Found) -> bool:
    earlier, later = old.candidate, new.candidate
    judged_apart = earlier.signal("lesson") > later.signal("lesson") + 0.5
    judged_since = earlier.taught and earlier.taught.judged_at >= new.memory.at.timestamp()
    hosts = [
        {hit.id, hit.resolved.read_in, *(r.target for r in hit.resolved.effects)} - {None}
        for hit in (old, new)
    ]
    return (
        {old.memory.kind, new.memory.kind} <= set(SAID_KINDS)
        and new.memory.status == "current"
        and new.memory.may_overrule(old.memory)
        and old.memory.speaker == new.memory.speaker
        and old.memory.scope == new.memory.scope
        and not hosts[0] & hosts[1]
        and new.id not in old.resolved.stands_beside
        and not any(step.edge.type == "corrects" for step in earlier.path)
        and not (judged_apart and (later.signal("lesson") < 0 or judged_since))
    )


def _is_long(hit: Found) -> bool:
    return pieces.count_tokens(hit.text) > _STATEMENT_TOKENS


def _statement(query: Query, hit: Found) -> str:
    text = hit.text
    if _is_long(hit) or hit.resolved.changes:
        parts = pieces.pieces(text)
        scores = focus.overlaps(query, text, parts, set())
        best = parts[scores.index(max(scores))]
        text = text[best.start : best.stop]
    return f"{hit.memory.question or ''} {text}"
