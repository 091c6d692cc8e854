"""One run of a command: its settings, its output, and its store, each made when first needed."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, BinaryIO

from brain_cli import config
from brain_cli.cli import first_use
from brain_cli.cli.output import Output
from brain_cli.cli.session import Session
from brain_cli.model import Caller, Reporter

if TYPE_CHECKING:
    from brain_cli.brain import Brain
    from brain_cli.encoders.manifest import Role
    from brain_cli.encoders.preparation import Step
    from brain_cli.wiring import Surroundings


class Invocation:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.out = Output(session)
        self.db: str | None = None
        self.debug = False
        self.status = 0
        self.caller = Caller("user", session.terminal)
        self.keeps_warm = False
        self.is_conversing = False
        self.waits_for_models = False
        self.has_said_not_ready = False
        self.unready_models: dict[Role, Step] = {}
        self._brain: Brain | None = None

    @cached_property
    def configuration(self) -> config.Configuration:
        loaded = config.load(self.session.env, self.session.cwd, db=self.db)
        if not loaded.settings.daemon:
            self.session.need_own_process()
        return loaded

    @property
    def settings(self) -> config.Settings:
        return self.configuration.settings

    @property
    def is_interactive(self) -> bool:
        return self.session.stdin.isatty() and self.out.is_terminal and self.out.shows_results

    def surroundings(self) -> Surroundings:
        from brain_cli.wiring import Surroundings

        session, out = self.session, self.out
        return Surroundings(
            session.env, self.caller, session.loaded, session.clock,
            Reporter(out.progress, out.warn), self._passphrase, session.before_effect,
            not_ready=self.unready_models.__setitem__ if self._is_watched else None,
        )  # fmt: skip

    @property
    def _is_watched(self) -> bool:
        """Is a person waiting for this result? A script's must not depend on timing."""
        return self.out.is_terminal and not self.out.as_json and not self.waits_for_models

    def finish_in_background(self) -> None:
        if self._brain and self._is_watched and (self.keeps_warm or self.unready_models):
            first_use.finish_in_background(self, self._brain)

    def brain(self, *, create: bool = False) -> Brain:
        """A command that only reads makes no store."""
        if not self._brain:
            from brain_cli.brain import Brain

            self._brain = Brain.within(self.settings, self.surroundings(), create=create)
        return self._brain

    def use_batches(self) -> None:
        self.caller = Caller("batch")
        self.out.as_json = True

    def stdin(self) -> BinaryIO:
        self.session.before_effect()
        return self.session.stdin

    def short(self, id_: str) -> str:
        return self.brain().views.short_id(id_)

    def close(self) -> None:
        self.out.stop_progress()
        if self._brain:
            self._brain.close()

    def ask_secret(self, prompt: str) -> str | None:
        if not self.session.terminal:
            return None
        import getpass

        self.session.need_own_process()
        self.out.stop_progress()
        try:
            return getpass.getpass(prompt, self.session.stderr)
        except EOFError:
            return None

    def stored_passphrase(self) -> str | None:
        from brain_cli.system import passphrases

        may_prompt = self.settings.passphrase_command or self.settings.keyring
        if may_prompt and self.session.terminal and not self.session.env.get("BRAIN_PASSPHRASE"):
            self.session.need_own_process()
        return passphrases.find(self.settings, self.session.env)

    def _passphrase(self) -> str | None:
        return self.stored_passphrase() or self.ask_secret("Passphrase: ")

    def read_line(self, prompt: str) -> str:
        self.out.raw(prompt, self.session.stderr)
        if not (reply := self.stdin().readline()):
            self.out.tell()
        return reply.decode(errors="replace").strip()

    def confirm(self, question: str) -> bool:
        return self.read_line(f"{question} [y/N] ").lower() in ("y", "yes")

    def read_key(self) -> str:
        """Without waiting for Enter. Empty at the end of input."""
        import typer

        try:
            return typer.getchar().lower()
        except EOFError:
            return ""

    def in_background(self) -> Surroundings:
        """For work that goes on after the command, with its passphrase and no output."""
        passphrase = self.brain().upkeep.passphrase
        return replace(
            self.surroundings(),
            caller=Caller("background"),
            reporter=Reporter(),
            not_ready=None,
            before_write=lambda: None,
            passphrase=lambda: passphrase,
        )
