"""Writes an insight and its edges, keeping its id."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from brain_cli.core.revisions import detect
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.core.sleep import wording
from brain_cli.core.sleep.run import SleepRun
from brain_cli.language import terms
from brain_cli.llm import tasks
from brain_cli.llm.protocol import LanguageModel
from brain_cli.model import Edge, EdgeType, Filters, Memory, new_id

_MEMBERS_READ = 40
_MEMBERS_SHOWN = 8
_SUPPORTED_SHARE = 0.6


class InsightWriter:
    def __init__(self, run: SleepRun) -> None:
        self._run = run
        self._store = run.store
        self._titles: dict[str, dict[str, str]] = {}

    def members_of(self, insight: str) -> list[str]:
        """The best connected first."""
        edges = self._store.edges.leaving([insight], ["derived_from"])
        return [edge.dst for edge in sorted(edges, key=lambda edge: -edge.weight)]

    def _standing_words(self, ids: Sequence[str]) -> list[Memory]:
        """The members, each with its text as that reads now."""
        members = Resolver(self._store).memories(self._store.nodes.many(ids).values())
        return [replace(member, text=member.reading) for member in members]

    def write_community(self, old: Memory | None, members: Sequence[str]) -> int:
        if not (central := self._standing_words(members[:_MEMBERS_READ])):
            return 0
        scope, keywords = central[0].scope, self._store.keywords
        titles = self._titles_in(scope)
        titles.pop(old.id if old else "", None)
        words = wording.describe(
            central, len(members), partial(keywords.count_with_phrase, scope), set(titles.values())
        )
        if not words:
            return self._run.for_each([old], self._store.remove).do() if old else 0
        titles[old.id if old else words.title] = terms.phrase(words.title)
        return self.write(old, scope, words, members, to_reword=True)

    def _titles_in(self, scope: str) -> dict[str, str]:
        """No two insights should have one title."""
        if scope not in self._titles:
            found = self._store.nodes.newest(Filters(kinds=("insight",), scopes=(scope,)))
            self._titles[scope] = {m.id: terms.phrase(m.title or "") for m in found}
        return self._titles[scope]

    def write(
        self,
        old: Memory | None,
        scope: str,
        words: wording.Wording,
        members: Sequence[str],
        *,
        to_reword: bool = False,
        question: str | None = None,
    ) -> int:
        run, store = self._run, self._store
        now = run.operation.time
        with store.write(run.operation):
            if len(store.nodes.existing(members)) < len(members):
                return 0  # One was erased meanwhile, and may be quoted.
            values = {"title": words.title, "text": words.text, "strength": float(len(members))}
            if old and store.nodes.get(old.id):
                insight = store.nodes.update(old, at=now, question=question, **values)
            else:
                insight = Memory(new_id(), "insight", "", now, now, scope=scope, origin="derived")
                insight = replace(insight, question=question, **values)  # type: ignore[arg-type]
                store.nodes.insert(insight)
                run.insights.append(insight)
            store.index(insight)
            if to_reword:
                store.pending.add(insight.id, ["understand"])
            self._point_at(insight.id, "derived_from", members)
            self._point_at(insight.id, "cites", words.quoted)
        return 1

    def _point_at(self, insight: str, type_: EdgeType, targets: Sequence[str]) -> None:
        """The weights keep the order of the best connected."""
        edges = self._store.edges
        old = {edge.dst: edge for edge in edges.leaving([insight], [type_])}
        for rank, target in enumerate(targets):
            weight = round(1 - min(rank, _MEMBERS_READ) / _MEMBERS_READ / 2, 3)
            if (edge := old.pop(target, None)) is None or edge.weight != weight:
                edges.put(Edge(insight, type_, target, weight))
        for edge in old.values():
            edges.remove(edge)

    def reword(self, model: LanguageModel, insight: Memory) -> None:
        """The model's title and summary, if the members bear them out."""
        store, members = self._store, self.members_of(insight.id)
        shown = self._standing_words(members[:_MEMBERS_SHOWN])
        texts = [": ".join(filter(None, (m.title, " ".join(wording.prose(m))))) for m in shown]
        title, summary = tasks.summarise(model, texts) if texts else ("", "")
        if detect.is_supported(summary, " ".join(texts), _SUPPORTED_SHARE):
            words = wording.Wording(title, summary, [memory.id for memory in shown])
            self.write(insight, insight.scope, words, members)
        with store.write(self._run.operation):
            store.pending.finish("understand", [insight.id])
