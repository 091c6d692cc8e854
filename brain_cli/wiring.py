"""Builds the core's collaborators from settings."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from brain_cli.config import Settings
from brain_cli.encoders.cache import Loaded, ModelCache
from brain_cli.encoders.manifest import Role
from brain_cli.encoders.models import Models
from brain_cli.encoders.preparation import Step
from brain_cli.encoders.protocols import Encoders
from brain_cli.model import Caller, Reporter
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
    reporter: Reporter = field(default_factory=Reporter)
    passphrase: Callable[[], str | None] | None = None
    """In place of the usual sources, which never prompt."""
    before_write: Callable[[], None] = lambda: None
    encoders: Encoders | None = None
    """In place of the model cache."""
    confined_to: tuple[str, ...] = ()
    """If any, the only scopes in which an id may be found."""
    not_ready: Callable[[Role, Step], None] | None = None
    """If given, nothing waits for a model to be prepared, and this is told how far that has got."""


def model_cache(settings: Settings, around: Surroundings) -> ModelCache:
    return ModelCache(
        settings.cache_dir, around.env, around.reporter, around.loaded, around.not_ready
    )


def language_model(settings: Settings, env: Mapping[str, str]) -> LanguageModel | None:
    if not settings.model:
        return None
    from brain_cli.llm.client import LiteLLM

    return LiteLLM(settings, env)


def models(settings: Settings, around: Surroundings) -> Models:
    encoders = around.encoders or model_cache(settings, around)
    return Models(encoders, settings.embedding_model, settings.reranker_model)


def open_store(settings: Settings, around: Surroundings, *, create: bool) -> Store:
    passphrase = around.passphrase or (lambda: passphrases.find(settings, around.env))
    store = Store.open(settings.db, passphrase, create=create)
    store.before_write = around.before_write
    return store
