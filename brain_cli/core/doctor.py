"""Checks the store and its models, and says how to mend each fault."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from brain_cli.core import embedding
from brain_cli.core.capture.indexing import index_or_warn
from brain_cli.core.context import Context
from brain_cli.errors import EncoderError, LanguageModelError, StoreError
from brain_cli.llm.protocol import Prompt
from brain_cli.store import erasure, health

_REPAIR = "Run `brain doctor --repair`."


class Finding(NamedTuple):
    name: str
    ok: bool
    detail: str
    fix: str | None = None


def examine(ctx: Context) -> Iterator[Finding]:
    store = ctx.store
    if faults := health.file_faults(store):
        fix = f"{_REPAIR} If that fails, restore a backup, or add an export to a new store."
        yield Finding("file", False, "; ".join(faults), fix)
    elif os.name == "posix" and store.path.exists() and store.path.stat().st_mode & 0o077:
        yield Finding("file", False, "other users can read it", f"Run `chmod 600 {store.path}`.")
    else:
        yield Finding("file", True, f"{store.path}, {'' if store.encrypted else 'not '}encrypted")
    yield _agreement(ctx)
    yield from _local_models(ctx)
    yield _language_model(ctx)


def _agreement(ctx: Context) -> Finding:
    try:
        faults = health.disagreements(ctx.store)
        waiting = ctx.store.pending.count(["index"])
    except StoreError as error:
        faults = [str(error)]
    if faults:
        return Finding("indexes", False, "; ".join(faults), _REPAIR)
    detail = "nodes, edges, vectors and keywords agree"
    if erasure.is_unfinished(ctx.store):
        detail += "; an interrupted `forget` waits for `brain sleep` to clear the file"
    return Finding(
        "indexes", True, detail + (f"; {waiting} wait for `brain sleep`" * bool(waiting))
    )


def _local_models(ctx: Context) -> Iterator[Finding]:
    fix = "Connect to the network once, or set {} to a model's folder."
    try:
        embedder = embedding.configured(ctx).embedder
        embedder.embed_query("a test")
        spaces = ctx.store.vectors.spaces()
        behind = spaces and spaces[0].fingerprint != embedder.fingerprint
        note = f"; `brain sleep` moves the store to it from {spaces[0].model}" if behind else ""
        yield Finding("embedder", True, embedder.name + note)
    except EncoderError as error:
        yield Finding("embedder", False, str(error), fix.format("embedding_model"))
    name = ctx.settings.reranker_model
    try:
        if name.lower() != "none":
            ctx.encoders.reranker(name).score("a test", ["a test"])
        yield Finding("reranker", True, name)
    except EncoderError as error:
        yield Finding("reranker", False, str(error), fix.format("reranker_model"))


def _language_model(ctx: Context) -> Finding:
    if not ctx.llm:
        return Finding("language model", True, "none named")
    try:
        ctx.llm.stream(Prompt("Reply with one word.", "Ready?", 5), lambda _: None)
    except LanguageModelError as error:
        return Finding(
            "language model",
            False,
            str(error),
            "See model, api_base and api_key in `brain config`.",
        )
    return Finding("language model", True, ctx.llm.name)


def repair(ctx: Context) -> None:
    health.rebuild(ctx.store)
    if erasure.is_unfinished(ctx.store):
        erasure.scrub(ctx.store)
    index_or_warn(ctx, ctx.store.pending.queue("index"))
