"""Checks the store and its models, and says how to mend each fault."""

from __future__ import annotations

import os
from collections.abc import Iterator

from brain_cli.core.ingest import embedding
from brain_cli.encoders.models import Models
from brain_cli.errors import EncoderError, LanguageModelError, StoreError
from brain_cli.llm.protocol import LanguageModel, Prompt
from brain_cli.results import Finding
from brain_cli.store import erasure, health
from brain_cli.store.store import Store

_REPAIR = "Run `brain doctor --repair`."


def examine(store: Store, models: Models, llm: LanguageModel | None) -> Iterator[Finding]:
    if faults := health.file_faults(store):
        fix = f"{_REPAIR} If that fails, restore a backup, or add an export to a new store."
        yield Finding("file", False, "; ".join(faults), fix)
    elif os.name == "posix" and store.path.exists() and store.path.stat().st_mode & 0o077:
        yield Finding("file", False, "other users can read it", f"Run `chmod 600 {store.path}`.")
    else:
        yield Finding("file", True, f"{store.path}, {'' if store.encrypted else 'not '}encrypted")
    yield _agreement(store)
    yield from _local_models(store, models)
    yield _language_model(llm)


def _agreement(store: Store) -> Finding:
    try:
        faults = health.disagreements(store)
        waiting = store.pending.count(["index"])
    except StoreError as error:
        faults = [str(error)]
    if faults:
        return Finding("indexes", False, "; ".join(faults), _REPAIR)
    detail = "nodes, edges, vectors and keywords agree"
    if erasure.is_unfinished(store):
        detail += "; an interrupted `forget` waits for `brain sleep` to clear the file"
    return Finding(
        "indexes", True, detail + (f"; {waiting} wait for `brain sleep`" * bool(waiting))
    )


def _local_models(store: Store, models: Models) -> Iterator[Finding]:
    fix = "Check the network and the setting {}, which may also be a model's folder."
    try:
        embedder = embedding.configured(store, models).embedder
        embedder.embed_query("a test")
        spaces = store.vectors.spaces()
        behind = spaces and spaces[0].fingerprint != embedder.fingerprint
        note = f"; `brain sleep` moves the store to it from {spaces[0].model}" if behind else ""
        yield Finding("embedder", True, embedder.name + note)
    except EncoderError as error:
        yield Finding("embedder", False, str(error), fix.format("embedding_model"))
    try:
        if reranker := models.reranker():
            reranker.score("a test", ["a test"])
        yield Finding("reranker", True, models.reranker_model)
    except EncoderError as error:
        yield Finding("reranker", False, str(error), fix.format("reranker_model"))
    try:
        models.encoders.reader().read([("a test", "a test")])
        yield Finding("reader", True, "part of brain")
    except EncoderError as error:
        yield Finding("reader", False, str(error))


def _language_model(llm: LanguageModel | None) -> Finding:
    if not llm:
        return Finding("language model", True, "none named")
    where = ""
    try:
        where = f"notes go to {llm.host}"
        llm.reply(Prompt("Reply with one word.", "Ready?", 100), lambda _: None)
    except LanguageModelError as error:
        fix = "See model, api_base and api_key in `brain config`."
        return Finding("language model", False, "; ".join(filter(None, (where, str(error)))), fix)
    return Finding("language model", True, f"{llm.name}; {where}")
