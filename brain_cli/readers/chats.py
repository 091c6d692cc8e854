"""What the chat exports share: a conversation becomes a record for each turn."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from brain_cli.errors import InputError
from brain_cli.model import Item, Record, Skipped, digest
from brain_cli.readers.exported import Json, string_at
from brain_cli.readers.strings import note_text, one_line


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    by_user: bool
    text: str
    at: datetime | None


def conversation(
    turns: Iterable[Turn], *, thread: str, title: str, assistant: str, where: str
) -> Iterator[Item]:
    # A turn that is only an upload or a tool call has no words to remember.
    spoken = [turn for turn in turns if turn.text.strip()]
    if spoken and not thread:
        thread = spoken[0].id or digest(title, one_line(spoken[0].text))
    for number, turn in enumerate(spoken, 1):
        try:
            yield Record(
                text=note_text(turn.text.strip()),
                title=title or None,
                at=turn.at,
                ref=turn.id or f"{thread}/{number}",
                thread=thread,
                speaker="user" if turn.by_user else assistant,
                origin="user" if turn.by_user else "assistant",
                is_from_a_chat=True,
            )
        except InputError as error:
            yield Skipped(where, f"turn {number}: {error}")


def branch(nodes: Mapping[str, Json], leaf: str, parent_key: str) -> list[Json]:
    """The nodes from the root down to a leaf."""
    path: dict[str, Json] = {}
    while leaf in nodes and leaf not in path:
        path[leaf] = nodes[leaf]
        leaf = string_at(nodes[leaf], parent_key)
    return list(reversed(path.values()))
