"""The facade: a method for each thing that a user can do. Every front end goes through it."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, Self

from brain_cli import config, wiring
from brain_cli.core.ingest import add
from brain_cli.core.ingest.indexing import Indexer
from brain_cli.core.ingest.intake import Intake
from brain_cli.core.learning import episodes, feedback, profile
from brain_cli.core.recall import search
from brain_cli.core.recall.exact import search as exact_search
from brain_cli.core.recall.pipeline import Request
from brain_cli.core.recall.query import checked_question
from brain_cli.errors import StoreError, UsageError
from brain_cli.model import (
    ADDABLE_KINDS,
    AddOptions,
    Caller,
    Episode,
    EpisodeRecord,
    ExportFormat,
    Filters,
    Memory,
    Operation,
    Origin,
    Record,
    Reporter,
    Status,
    Verdict,
    local_time,
    new_id,
)
from brain_cli.results import (
    AddReport,
    Answer,
    Changed,
    Corrected,
    Details,
    Done,
    Erasure,
    Hit,
    SleepReport,
    Todo,
    Undone,
)

if TYPE_CHECKING:
    from brain_cli.core.admin.upkeep import Upkeep
    from brain_cli.core.admin.views import Views

MOST_HITS = 1_000
PathLike = str | os.PathLike[str]


class Brain:
    """An open store, with the same settings as the command line. Use it from one thread at a time.

    Every failure is a BrainError, and warnings go to the `brain_cli` logger. Rare work imports its
    code when it is called, so that daily commands start fast.
    """

    def __init__(self, db: PathLike | None = None, *, scope: str | None = None) -> None:
        import logging

        settings = config.load(os.environ, Path.cwd(), db=db, scope=scope).settings
        reporter = Reporter(warn=logging.getLogger("brain_cli").warning)
        self._open(
            settings, wiring.Surroundings(os.environ, Caller("batch"), reporter=reporter), True
        )

    @classmethod
    def within(
        cls, settings: config.Settings, around: wiring.Surroundings, *, create: bool = True
    ) -> Self:
        """For front ends. Without `create`, a store that does not exist reads as an empty one."""
        brain = cls.__new__(cls)
        brain._open(settings, around, create)
        return brain

    def _open(self, settings: config.Settings, around: wiring.Surroundings, create: bool) -> None:
        self._settings, self._around, self._warn = settings, around, around.reporter.warn
        self._store = wiring.open_store(settings, around, create=create)
        self._models = wiring.models(settings, around)
        self._llm = wiring.language_model(settings, around.env)
        self._indexer = Indexer(self._store, self._models, around.reporter)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def add(
        self,
        text: str,
        *,
        title: str | None = None,
        tags: Sequence[str] = (),
        kind: Literal["note", "preference", "profile"] = "note",
        at: datetime | None = None,
    ) -> Memory:
        """Remember some text. A repeat returns the note that is already there."""
        if kind not in ADDABLE_KINDS:
            raise UsageError(f"The kind must be one of {', '.join(ADDABLE_KINDS)}.")
        origin: Origin = "agent" if self._around.caller.channel == "agent" else "user"
        record = Record(text, title, _listed(tags), kind, at=at and at.astimezone(), origin=origin)
        report = self.take(record, AddOptions())
        return self.show([*report.added, *report.unchanged][0].id).memory

    def add_files(self, *paths: PathLike, tags: Sequence[str] = ()) -> AddReport:
        """Remember files and folders. Adding one again syncs it."""
        return self.take([Path(path) for path in paths], AddOptions(_listed(tags)))

    def take(
        self, given: Record | EpisodeRecord | list[Path] | BinaryIO, options: AddOptions
    ) -> AddReport:
        """Every way of adding. The words are committed before any model runs."""
        if options.replaces:
            options = add.replacing(options, self._find(options.replaces))
        around, operation = self._around, self._operation("add")
        intake = Intake(
            self._store, operation, options, self._settings.scope, around.clock, around.reporter
        )
        add.take(intake, given, self._indexer.index_or_warn)
        try:
            self._indexer.index_or_warn([] if options.defer else intake.touched)
        except KeyboardInterrupt:
            self._warn("Your words are saved. `brain sleep` finishes embedding them.")
            raise
        except StoreError as error:
            self._warn(f"{error} Your words are saved, and `brain sleep` finishes the rest.")
        links = self.upkeep.understand(intake.touched, operation) if options.wait else []
        return replace(intake.report(), links=links)

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        filters: Filters | None = None,
        as_of: datetime | None = None,
        history: bool = False,
        exact: bool = False,
    ) -> list[Hit]:
        """The best ten first; or with `exact`, all that have those characters, newest first.

        It calls no language model, and records nothing.
        """
        if limit is not None and not 1 <= limit <= MOST_HITS:
            raise UsageError(f"The number of hits must be from 1 to {MOST_HITS:,}.")
        request = replace(self._request(query, filters, as_of), history=history)
        if exact:
            return exact_search(
                self._store, replace(request, text=query.replace("\0", ""), limit=limit or -1)
            )
        self._catch_up()
        return search.search(
            self._store, self._models, replace(request, limit=limit or 10), self._warn
        )

    def journal(self, *, filters: Filters | None = None) -> list[Memory]:
        """Notes in full, oldest first: the last seven days', unless the filters give dates."""
        return self.views.journal(_local(filters))

    def ask(
        self,
        question: str,
        *,
        filters: Filters | None = None,
        as_of: datetime | None = None,
        use_model: bool = True,
        open_book: bool = False,
        follow_up: bool = False,
        on_text: Callable[[str], None] = lambda _: None,
    ) -> Answer:
        """Answer from memory, and record an episode. `on_text` streams a model's answer."""
        from brain_cli.core.answer.ask import Answerer, AskOptions

        answerer = Answerer(self._store, self._models, self._llm if use_model else None, self._warn)
        request = self._request(question, filters, as_of)
        self._catch_up()
        return answerer.ask(
            self._operation("ask"), request, AskOptions(follow_up, open_book, on_text)
        )

    def record(
        self,
        question: str,
        answer: str,
        *,
        sources: Sequence[str] = (),
        tools: Sequence[str] = (),
        confidence: float | None = None,
    ) -> str:
        """Record your own agent's answer, with the ids that it used. Returns the episode's id."""
        if confidence is not None and not 0 <= confidence <= 1:
            raise UsageError("The confidence must be from 0 to 1.")
        used = tuple(self._find(id_).id for id_ in _listed(sources))
        asked, said = checked_question(question), add.checked_text(answer, "answer")
        record = EpisodeRecord(asked, said, _listed(tools), confidence, sources=used)
        return self.take(record, AddOptions()).added[0].id

    def feedback(
        self,
        episode: str | None,
        verdict: Verdict,
        *,
        useful: Sequence[str] = (),
        misleading: Sequence[str] = (),
    ) -> Changed:
        """Judge an answer `good` or `bad`, and name memories that helped or misled."""
        if verdict not in ("good", "bad"):
            raise UsageError(f"A verdict is good or bad, not {verdict!r}.")
        operation = self._operation("feedback")
        judged = self._episode(operation, episode)
        helped, misled = (list(map(self._find, _listed(ids))) for ids in (useful, misleading))
        changed = feedback.give(self._store, operation, judged, verdict, helped, misled)
        self._indexer.index_or_warn([judged.id])
        return Changed(operation.id, changed)

    def correct(
        self, text: str, *, episode: str | None = None, memory: str | None = None
    ) -> Memory:
        """Correct an answer or a memory. Returns the correction."""
        return self.apply_correction(text, episode=episode, memory=memory).correction

    def apply_correction(
        self, text: str, *, episode: str | None = None, memory: str | None = None
    ) -> Corrected:
        """As `correct`, but returns what the correction did."""
        from brain_cli.core.revisions.correct import correct

        text, operation = add.checked_text(text, "correction"), self._operation("correct")
        if episode and memory:
            raise UsageError("Give an episode or a memory to correct, not both.")
        subject: Episode | Memory | None = self._find(memory) if memory else None
        if not isinstance(subject, Memory) or subject.kind == "episode":
            subject = self._episode(operation, episode or memory)
        done = correct(
            self._store, operation, text, subject, lambda: self._models.reader_or_warn(self._warn)
        )
        self._indexer.index_or_warn([done.correction.id, done.episode or ""])
        return done

    def profile(self) -> list[Memory]:
        """The user's preferences and facts about them; the inferred have origin `derived`."""
        scopes = self._around.confined_to or [self._settings.scope]
        return profile.traits(self._store, scopes, self._around.clock())

    def show(self, memory: str) -> Details:
        """A memory by its id or its name, with its links and its history."""
        return self.views.details(self._named(memory))

    def lines(self, memory: str, first: int = 1, last: int | None = None) -> list[str]:
        """Part of a note as it reads now. Lines count from 1, as a hit's `line` does."""
        from brain_cli.core.recall import places

        if first < 1 or (last is not None and last < first):
            raise UsageError("Lines count from 1, and the last cannot come before the first.")
        return places.lines(self._store, self._named(memory), first, last)

    def edit(
        self,
        memory: str,
        *,
        text: str | None = None,
        title: str | None = None,
        tags: Sequence[str] | None = None,
        at: datetime | None = None,
        status: Status | None = None,
        replaces: str | None = None,
    ) -> Changed:
        """Change a note, keeping its id and its history. An empty title removes the title."""
        from brain_cli.core.revisions.edit import edit

        if status not in (None, "current", "superseded", "archived"):
            raise UsageError(f"A status is current, superseded or archived, not {status!r}.")
        given = {
            "text": None if text is None else add.checked_text(text, "note"),
            "tags": None if tags is None else _listed(tags),
            "at": at and at.astimezone(),
        }
        fields: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        fields |= {} if title is None else {"title": title or None}
        operation, id_ = self._operation("edit"), self._named(memory).id
        changed = edit(
            self._store, operation, id_, fields, status, replaces and self._find(replaces).id
        )
        self._indexer.index_or_warn([id_])
        return Changed(operation.id, changed)

    def retag(
        self, filters: Filters, *, add: Sequence[str] = (), remove: Sequence[str] = ()
    ) -> Changed:
        """Add and remove tags on every note that the filters allow, as one operation."""
        from brain_cli.core.revisions.edit import retag

        operation = self._operation("edit")
        changed = retag(self._store, operation, _local(filters), _listed(add), _listed(remove))
        self._indexer.index_or_warn(changed)
        return Changed(operation.id, changed)

    def todos(self, *, filters: Filters | None = None) -> list[Todo]:
        """The open to-dos, the soonest due first."""
        return self.views.todos(_local(filters))

    def done(self, *todos: str, scopes: Sequence[str] = ()) -> Done:
        """Close to-dos, each by its id or by words that match just one."""
        from brain_cli.core.revisions.todos import close

        operation = self._operation("done")
        return Done(operation.id, close(self._store, operation, todos, _listed(scopes)))

    def undo(self, operation: str | None = None) -> Undone:
        """Take back an operation by its id, or else the last one made at the command line."""
        from brain_cli.core.admin.undo import undo

        undone = undo(self._store, self._operation("undo"), operation)
        self._indexer.index_or_warn(undone.changed)
        return undone

    def forget(
        self,
        *memories: str,
        filters: Filters | None = None,
        confirm: Callable[[Erasure], bool] = lambda _: True,
    ) -> Erasure:
        """Erase memories for good. `confirm` is shown what would go, and may decline."""
        from brain_cli.core.admin import forget, mirror

        plan = forget.choose(self._store, memories, _local(filters))
        if not confirm(plan):
            return plan
        passphrase = self.upkeep.passphrase
        erased = forget.erase(self._store, plan)
        # Checking the file's bytes closed it.
        self._open(self._settings, replace(self._around, passphrase=lambda: passphrase), False)
        mirror.forget(self._store, erased.ids, self._warn)
        return erased

    def sleep(
        self, *, only: Sequence[str] = (), scopes: Sequence[str] = (), dry_run: bool = False
    ) -> SleepReport:
        """Consolidate what has been learned. `only` names the phases to run."""
        from brain_cli.core.sleep import replay, runner
        from brain_cli.core.sleep.run import SleepRun

        if not dry_run:
            wiring.model_cache(self._settings, self._around).try_again()
            self._catch_up()
        models = replace(self._models, encoders=replay.RememberingEncoders(self._models.encoders))
        run = SleepRun(
            self._store, models, self._llm, self._settings, self._around.reporter,
            self._operation("sleep"), _listed(scopes), dry_run,
        )  # fmt: skip
        return runner.sleep(run, _listed(only))

    def export(
        self,
        to: PathLike | Callable[[str], object],
        *,
        format: ExportFormat | None = None,
        filters: Filters | None = None,
    ) -> tuple[ExportFormat, int]:
        """Write to a path, or give a function each JSON line. Returns the format and the count."""
        from brain_cli.core.admin import export

        destination = to if callable(to) else Path(to)
        return export.export(self._store, destination, format, _local(filters))

    @property
    def views(self) -> Views:
        """For front ends: the lists that `show` has."""
        from brain_cli.core.admin.views import Views

        return Views(self._store, self._around.clock())

    @property
    def upkeep(self) -> Upkeep:
        """For front ends: checks, encryption, the schedule and work in the background."""
        from brain_cli.core.admin.upkeep import Upkeep

        return Upkeep(
            self._store,
            self._models,
            self._llm,
            self._indexer,
            self._around.reporter,
            self._operation,
        )

    def _catch_up(self) -> None:
        """So that a script's results do not depend on how far the background has got."""
        if not self._around.not_ready:
            self._indexer.catch_up()

    def _operation(self, kind: str) -> Operation:
        return Operation(new_id(), kind, self._around.clock(), self._around.caller)

    def _find(self, prefix: str) -> Memory:
        return self._store.nodes.find(prefix, self._around.confined_to)

    def _named(self, name: str) -> Memory:
        from brain_cli.core.admin import naming

        return naming.find(self._store, name, self._around.confined_to)

    def _episode(self, operation: Operation, prefix: str | None) -> Episode:
        if prefix:
            return episodes.find(self._store, prefix, self._around.confined_to)
        if operation.caller.channel != "user":
            raise UsageError("Give the episode or the memory that you mean.")
        return episodes.last(self._store, operation)

    def _request(self, text: str, filters: Filters | None, as_of: datetime | None) -> Request:
        filters, as_of = _local(filters), as_of and as_of.astimezone()
        filters = replace(filters, scopes=filters.scopes or (self._settings.scope,))
        today = (as_of or local_time(self._around.clock())).date()
        return Request(checked_question(text), today, filters, as_of=as_of)


def _local(filters: Filters | None) -> Filters:
    """A time with no zone is local time."""
    filters = filters or Filters()
    since, until = (moment and moment.astimezone() for moment in (filters.since, filters.until))
    return replace(filters, since=since, until=until)


def _listed(values: Sequence[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)
