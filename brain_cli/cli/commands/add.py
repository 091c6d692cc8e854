from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from brain_cli.cli import completion, render
from brain_cli.cli.invocation import Invocation
from brain_cli.cli.options import (
    argument,
    choice_option,
    id_option,
    moment,
    option,
    tag_option,
    tags_of,
)
from brain_cli.errors import InputError, StoreError, UsageError
from brain_cli.model import ADDABLE_KINDS, AddOptions, Kind, Record
from brain_cli.readers import FORMATS, format_of

if TYPE_CHECKING:
    from brain_cli.results import AddReport

_PATH_LIKE = re.compile(r"(?:~|\.{1,2})?/\S.*|[\w.@+-]+(?:/[\w.@+-]+)*/|[A-Za-z]:\\.*")
_MOST_SKIPS_LISTED = 20
_LONGEST_ECHO = 20_000


def add(
    cli: Invocation,
    words: Annotated[
        list[str] | None, argument("[TEXT... | PATH... | -]", "What to remember.")
    ] = None,
    tag: Annotated[list[str] | None, tag_option("Tag it. Repeat for several.")] = None,
    title: Annotated[str | None, option("--title", help="Its title.", metavar="TEXT")] = None,
    at: Annotated[str | None, option("--at", help="When it was said.", metavar="DATE")] = None,
    kind: Annotated[str | None, choice_option("--kind", ADDABLE_KINDS, "What it is")] = None,
    replaces: Annotated[str | None, id_option("--replaces", "The note that it supersedes.")] = None,
    source: Annotated[
        str | None, option("--source", help="Name the source.", metavar="NAME")
    ] = None,
    scope: Annotated[
        str | None,
        option(
            "--scope",
            help="Keep it in this scope.",
            metavar="NAME",
            autocompletion=completion.scopes,
        ),
    ] = None,
    format_: Annotated[str | None, choice_option("--format", FORMATS, "Read it as")] = None,
    text: Annotated[bool, option("--text", help="The arguments are text, not paths.")] = False,
    wait: Annotated[bool, option("--wait", help="Have the language model link it now.")] = False,
    defer: Annotated[
        bool, option("--defer", help="Save it, and leave embedding to sleep.")
    ] = False,
    restore: Annotated[
        bool, option("--restore", help="Also read in what was forgotten before.")
    ] = False,
) -> None:
    """Remember text, files, folders or standard input.

    Adding a folder again syncs it. With nothing given, a terminal opens $EDITOR.

    \b
    brain add "The spare key is behind the garage door #house"
    git log -1 --format=%B | brain add --tag apollo
    brain add ~/notes
    brain add --kind preference "Keep answers short"
    """
    if wait and defer:
        raise UsageError("--wait and --defer ask for opposite things. Give one.")
    options = AddOptions(
        tags_of(tag), title, moment("--at", at), cast("Kind | None", kind), scope, source,
        format_, replaces, restore, defer, wait,
    )  # fmt: skip
    cli.keeps_warm, cli.waits_for_models = not defer, wait
    report = _take(cli, words or [], options, force_text=text)
    if cli.settings.model and not (wait or defer) and len(report.changed_ids()) == 1:
        _understand_afterwards(cli, report.changed_ids()[0])
    _show(cli, report)


def _take(cli: Invocation, words: list[str], options: AddOptions, *, force_text: bool) -> AddReport:
    import io

    paths = [] if force_text or words == ["-"] else _as_paths(cli, words)
    if not words and cli.session.stdin.isatty():
        cli.session.need_own_process()
    brain = cli.brain(create=True)
    if paths:
        return brain.take(paths, options)
    if words and (force_text or words != ["-"]):
        text = " ".join(words)
        is_plain = options.format in (None, "text")
        return brain.take(Record(text) if is_plain else io.BytesIO(text.encode()), options)
    if not words and cli.session.stdin.isatty():
        from brain_cli.cli.editor import drafting

        with drafting(cli) as written:
            return brain.take(Record(written), options)
    try:
        report = brain.take(cli.stdin(), options)
    except StoreError as error:
        for unsaved in getattr(error, "__notes__", ()):
            cli.out.tell(f"This was not saved:\n{unsaved[:_LONGEST_ECHO]}")
        raise
    taken = (report.added, report.updated, report.unchanged, report.skipped, report.left_out)
    if not (any(taken) or report.was_an_export):
        raise InputError("Standard input was empty, so there is nothing to remember.")
    return report


def _as_paths(cli: Invocation, words: list[str]) -> list[Path]:
    """Empty if the words are text."""
    missing = [word for word in words if not (word and _exists(cli.session.cwd / word))]
    if missing and all(map(_looks_like_path, words)):
        raise UsageError(f"{missing[0]} does not exist. To remember it as text, add --text.")
    return [] if missing else [cli.session.cwd / word for word in words]


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except (OSError, ValueError):
        return False


def _looks_like_path(word: str) -> bool:
    if "://" in word or "\n" in word or not word:
        return False
    if " " in word:
        return bool(_PATH_LIKE.fullmatch(word) and format_of(Path(word)))
    return bool(_PATH_LIKE.fullmatch(word) or format_of(Path(word)))


def _understand_afterwards(cli: Invocation, id_: str) -> None:
    settings, around = cli.settings, cli.in_background()

    def link() -> None:
        from brain_cli.brain import Brain

        with Brain.within(settings, around, create=False) as brain:
            brain.upkeep.understand_in_background(id_)

    cli.session.afterwards.append(link)


def _show(cli: Invocation, report: AddReport) -> None:
    from brain_cli.results import FORGOTTEN

    out = cli.out
    cli.status = 1 if report.failures() else 0
    for skip in report.failures()[:_MOST_SKIPS_LISTED]:
        out.tell(("skipped ", "yellow"), f"{skip.source}: {skip.reason}")
    if (unlisted := len(report.failures()) - _MOST_SKIPS_LISTED) > 0:
        out.tell(f"… and {unlisted:,} more; --json lists them all.")
    forgotten = [skip.source for skip in report.skipped if skip.reason == FORGOTTEN]
    if 0 < len(forgotten) <= _MOST_SKIPS_LISTED:
        out.hint(f"Taken for notes that you forgot: {', '.join(forgotten)}")
    out.document(report.document())
    outcomes = {
        "added": report.added, "updated": report.updated, "unchanged": report.unchanged,
        "archived": report.archived,
    }  # fmt: skip
    entries = [(outcome, entry) for outcome, found in outcomes.items() for entry in found]
    if len(entries) == 1 and not report.skipped:
        outcome, entry = entries[0]
        verb = "Already known as" if outcome == "unchanged" else outcome.capitalize()
        replaced = ", ".join(map(cli.short, cli.brain().views.superseded_by(entry.id)))
        out.say(
            f"{verb} ", (cli.short(entry.id), "cyan"), f", replacing {replaced}" * bool(replaced)
        )
    elif entries or len(report.skipped) > len(report.failures()):
        counts = {name: len(found) for name, found in outcomes.items()}
        counts["skipped"] = len(report.failures())
        counts["left out as forgotten (see --restore)"] = len(report.skipped) - counts["skipped"]
        out.say(", ".join(f"{number:,} {name}" for name, number in counts.items() if number))
    if report.left_out:
        kinds = [f"{what} ({number:,})" for what, number in report.left_out.items()]
        more = ", …" * (len(kinds) > _MOST_SKIPS_LISTED)
        out.say(f"Left out: {', '.join(kinds[:_MOST_SKIPS_LISTED])}{more}")
    _show_links(cli, report)


def _show_links(cli: Invocation, report: AddReport) -> None:
    brain, out = cli.brain(), cli.out
    others = brain.views.memories(edge.dst for edge in report.links)
    for edge in (edge for edge in report.links if edge.dst in others):
        verb = "may conflict with" if edge.type == "contradicts" else edge.type.replace("_", " ")
        words = render.gist(others[edge.dst], out.width - len(verb) - 14)
        out.say(f"{verb} ", (cli.short(edge.dst), "cyan"), f' "{words}"', indent=2)
        if edge.reason:
            out.say((edge.reason, "dim"), indent=4)
    if cli.settings.model and brain.upkeep.usage.calls:
        out.hint(render.usage(brain.upkeep.usage))
