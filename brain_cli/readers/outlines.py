"""Block references, as Roam and Logseq write them."""

import re
from collections.abc import Mapping

from brain_cli.readers.limits import MAX_NOTE_CHARS

Blocks = Mapping[str, tuple[str, str]]
"""By its id, each block's words and the title of its page."""
_ID = r"\(\(([\w-]{6,40})\)\)"
_REFERENCE = re.compile(
    rf"\{{\{{(?:\[\[)?embed(?:-\w+)?(?:\]\])?:? *{_ID} *\}}\}}"
    rf"|\[(?P<label>[^\[\]\n]*)\]\({_ID}\)|{_ID}"
)
_DEEPEST = 3


def written_out(text: str, blocks: Blocks, page: str) -> str:
    """Each reference gives way to its block's words, and to a link if that is on another page."""
    room = MAX_NOTE_CHARS

    def words(match: re.Match[str]) -> str:
        nonlocal room
        if (id_ := match[1] or match[3] or match[4]) not in blocks or room < 0:
            return match["label"] or match[0]
        said, home = blocks[id_]
        room -= len(said)
        return (match["label"] or said) + f" ([[{home}]])" * (home != page)

    for _ in range(_DEEPEST):
        text = _REFERENCE.sub(words, text)
    return text
