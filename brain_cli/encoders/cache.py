"""Loads prepared models, and prepares one on its first use."""

from __future__ import annotations

import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from brain_cli.encoders.manifest import MODEL_FILE, READER_FOLDER, Manifest, Role
from brain_cli.encoders.protocols import Embedder, Reader, Reranker
from brain_cli.errors import EncoderError
from brain_cli.model import Reporter, digest

_LAYOUT_VERSION = "1"
_SECONDS_BETWEEN_TRIES = 600

Loaded = dict[tuple[Role, Path], Any]
"""Models that are in memory, by role and cache folder. It may outlive one command."""


class ModelCache:
    def __init__(
        self, folder: Path, env: Mapping[str, str], reporter: Reporter, loaded: Loaded
    ) -> None:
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

    def try_again(self) -> None:
        """Forget recent failures, which otherwise spare each command the same wait."""
        for failure in self._folder.glob("*.failed"):
            failure.unlink(missing_ok=True)

    def _get(self, role: Role, name: str) -> Any:
        place = self._place(role, name)
        if (role, place) not in self._loaded:
            if not place.is_dir():
                self._prepare(role, name, place)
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

    def _prepare(self, role: Role, name: str, place: Path) -> None:
        from filelock import FileLock

        failure = place.with_suffix(".failed")
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with FileLock(place.with_suffix(".lock")):
                if place.is_dir():
                    return
                if failure.exists() and _age(failure) < _SECONDS_BETWEEN_TRIES:
                    reason: str | None = failure.read_text(encoding="utf-8")
                elif reason := self._run_preparer(role, name, place):
                    failure.write_text(reason, encoding="utf-8")
        except OSError as error:
            reason = f"{self._folder}: {error.strerror}"
        if reason:
            raise EncoderError(f"The model {name} is not available ({reason})")

    def _run_preparer(self, role: Role, name: str, place: Path) -> str | None:
        """Returns why it failed, if it did. The folder appears whole or not at all."""
        import shutil
        import subprocess

        scratch = place.with_suffix(".partial")
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        log = scratch / "log"
        command = [sys.executable, "-Pm", "brain_cli.encoders.prepare", role, name, str(scratch)]
        try:
            with (
                log.open("wb") as errors,
                subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    env=dict(self._env),
                    text=True,
                ) as process,
            ):
                for step in process.stdout or ():
                    self._reporter.progress(f"First use: {step.strip()} {name}", 0, None)
            if process.returncode:
                lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
                return lines[-1] if lines else f"exit status {process.returncode}"
            log.unlink()
            scratch.rename(place)
            return None
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def load(role: Role, place: Path) -> Any:
    from brain_cli.encoders import runtime

    try:
        if role == "reader":
            from brain_cli.encoders.reader import OnnxReader

            return OnnxReader(place)
        manifest = Manifest.read(place)
        if manifest.runtime != "sentence-transformers":
            compiled = runtime.OnnxEmbedder if role == "embedder" else runtime.OnnxReranker
            return compiled(place, manifest)
        from brain_cli.encoders import original

        model = original.load(role, Path(manifest.folder))
    except Exception as error:
        # A native module reports Ctrl-C during its import as an ImportError.
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        if role == "reader":
            raise EncoderError(
                f"The reader in {place} does not load. Install brain again"
            ) from error
        raise EncoderError(
            f"The cached model in {place} does not load ({type(error).__name__}). "
            "Delete that folder, and it is prepared again"
        ) from error
    if role == "embedder":
        return runtime.TorchEmbedder(model, manifest)
    return runtime.TorchReranker(model)
