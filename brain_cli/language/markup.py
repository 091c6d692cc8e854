"""Shows Markdown as a reader sees it. Code is left as it is."""

from __future__ import annotations

import re

_MARKUP = re.compile(
    r"(?P<code>```.*?(?:```|\Z)|`[^`\n]+`)"
    r"|!?\[\[(?:[^\]|\n]*\|)?(?P<wikilink>[^\]\n]+)\]\]"
    r"|!?\[(?P<label>[^\]\n]+)\]\((?P<address>[^)\s]*)\)"
    r"|(?<![\w*])(?:\*\*|==)(?P<strong>\w[^*\n]*?)(?<=\S)(?:\*\*|==)(?![\w*])"
    r"|^#{1,6} +",
    re.S | re.M,
)
_ADDRESS = re.compile(r"(?<=\])\([^)\s]*\)|(?<=\[\[)[^\]|\n]*\||(?<=\[\[)[^\]|\n]*/|https?://")
# An apostrophe, a figure's separator and the signs of C++ and C# are part of a word.
_SIGNS = re.compile(
    r"(?P<kept>(?<=[^\W_])'(?=[a-z])|(?<=\d)[.,:](?=\d)|(?<=\b[CF])[+#]+)|[!-/:-@\[-`{-~]"
)


def only_words(text: str) -> str:
    """Without markup, punctuation and the addresses of links."""
    return " ".join(_SIGNS.sub(lambda sign: sign["kept"] or " ", _ADDRESS.sub("", text)).split())


def as_text(text: str) -> str:
    return _MARKUP.sub(_shown, text)


def _shown(match: re.Match[str]) -> str:
    if (address := match["address"] or "").startswith("http"):
        return f"{match['label']} ({address})"
    return match["code"] or match["wikilink"] or match["label"] or as_text(match["strong"] or "")
