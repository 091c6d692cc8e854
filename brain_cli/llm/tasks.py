"""The model's structured tasks. What they return are proposals, for the core to check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

from brain_cli.errors import BadReplyError
from brain_cli.llm import prompting
from brain_cli.llm.prompting import object_schema, quote
from brain_cli.llm.protocol import LanguageModel
from brain_cli.llm.replies import listed, text_of

Relation = Literal["replaces", "contradicts", "supports", "causes", "part_of", "related"]
_RELATIONS: tuple[Relation, ...] = get_args(Relation)
_STRING = {"type": "string"}
_MOST_FACTS = 12


class Trait(NamedTuple):
    kind: Literal["preference", "profile"]
    text: str
    evidence: str


class Link(NamedTuple):
    neighbour: int
    """An index into the neighbours that were shown."""
    relation: Relation
    reason: str
    old_words: str
    new_words: str


def _array(items: dict[str, Any], most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "maxItems": most}


_TRAITS = _array(
    object_schema(evidence=_STRING, kind={"enum": ["preference", "profile"]}, text=_STRING), 3
)


def note_room(model: LanguageModel) -> int:
    """How many tokens of a note one call to `extract` can take."""
    return prompting.room(model, prompting.load("facts", 700))


def extract(model: LanguageModel, text: str) -> tuple[list[str], list[Trait]]:
    prompt = prompting.load("facts", 700)
    prompt = prompt._replace(user=f"Note: {quote(text, prompting.room(model, prompt))}")
    schema = object_schema(facts=_array(_STRING, _MOST_FACTS), user=_TRAITS)
    reply = model.structured(prompt, schema | {"required": ["facts"]})
    facts = [text_of(fact) or text_of(fact, "text") for fact in listed(reply, "facts")]
    return list(filter(None, facts))[:_MOST_FACTS], _traits(reply.get("user"))


def infer_traits(model: LanguageModel, questions: Sequence[str]) -> list[Trait]:
    prompt = prompting.load("interests", 300)
    each = prompting.room(model, prompt) // len(questions) - 2
    prompt = prompt._replace(user="\n".join(quote(text, min(each, 60)) for text in questions))
    return _traits(listed(model.structured(prompt, object_schema(user=_TRAITS)), "user"))


def _traits(items: Any) -> list[Trait]:
    return [
        Trait(item["kind"], text_of(item, "text", 200), text_of(item, "evidence"))
        for item in (items if isinstance(items, list) else [])
        if text_of(item, "kind") in ("preference", "profile") and text_of(item, "text")
    ][:3]


def relate(model: LanguageModel, text: str, neighbours: Sequence[str]) -> list[Link]:
    prompt = prompting.load("links", 130 * len(neighbours) + 40)
    each = min(prompting.room(model, prompt) // (len(neighbours) + 1) - 6, 400)
    shown = [f"Old {n}: {quote(other, each)}" for n, other in enumerate(neighbours, 1)]
    prompt = prompt._replace(user="\n".join([*shown, f"New: {quote(text, each)}"]))
    link = object_schema(
        old={"type": "integer"},
        old_words=_STRING,
        new_words=_STRING,
        reason=_STRING,
        relation={"enum": [*_RELATIONS, "none"]},
    )
    reply = model.structured(prompt, object_schema(links=_array(link, len(neighbours))))
    offered = {str(number + 1): number for number in range(len(neighbours))}
    found: dict[int, Link] = {}
    for item in listed(reply, "links"):
        if text_of(item, "relation") in _RELATIONS and str(item.get("old")) in offered:
            index = offered[str(item["old"])]
            words = (text_of(item, key) for key in ("reason", "old_words", "new_words"))
            found.setdefault(index, Link(index, item["relation"], *words))
    return list(found.values())


def summarise(model: LanguageModel, notes: Sequence[str]) -> tuple[str, str]:
    """A title and a summary."""
    prompt = prompting.load("insight", 220)
    each = min(prompting.room(model, prompt) // len(notes) - 2, 110)
    prompt = prompt._replace(user="\n".join(quote(note, each) for note in notes))
    reply = model.structured(prompt, object_schema(title=_STRING, summary=_STRING))
    title, summary = text_of(reply, "title", 70), text_of(reply, "summary", 700)
    if not title or not summary:
        raise BadReplyError("the reply had no title or no summary")
    return title, summary
