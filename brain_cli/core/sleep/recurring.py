"""Links similar questions, and gives one that keeps coming back an insight."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from brain_cli.core.recall.explain import label
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.sleep import wording
from brain_cli.core.sleep.insights import InsightWriter
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.core.sleep.wording import Wording
from brain_cli.language import swaps, terms
from brain_cli.model import Edge, Episode, Filters, local_time

_TIMES_ASKED = 3
_QUESTIONS_READ = 1_000
_REWORDED = 0.4


def plan(run: SleepRun, writer: InsightWriter, scope: str) -> Iterator[Work]:
    store = run.store
    groups = _groups(store.episodes.newest(_QUESTIONS_READ, [scope]))
    pairs = [(a.id, b.id) for group in groups for a, b in pairwise(group)]
    new = [Edge(a, "similar", b) for a, b in pairs if not store.edges.get(a, "similar", b)]
    yield run.for_each(new, store.edges.put).uncounted()
    of_scope = store.nodes.newest(Filters(kinds=("insight",), scopes=(scope,)))
    unclaimed = {m.id: (m, set(writer.members_of(m.id))) for m in of_scope if m.question}
    for group in (group for group in groups if len(group) >= _TIMES_ASKED):
        ids = [episode.id for episode in group]
        match = next((id_ for id_, (_, had) in unclaimed.items() if had.intersection(ids)), "")
        old, had = unclaimed.pop(match, (None, set()))
        words = _describe(run, group)
        if not old or had != set(ids) or old.text != words.text:
            yield Work(1, partial(writer.write, old, scope, words, ids, question=group[0].question))
    yield run.for_each([old for old, _ in unclaimed.values()], store.remove)


def _groups(episodes: Sequence[Episode]) -> list[list[Episode]]:
    """Questions in the same words, or in some of them and answered by the very same words."""
    groups: list[tuple[set[str], list[Episode]]] = []
    for episode in episodes:
        asked = _terms(episode.question)
        for theirs, group in groups:
            same_answer = episode.quotes and episode.quotes == group[0].quotes
            is_reworded = same_answer and not swaps.one_thing_differs(
                episode.question, group[0].question
            )
            if asked and len(asked & theirs) >= (_REWORDED if is_reworded else 1.0) * len(
                asked | theirs
            ):
                group.append(episode)
                break
        else:
            groups.append((asked, [episode]))
    return [group for _, group in groups if len(group) > 1]


def _terms(question: str) -> set[str]:
    return {*terms.key_terms(question), *swaps.QUESTION_WORDS.intersection(terms.words(question))}


def _describe(run: SleepRun, group: Sequence[Episode]) -> Wording:
    """It points to a note, and never repeats an answer that nobody accepted."""
    used = Counter(e.sources[0] for e in group if e.sources and e.verdict != "bad")
    resolver = Resolver(run.store)
    found = (resolver.get(id_) for id_, _ in used.most_common(1))
    notes = [resolver.latest(n).memory for n in found if n and n.memory.origin != "derived"]
    where = f"Answered from “{label(notes[0], 120)}”." if notes else "No note answers it yet."
    title = f"Often asked: {' '.join(group[0].question.split())[:70]}"
    # The count is of those days: it is written at night, and older questions are pruned.
    days = wording.period([local_time(episode.at) for episode in group], exact=True)
    return Wording(title, f"Asked {len(group)} times {days}. {where}", [note.id for note in notes])
