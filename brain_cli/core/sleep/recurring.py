"""Links similar questions, and gives one that keeps coming back an insight."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from brain_cli.core.recall.explain import label
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.sleep.insights import InsightWriter
from brain_cli.core.sleep.run import SleepRun, Work
from brain_cli.core.sleep.wording import Wording
from brain_cli.language import terms
from brain_cli.model import Edge, Episode, Filters

_TIMES_ASKED = 3
_QUESTIONS_READ = 1_000
_SAME_WORDS, _SAME_WORDS_AND_SOURCE = 0.75, 0.4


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
    """Questions in much the same words, or in some of them and with the same answer."""
    groups: list[tuple[set[str], list[Episode]]] = []
    for episode in episodes:
        asked = set(terms.key_terms(episode.question))
        for theirs, group in groups:
            same_source = episode.quotes and episode.quotes[0] == next(iter(group[0].quotes), None)
            needed = _SAME_WORDS_AND_SOURCE if same_source else _SAME_WORDS
            if asked and len(asked & theirs) >= needed * len(asked | theirs):
                group.append(episode)
                break
        else:
            groups.append((asked, [episode]))
    return [group for _, group in groups if len(group) > 1]


def _describe(run: SleepRun, group: Sequence[Episode]) -> Wording:
    """It points to a note, and never repeats an answer that nobody accepted."""
    used = Counter(e.sources[0] for e in group if e.sources and e.verdict != "bad")
    resolver = Resolver(run.store)
    found = (resolver.get(id_) for id_, _ in used.most_common(1))
    notes = [resolver.latest(n).memory for n in found if n and n.memory.origin != "derived"]
    where = f"Answered from “{label(notes[0], 120)}”." if notes else "No note answers it yet."
    title = f"Often asked: {' '.join(group[0].question.split())[:70]}"
    return Wording(title, f"Asked {len(group)} times. {where}", [note.id for note in notes])
