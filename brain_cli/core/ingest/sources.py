"""Which source a file, a folder or a pipe belongs to."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from pathlib import Path

from brain_cli.errors import UsageError
from brain_cli.model import AddOptions, Filters, Source, merged, new_id
from brain_cli.store.store import Store


def for_pipe(store: Store, name: str | None, scope: str) -> Source:
    name = name or f"pipe-{new_id()[:8]}"
    known = next((source for source in store.sources.all() if source.name == name), None)
    return known or Source(name, "pipe", None, scope)


def for_path(store: Store, path: Path, options: AddOptions, default_scope: str) -> Source:
    """Called inside a write, and records the source."""
    known, name, scope = store.sources.all(), options.source, options.scope
    source = _known(store, path, name, [s for s in known if name or scope in (None, s.scope)])
    if source and source.kind == "folder" and scope not in (None, source.scope):
        raise UsageError(
            f"The folder {source.name} is synced into the scope {source.scope}. "
            "Give this one another --source."
        )
    if not source:
        taken = {source.name for source in known}
        base = name or path.name or "root"
        name = next(n for i in count(1) if (n := base if i == 1 else f"{base}-{i}") not in taken)
        kind = "folder" if path.is_dir() else "file"
        source = Source(name, kind, str(path), scope or default_scope)  # type: ignore[arg-type]
    if source.place == str(path) and source.kind == "folder":
        source = replace(source, tags=merged(source.tags, options.tags))
        for inner in known:
            if inner.scope == source.scope and inner.place and path in Path(inner.place).parents:
                _absorb(store, inner, source)
    store.sources.put(source)
    return source


def _known(store: Store, path: Path, name: str | None, known: list[Source]) -> Source | None:
    for source in known:
        if name in (None, source.name) and source.place:
            inside = source.kind == "folder" and Path(source.place) in path.parents
            if inside or source.place == str(path):
                return source
    for source in known:
        if source.name == name or (not name and _has_moved_to(store, source, path)):
            return replace(source, place=str(path), kind="folder" if path.is_dir() else "file")
    return None


def _has_moved_to(store: Store, source: Source, path: Path) -> bool:
    """Its old place is gone, and most of its files are here, one at least as it was."""
    if source.kind == "pipe" or (source.place and Path(source.place).exists()):
        return False
    files = store.sources.files(source.name)
    if source.kind == "file":
        return path.is_file() and file_digest(path) in files.values()
    here = [ref for ref in files if (path / ref).is_file()]
    return len(here) * 2 > len(files) and any(file_digest(path / ref) == files[ref] for ref in here)


def file_digest(path: Path) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _absorb(store: Store, inner: Source, folder: Source) -> None:
    """What was added alone now belongs to the folder around it, with the same ids."""
    place = Path(inner.place or "")
    below = place.relative_to(folder.place or "").as_posix()
    for memory in list(store.nodes.stream(Filters(sources=(inner.name,)))):
        ref = memory.ref
        if ref and inner.kind == "folder":
            ref = f"{below}/{ref}"
        elif ref:
            ref = below if ref == place.name else f"{below}#{ref}"
        if not (ref and store.nodes.by_ref(folder.name, ref, memory.scope)):
            store.nodes.update(memory, source=folder.name, ref=ref)
    store.sources.remove(inner.name)
