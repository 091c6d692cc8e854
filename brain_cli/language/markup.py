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


def as_text(text: str) -> str:
    return _MARKUP.sub(_shown, text)


def _shown(match: re.Match[str]) -> str:
    if (address := match["address"] or "").startswith("http"):
        return f"{match['label']} ({address})"
    return match["code"] or match["wikilink"] or match["label"] or as_text(match["strong"] or "")
