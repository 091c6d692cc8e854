"""Makes text safe to store, and to quote in a message."""

import re
from collections.abc import Iterable

from brain_cli.errors import InputError
from brain_cli.readers.limits import MAX_NOTE_CHARS

_SURROGATE = re.compile("[\ud800-\udfff]")
_QUOTED_CHARS = 60
_COLOUR = re.compile(r"\x1b\[[\d;:]{0,40}[mK]")

FENCE = re.compile(r"```\w*\s*")

TOO_LONG = f"longer than the {MAX_NOTE_CHARS:,} characters that a note can hold; split it"


def clean(text: str) -> str:
    """The text with Unix line ends, and with nothing that UTF-8 or SQLite would refuse."""
    if not text.isascii() and _SURROGATE.search(text):
        # YAML leaves the two halves of an escaped emoji apart; this joins them.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.replace("\0", "")


def without_colours(text: str) -> str:
    """A terminal's colour codes would stick to the words beside them, and hide them from search."""
    return _COLOUR.sub("", text)


def unfenced(text: str) -> str:
    """Data that was copied from a chat along with its code fence. Line numbers stay the same."""
    if not text.startswith("```"):
        return text
    first, _, rest = text.partition("\n")
    return "\n" + rest.rstrip().removesuffix("```") if FENCE.fullmatch(first) else text


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def note_text(text: str) -> str:
    """The text cleaned, or InputError if it cannot be a note."""
    text = clean(text)
    if len(text) > MAX_NOTE_CHARS:
        raise InputError(TOO_LONG)
    if not text or text.isspace():
        raise InputError("the text is empty")
    return text


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """The names tidied and in order, without blanks or repeats."""
    return tuple(dict.fromkeys(filter(None, map(one_line, names))))


def quoted(value: object) -> str:
    """A value as a message shows it: short, and with control characters escaped."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = str(value)
    return repr(text if len(text) <= _QUOTED_CHARS else text[:_QUOTED_CHARS] + "…")
