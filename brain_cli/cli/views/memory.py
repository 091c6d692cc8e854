"""`show ID`: the memory, its neighbourhood as a tree, and its history."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from brain_cli.cli import render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.views import subject
from brain_cli.results import Details, Link, Said

_SHORT_CHARS = 600
_PER_BRANCH = 6
_THROUGH_AN_ENTITY = 2
_INWARD = {
    "next": "follows", "similar": "similar", "mentions": "mentioned in", "links": "linked from",
    "cites": "cited by", "corrects": "corrected by", "derived_from": "gave rise to",
    "replaces": "replaced by", "supports": "supported by", "causes": "caused by",
    "part_of": "includes",
}  # fmt: skip


def show(cli: Invocation, details: Details, said: Sequence[Said]) -> None:
    """`said` is what other notes say of it."""
    memory, episode, out = details.memory, details.episode, cli.out
    out.document(
        details.document() | ({"statements": [s.document() for s in said]} if said else {})
    )
    facts = render.facts_about(cli, memory) + [f"#{tag}" for tag in memory.tags]
    facts += filter(None, (memory.speaker, ": ".join(filter(None, (memory.source, memory.ref)))))
    out.say((cli.short(memory.id), "cyan"), (f" · {' · '.join(facts)}", "dim"))
    if memory.title and not memory.text.lstrip("# ").startswith(f"{memory.title}\n"):
        out.say((memory.title, "bold"))
    if memory.question and memory.kind != "insight":
        out.say(("Asked: ", "dim"), memory.question)
    out.say(memory.reading.strip("\n") or "I don't know.", wrap="```" not in memory.text)
    if memory.current_text is not None and len(memory.text) < _SHORT_CHARS:
        out.say(("As written: ", "dim"), memory.text)
    if episode:
        sure = None if episode.confidence is None else f"confidence {episode.confidence:.2f}"
        about = (
            episode.verdict and f"judged {episode.verdict}",
            sure,
            episode.model,
            *episode.tools,
        )
        out.say((" · ".join(filter(None, about)), "dim"))
    if said:
        out.say()
        subject.statements(cli, said)
    if details.links and out.shows_results and not (said and memory.kind == "entity"):
        out.say()
        _tree(cli, details)
    if details.history:
        out.say()
    for version in reversed(details.history):
        out.say((f"Until {render.day(cli, version.until)} it said:", "dim"))
        is_short = len(version.text) < _SHORT_CHARS
        out.say(version.text if is_short else render.clip(version.text, 400), indent=2)


def _branch_name(link: Link) -> str:
    name = link.edge.type
    return _INWARD.get(name, name) if link.direction == "in" else name.replace("_", " ")


def _tree(cli: Invocation, details: Details) -> None:
    ordered = sorted(
        details.links, key=lambda link: (link.edge.type == "similar", _branch_name(link))
    )
    branches = [(name, list(links)) for name, links in groupby(ordered, _branch_name)]
    for number, (name, links) in enumerate(branches, 1):
        fork, trunk = ("└─ ", "   ") if number == len(branches) else ("├─ ", "│  ")
        cli.out.say((fork, "dim"), name)
        for place, link in enumerate(links[:_PER_BRANCH], 1):
            twig, stem = ("└─ ", "   ") if place == len(links) else ("├─ ", "│  ")
            _leaf(cli, trunk + twig, link)
            _under(cli, trunk + stem, link, details.memory.id)
        if len(links) > _PER_BRANCH:
            cli.out.say((f"{trunk}└─ and {len(links) - _PER_BRANCH:,} more", "dim"))


def _leaf(cli: Invocation, lines: str, link: Link) -> None:
    stale = " (replaced)" * (link.other.status == "superseded")
    words = render.gist(link.other, cli.out.width - len(lines) - len(stale) - 9)
    cli.out.say((lines, "dim"), (cli.short(link.other.id), "cyan"), f"  {words}", (stale, "dim"))


def _under(cli: Invocation, lines: str, link: Link, root: str) -> None:
    where = "in place of" if link.edge.type == "replaces" else "at"
    for remark in filter(
        None, (link.edge.span and f'{where} "{link.edge.span}"', link.edge.reason)
    ):
        cli.out.say((lines + render.clip(remark, cli.out.width - len(lines)), "dim"))
    if link.other.kind == "entity":
        sharing = cli.brain().views.links(link.other.id, _THROUGH_AN_ENTITY + 1)
        others = [far for far in sharing if far.other.id != root][:_THROUGH_AN_ENTITY]
        for place, far in enumerate(others, 1):
            _leaf(cli, lines + ("└─ " if place == len(others) else "├─ "), far)
