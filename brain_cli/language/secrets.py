"""Recognises private keys and API tokens by their published shapes."""

from __future__ import annotations

import re

_SHAPES = {
    "a private key": (
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?s:.{0,20000}?-----END [A-Z ]{0,50}-----|[\w\s+/=:,-]*)"
        # A passage from the middle of a key has no header.
        r"|(?m:^[A-Za-z0-9+/]{64,70}$\n?){2,}"
    ),
    "an API token": (
        r"\b(?:sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{40,}"
        r"|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}"
        r"|hf_[A-Za-z0-9]{30,}|npm_\w{36}|pypi-[\w-]{50,}"
        r"|eyJ[\w-]{10,2000}\.eyJ[\w-]{10,}\.[\w-]{10,})"
        r"|(?i:api[_ -]?key|secret(?:_access)?(?:_key)?|token|bearer)(?: is|[\"']? ?[:=])? ?[\"']?"
        r"(?=[\w+/-]{0,64}\d)[\w+/-]{24,}"
    ),
}


def find_secret(text: str) -> str | None:
    """What kind of secret the text seems to hold."""
    return next((kind for kind, shape in _SHAPES.items() if re.search(shape, text)), None)


def mask(text: str) -> str:
    for shape in _SHAPES.values():
        text = re.sub(shape, "[secret]", text)
    return text


def mask_part(part: str, whole: str) -> str:
    """A passage may hold a piece of a secret that has no telltale shape by itself."""
    if (start := whole.find(part)) < 0:
        return mask(part)
    found = (match.span() for shape in _SHAPES.values() for match in re.finditer(shape, whole))
    kept, stop = "", start + len(part)
    for first, last in sorted(found):
        if first < stop and start < last:
            kept, start = f"{kept}{whole[start:first]}[secret]", last
    return kept + whole[start:stop]
