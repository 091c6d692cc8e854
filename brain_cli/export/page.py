"""One self-contained HTML page of the graph, which works offline."""

from __future__ import annotations

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from brain_cli.export.atomic import atomic_file
from brain_cli.export.page_data import page_data
from brain_cli.model import Snapshot

_STYLES = ("theme.css", "page.css")
# The scripts share one scope, and each uses only those before it.
_SCRIPTS = (
    "vendor/force-graph.min.js",
    "data.js",
    "view.js",
    "search.js",
    "theme.js",
    "dom.js",
    "scene.js",
    "paint.js",
    "labels.js",
    "map.js",
    "pointer.js",
    "details.js",
    "sidebar.js",
    "timeline.js",
    "history.js",
    "main.js",
)
# The two style sheets that force-graph adds as it loads, and the empty one that each starts as.
_LIBRARY_STYLE_HASHES = (
    "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='",
    "'sha256-jtRRMYY2VbEXuBKbHvqM1/fPT8vazFrEooXdvwUK4y8='",
    "'sha256-9xjtvxMT1ApHlgn9ohbh2FNfvK5Tqtzy94BjfXBeMSY='",
)


def write_page(snapshot: Snapshot, path: Path) -> None:
    styles = [_asset(name) for name in _STYLES]
    scripts = [_asset(name) for name in _SCRIPTS]
    page = Template(_asset("page.html")).substitute(
        policy=_policy(styles, scripts),
        styles="\n".join(f"<style>{style}</style>" for style in styles),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
        data=_inert_json(page_data(snapshot)),
        licences=html.escape(_asset("vendor/LICENSES.txt")),
    )
    with atomic_file(path) as temporary:
        temporary.write_bytes(page.encode(errors="replace"))


def _asset(name: str) -> str:
    return (files("brain_cli.export") / "assets" / name).read_text(encoding="utf-8")


def _inert_json(data: object) -> str:
    """Without a "<", no text can end the element that holds it."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c")


def _policy(styles: Sequence[str], scripts: Sequence[str]) -> str:
    """Only the page's own code runs, and it can load and send nothing."""
    directives = {
        "default-src": ["'none'"],
        "script-src": [_hash(script) for script in scripts],
        "style-src": [*(_hash(style) for style in styles), *_LIBRARY_STYLE_HASHES],
        "base-uri": ["'none'"],
        "form-action": ["'none'"],
    }
    return "; ".join(" ".join([name, *sources]) for name, sources in directives.items())


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
