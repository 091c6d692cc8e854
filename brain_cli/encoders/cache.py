"""Keeps prepared models in a folder, and has one prepared on its first use."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from brain_cli import background
from brain_cli.encoders.loading import load
from brain_cli.encoders.manifest import MODEL_FILE, READER_FOLDER, Role
from brain_cli.encoders.preparation import Preparation, Step
from brain_cli.encoders.protocols import Embedder, Reader, Reranker
from brain_cli.errors import EncoderError, NotReadyError
from brain_cli.model import Reporter, digest

_LAYOUT_VERSION = "2"
_SECONDS_BETWEEN_LOOKS = 0.1

Loaded = dict[tuple[Role, Path], Any]
"""Models that are in memory, by role and cache folder. It may outlive one command."""


class ModelCache:
    def __init__(
        self,
        folder: Path,
        env: Mapping[str, str],
        reporter: Reporter,
        loaded: Loaded,
        not_ready: Callable[[Role, Step], None] | None = None,
    ) -> None:
        """With `not_ready`, a model is prepared in the background, and that is told how far."""
        self._not_ready = not_ready
        self._folder = folder / "models"
        self._env = env
        self._reporter = reporter
        self._loaded = loaded

    def embedder(self, name: str) -> Embedder:
        embedder: Embedder = self._get("embedder", name)
        return embedder

    def reranker(self, name: str) -> Reranker:
        reranker: Reranker = self._get("reranker", name)
        return reranker

    def reader(self) -> Reader:
        if ("reader", READER_FOLDER) not in self._loaded:
            self._loaded["reader", READER_FOLDER] = load("reader", READER_FOLDER)
        reader: Reader = self._loaded["reader", READER_FOLDER]
        return reader

    def prepared(self, embedder: str, reranker: str) -> list[str]:
        """`ROLE:FOLDER` for each model that is ready to load, and safe to fork."""
        places = {
            "embedder": self._place("embedder", embedder),
            "reranker": self._place("reranker", reranker),
            "reader": READER_FOLDER,
        }
        return [
            f"{role}:{place}" for role, place in places.items() if (place / MODEL_FILE).exists()
        ]

    def has_failed(self, embedder: str) -> bool:
        place = self._place("embedder", embedder)
        return bool(Preparation("embedder", embedder, place, self._env).failure)

    def try_again(self) -> None:
        """Forget recent failures."""
        for failure in self._folder.glob("*.failed"):
            failure.unlink(missing_ok=True)

    def _get(self, role: Role, name: str) -> Any:
        place = self._place(role, name)
        if (role, place) not in self._loaded:
            if not place.is_dir():
                self._prepare(Preparation(role, name, place, self._env))
            self._loaded[role, place] = load(role, place)
            if not (place / MODEL_FILE).exists():
                self._reporter.warn(
                    f"{name} could not be compiled, so every command loads it through torch, which "
                    f"takes seconds. Choose another model, or delete {place} to try again."
                )
        return self._loaded[role, place]

    def _place(self, role: Role, name: str) -> Path:
        local = Path(name)
        files = sorted(local.glob("*.*")) if local.is_absolute() else []
        stamps = (f"{file.name} {file.stat().st_mtime_ns}" for file in files)
        key = digest(_LAYOUT_VERSION, role, name, *stamps)[:8]
        return self._folder / f"{local.name.replace('.', '-')}-{key}"

    def _prepare(self, job: Preparation) -> None:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if not (reason := job.failure):
                if self._not_ready:
                    self._start(job)
                    self._not_ready(job.role, job.step)
                    raise NotReadyError("The models are not ready yet")
                reason = self._run(job)
        except OSError as error:
            reason = f"{self._folder}: {error.strerror}"
        if reason:
            raise EncoderError(f"The model {job.name} is not available ({reason})")

    def _start(self, job: Preparation) -> None:
        from filelock import FileLock, Timeout

        with suppress(Timeout), FileLock(job.lock, timeout=0):
            background.start(job.command, self._env)

    def _run(self, job: Preparation) -> str | None:
        """Returns why it failed, if it did. The steps shown may be another process's."""
        from subprocess import DEVNULL, Popen

        with Popen(
            job.command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, env=dict(self._env)
        ) as process:
            while process.poll() is None:
                doing, done, total = job.step
                self._reporter.progress(f"First use: {doing} {job.name}", done, total)
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        return None if job.place.is_dir() else job.failure or f"exit status {process.returncode}"
