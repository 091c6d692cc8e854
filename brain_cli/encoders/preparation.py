"""The files through which a process that prepares a model is watched, beside the model's folder."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from brain_cli.encoders.manifest import Role
from brain_cli.model import digest

_SECONDS_BETWEEN_TRIES = 600
_HUB_SETTINGS = ("HF_TOKEN", "HF_HUB_OFFLINE", "HF_ENDPOINT")


class Step(NamedTuple):
    doing: str
    done: int
    total: int | None


class Preparation(NamedTuple):
    role: Role
    name: str
    place: Path
    """The model's folder, which appears whole or not at all."""
    env: Mapping[str, str]

    @property
    def command(self) -> list[str]:
        module = "brain_cli.encoders.prepare"
        return [sys.executable, "-Pm", module, self.role, self.name, str(self.place)]

    @property
    def lock(self) -> Path:
        return self.place.with_suffix(".lock")

    @property
    def scratch(self) -> Path:
        return self.place.with_suffix(".partial")

    @property
    def step(self) -> Step:
        try:
            doing, done, total = json.loads((self.scratch / "step").read_bytes())
        except (OSError, ValueError):
            doing, done, total = "fetching", 0, None
        return Step(doing, done, total)

    def report(self, doing: str, done: int, total: int | None) -> None:
        (self.scratch / "step").write_text(json.dumps([doing, done, total]))

    @property
    def failure(self) -> str | None:
        """Why a recent try failed. Remembering that spares each command the same wait."""
        try:
            is_recent = time.time() - self._failure_file.stat().st_mtime < _SECONDS_BETWEEN_TRIES
            return self._failure_file.read_text(encoding="utf-8") if is_recent else None
        except OSError:
            return None

    def fail(self, reason: str) -> None:
        self._failure_file.write_text(reason, encoding="utf-8")

    @property
    def _failure_file(self) -> Path:
        """Another token, or going online, deserves another try."""
        settings = (self.env.get(name, "") for name in _HUB_SETTINGS)
        return self.place.with_suffix(f".{digest(*settings)[:3]}.failed")
