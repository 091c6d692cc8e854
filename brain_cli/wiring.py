"""Builds the core's collaborators from settings."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from brain_cli.config import Settings
from brain_cli.core.context import Context
from brain_cli.encoders.cache import Loaded, ModelCache
from brain_cli.model import Caller, Progress
from brain_cli.store.store import Store
from brain_cli.system import passphrases

if TYPE_CHECKING:
    from brain_cli.llm.protocol import LanguageModel


@dataclass
class Surroundings:
    """What a front end supplies beside the settings."""

    env: Mapping[str, str]
    caller: Caller = field(default_factory=Caller)
    loaded: Loaded = field(default_factory=dict)
    clock: Callable[[], float] = time.time
    progress: Progress = lambda *_: None
    warn: Callable[[str], None] = lambda _: None
    passphrase: Callable[[], str | None] | None = None
    """In place of the usual sources, which never prompt."""


def model_cache(settings: Settings, around: Surroundings) -> ModelCache:
    return ModelCache(settings.cache_dir, around.env, around.progress, around.loaded)


def language_model(settings: Settings) -> LanguageModel | None:
    if not settings.model:
        return None
    from brain_cli.llm.client import LiteLLM

    return LiteLLM(settings)


def open_context(settings: Settings, around: Surroundings, *, create: bool = True) -> Context:
    passphrase = around.passphrase or (lambda: passphrases.find(settings, around.env))
    return Context(
        Store.open(settings.db, passphrase, create=create),
        settings,
        model_cache(settings, around),
        language_model(settings),
        around.caller,
        around.clock,
        around.progress,
        around.warn,
    )
