"""Writes results to standard output and all else to standard error. Text stays text."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING, Any, TextIO

from brain_cli.cli.session import Session
from brain_cli.language.controls import harmless, json_line

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

Part = str | tuple[str, str]
"""Words, perhaps with a style."""

_SECONDS_BEFORE_PROGRESS = 0.6
_PLAIN_WIDTH, _WIDEST = 80, 110


class ClosedPipeError(Exception):
    """Nobody is reading any more."""


class Output:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.as_json = False
        self.quiet = False
        self.wrote_document = False
        self._held_back: list[str] = []
        self._warned: set[str] = set()
        self._started = time.monotonic()
        self._bar: Progress | None = None
        self._doing = ""
        self._mid_line = False
        self._page: list[str] | None = None

    @property
    def width(self) -> int:
        return self._width_of(self._session.stdout)

    @property
    def is_terminal(self) -> bool:
        return self._session.stdout.isatty()

    @property
    def shows_results(self) -> bool:
        return not self.as_json and not self.quiet

    def say(self, *parts: Part, indent: int = 0, wrap: bool = True) -> None:
        """A line of the result, for people."""
        if self.shows_results:
            self._print(self._session.stdout, parts, indent, wrap)

    def hint(self, *parts: Part) -> None:
        if not self.quiet:
            self.tell(*((part, "dim") if isinstance(part, str) else part for part in parts))

    def tell(self, *parts: Part, indent: int = 0) -> None:
        self.end_line()
        self._print(self._session.stderr, parts, indent, True)

    def warn(self, message: str) -> None:
        """With --quiet, warnings are shown only if the command then fails."""
        if message in self._warned:
            return
        self._warned.add(message)
        if self.quiet:
            self._held_back.append(message)
        else:
            self.tell(("warning: ", "yellow"), message)

    def release_warnings(self) -> None:
        while self._held_back:
            self.tell(("warning: ", "yellow"), self._held_back.pop(0))

    def document(self, value: Any) -> None:
        if self.as_json:
            self.wrote_document = True
            self.raw(json_line(value))

    def stream(self, text: str) -> None:
        if self.shows_results:
            self.raw(harmless(text))
            self._mid_line = True

    def end_line(self) -> None:
        if self._mid_line:
            self._mid_line = False
            self.raw("\n")

    def raw(self, text: str, stream: TextIO | None = None, *, flush: bool = True) -> None:
        self.stop_progress()
        self._session.before_effect()
        stream = stream or self._session.stdout
        if self._page is not None and stream.isatty():
            self._page.append(text)
            return
        try:
            stream.write(text)
            if flush:
                stream.flush()
        except BrokenPipeError:
            if stream is self._session.stdout:
                raise ClosedPipeError from None

    def start_page(self) -> None:
        """Hold what follows, to send it through the pager if it does not fit the screen."""
        wanted = self._session.env.get("PAGER", "less").strip() not in ("", "cat")
        if (
            wanted
            and self.is_terminal
            and self.shows_results
            and self._session.env.get("TERM") != "dumb"
        ):
            self._page = []

    def end_page(self) -> None:
        text, self._page = "".join(self._page or ()), None
        if text and 0 < self._size_of(self._session.stdout).lines <= text.count("\n"):
            self._session.to_page = text.encode(errors="replace")
        elif text:
            self.raw(text)

    def progress(self, doing: str, done: int, total: int | None) -> None:
        soon = time.monotonic() - self._started < _SECONDS_BEFORE_PROGRESS
        slow_step = doing.startswith(("First use", "Asking"))
        if self.quiet or not self._session.stderr.isatty() or (soon and not slow_step):
            return
        if not self._bar:
            self._bar, self._doing = self._new_bar(), ""
        if doing != self._doing:
            self._doing = doing
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(harmless(doing), total=total, count="")
        count = f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
        self._bar.update(self._bar.task_ids[0], completed=done, total=total, count=count)

    def stop_progress(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _new_bar(self) -> Progress:
        from rich import progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(bar_width=16),
            progress.TextColumn("{task.fields[count]}"),
            progress.TimeRemainingColumn(compact=True),
            console=self._console(self._session.stderr),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        bar.start()
        return bar

    def _size_of(self, stream: TextIO) -> os.terminal_size:
        try:
            return os.get_terminal_size(stream.fileno())
        except (OSError, ValueError):
            return os.terminal_size((0, 0))

    def _width_of(self, stream: TextIO) -> int:
        return min(self._size_of(stream).columns or _PLAIN_WIDTH, _WIDEST)

    def _console(self, stream: TextIO) -> Console:
        from rich.console import Console

        return Console(
            file=stream,
            width=self._width_of(stream),
            emoji=False,
            highlight=False,
            markup=False,
            _environ=dict(self._session.env),
        )

    def _print(self, stream: TextIO, parts: tuple[Part, ...], indent: int, wrap: bool) -> None:
        styled = [
            (harmless(p), "") if isinstance(p, str) else (harmless(p[0]), p[1]) for p in parts
        ]
        if not stream.isatty():
            lines = "".join(words for words, _ in styled).split("\n")
            self.raw("".join(f"{' ' * indent}{line}".rstrip() + "\n" for line in lines), stream)
            return
        from rich.text import Text

        console, text = self._console(stream), Text.assemble(*styled)
        rows = text.wrap(console, console.width - indent) if wrap else text.split(allow_blank=True)
        with console.capture() as captured:
            for row in rows:
                row.rstrip()
                console.print(Text(" " * indent) + row, soft_wrap=True)
        self.raw(captured.get(), stream)
