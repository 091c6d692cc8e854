"""Of two hits that say different things in answer to one question, the newer leads."""

from __future__ import annotations

from collections import Counter

from brain_cli.core.recall import focus
from brain_cli.core.recall.candidate import Candidate
from brain_cli.core.recall.query import Query
from brain_cli.language import cues, pieces, terms
from brain_cli.model import SAID_KINDS

JUST_AHEAD = 1e-3
_AMONG = 6
_STATEMENT_TOKENS = 60
_GAP_BETWEEN_LONG_NOTES = 2.5
_LOGIT_SLACK, _LOGIT_SLACK_FOR_CHANGE = 3.0, 9.0


def inherit_evidence(heir: Candidate, old: Candidate, query: Query) -> None:
    """If the old statement answered the question, so does what replaced it."""
    heir.matched |= old.matched | query.found_in(old.passage.text)
    if old.logit is not None:
        heir.logit = max(old.logit, heir.logit if heir.logit is not None else old.logit)
    if old.relevance is not None:
        heir.relevance = max(old.relevance, heir.relevance or 0.0)


def newer_first(query: Query, hits: list[Candidate]) -> list[Candidate]:
    for rival in sorted(hits[1:_AMONG], key=lambda hit: hit.memory.at):
        leader = hits[0]
        if rival.memory.at > leader.memory.at and _restates(query, leader, rival):
            rival.score, leader.outdated_by = leader.score + JUST_AHEAD, rival.id
            inherit_evidence(rival, leader, query)
            hits = [rival, *(hit for hit in hits if hit is not rival)]
        elif rival.memory.at < leader.memory.at and leader.matched <= rival.matched:
            rival.outdated_by = leader.id if _restates(query, rival, leader) else rival.outdated_by
    return hits


def _restates(query: Query, old: Candidate, new: Candidate) -> bool:
    if not _comparable(old, new):
        return False
    before, after = (_statement(query, hit) for hit in (old, new))
    said, says = set(terms.key_terms(before)), set(terms.key_terms(after))
    asked = said & query.rarity.keys()
    # In a chat, words of change are everywhere.
    announced = cues.announces_change(after) and new.memory.thread is None
    if not asked or query.names & (asked - says) or not (announced or _drops_words(before, after)):
        return False
    least_overlap, least_asked, slack = (
        (0.3, 0.6, _LOGIT_SLACK_FOR_CHANGE) if announced else (0.5, 0.99, _LOGIT_SLACK)
    )
    if old.logit is not None and (new.logit is None or new.logit < old.logit - slack):
        return False
    # Long notes share many sentences' worth of words without being about the same thing.
    apart = abs(old.score - new.score) > _GAP_BETWEEN_LONG_NOTES and _is_long(new)
    if _is_long(old) and (apart or query.weight(asked) < 0.6):
        return False
    overlap = max(terms.share(said, says), terms.share(says, said))
    kept = query.weight(asked & says) / query.weight(asked)
    return overlap >= least_overlap and kept >= least_asked


def _drops_words(before: str, after: str) -> bool:
    """Otherwise the newer only says more, and contradicts nothing."""
    old, new = (Counter(map(terms.stem, terms.content_words(text))) for text in (before, after))
    return bool(old - new)


def _comparable(old: Candidate, new: Candidate) -> bool:
    judged_apart = old.signals.get("lesson", 0.0) > new.signals.get("lesson", 0.0) + 0.5
    return (
        {old.memory.kind, new.memory.kind} <= set(SAID_KINDS)
        and new.memory.status == "current"
        and new.memory.origin in ("user", old.memory.origin)
        and old.memory.speaker == new.memory.speaker
        and old.memory.scope == new.memory.scope
        and not any(step.edge.type == "corrects" for step in old.path)
        and old.corrected_by != new.id
        and new.corrected_by != old.id
        and not (judged_apart and new.signals.get("lesson", 0.0) < 0)
        and not (judged_apart and old.judged_at >= new.memory.at.timestamp())
    )


def _is_long(hit: Candidate) -> bool:
    return pieces.count_tokens(hit.passage.text) > _STATEMENT_TOKENS


def _statement(query: Query, hit: Candidate) -> str:
    text = hit.passage.text
    if _is_long(hit):
        parts = pieces.pieces(text)
        scores = focus.overlaps(query, text, parts, set())
        best = parts[scores.index(max(scores))]
        text = text[best.start : best.stop]
    return f"{hit.memory.question or ''} {text}"
