"""What the page's script is given. Memories are referred to by position, to keep it small."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from brain_cli.export.layout import lay_out
from brain_cli.export.names import label
from brain_cli.model import Memory, Snapshot


def page_data(snapshot: Snapshot) -> dict[str, object]:
    islands = lay_out(snapshot)
    index = {memory.id: number for number, memory in enumerate(snapshot.memories)}
    places = {
        member: {"island": number, **_point(place)}
        for number, island in enumerate(islands)
        for member, place in island.places.items()
    }
    return {
        "islands": [
            {"title": island.title, "radius": round(island.radius, 1), **_point(island.centre)}
            for island in islands
        ],
        "memories": [
            _memory(memory, index, snapshot.past.get(memory.id, ())) | places[number]
            for number, memory in enumerate(snapshot.memories)
        ],
        "edges": [
            [index[edge.src], edge.type, index[edge.dst], edge.reason or "", edge.span or ""]
            for edge in sorted(snapshot.edges, key=lambda edge: -edge.weight)
        ],
    }


def _point(place: complex) -> dict[str, float]:
    return {"x": round(place.real, 1), "y": round(place.imag, 1)}


def _memory(
    memory: Memory, index: Mapping[str, int], past: Sequence[tuple[float, Memory]]
) -> dict[str, object]:
    fields = {
        "id": memory.id,
        "kind": memory.kind,
        "label": label(memory),
        "title": memory.title,
        "text": memory.reading,
        "asWritten": None if memory.current_text is None else memory.text,
        "question": memory.question,
        "tags": memory.tags,
        "aliases": memory.aliases or None,
        "ref": memory.ref,
        "speaker": memory.speaker,
        "status": memory.status,
        "successor": index.get(memory.superseded_by or ""),
        "at": round(memory.at.timestamp() * 1000),
        "past": [
            {
                "until": round(until * 1000),
                "label": label(then),
                "text": then.reading,
                "status": then.status,
            }
            for until, then in past
        ]
        or None,
        "firstAt": round(memory.first_at.timestamp() * 1000),
    }
    return {name: value for name, value in fields.items() if value is not None}
