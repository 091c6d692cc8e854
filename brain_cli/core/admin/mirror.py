"""Keeps a Markdown copy of the notes that are not files already."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from brain_cli.config import MIRROR_REFUSAL, Settings
from brain_cli.core.revisions.resolver import Resolver
from brain_cli.errors import BrainError
from brain_cli.model import SAID_KINDS, Filters, Memory, new_id
from brain_cli.store.store import Store

if TYPE_CHECKING:
    from brain_cli.export.mirror_folder import MirrorFolder

_STATE_KEY = "mirrors"


def plan(
    store: Store, settings: Settings, warn: Callable[[str], None]
) -> tuple[int, Callable[[], int]]:
    """How many copies are out of date, and the work that mends them."""
    if store.encrypted and not settings.mirror_plaintext:
        raise BrainError(MIRROR_REFUSAL)
    if any(source.place == settings.mirror for source in store.sources.all()):
        raise BrainError(f"{settings.mirror} is synced as notes, so it cannot be the mirror too")
    # Every folder is remembered, so that `forget` reaches it after the setting has changed.
    known = store.state(_STATE_KEY) or {"owner": new_id()[:8], "folders": []}
    folder, notes = _folder(settings.mirror, known["owner"]), _notes(store)
    stale = folder.out_of_date(notes)

    def update() -> int:
        with store.write():
            store.set_state(
                _STATE_KEY, known | {"folders": sorted({*known["folders"], settings.mirror})}
            )
        return folder.update(stale, notes, warn, force=False)

    return len(stale) or int(settings.mirror not in known["folders"]), update


def forget(store: Store, erased: Sequence[str], warn: Callable[[str], None]) -> None:
    """The copies of the erased go, and so do their words in the copies of what they revised."""
    known = store.state(_STATE_KEY) or {"folders": []}
    for place in known["folders"]:
        if not Path(place).is_dir():
            warn(f"The mirror {place} is not there. If it comes back, it may have a copy.")
            continue
        folder, notes = _folder(place, known["owner"]), _notes(store)
        folder.update([id_ for id_ in erased if id_ in folder.copies], {}, warn, force=True)
        stale = [id_ for id_ in folder.out_of_date(notes) if id_ in folder.copies]
        folder.update(stale, notes, warn, force=False)


def _folder(place: str, owner: str) -> MirrorFolder:
    from brain_cli.export.mirror_folder import MirrorFolder

    return MirrorFolder(Path(place), owner)


def _notes(store: Store) -> dict[str, Memory]:
    in_files = {source.name for source in store.sources.all() if source.kind != "pipe"}
    said = store.nodes.stream(Filters(kinds=SAID_KINDS))
    own = (m for m in said if m.source not in in_files and m.origin != "derived")
    return {memory.id: memory for memory in Resolver(store).memories(own)}
