"""Reads what a model's own configuration files say of how to run it."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from brain_cli.encoders.manifest import Pooling

MOST_TOKENS = 512
_E5_FAMILY = re.compile(r"(^|[/-])e5-(small|base|large)(?!.*instruct)", re.IGNORECASE)
_QUERY_PROMPTS = ("query", "search_query", "s2p_query", "retrieval.query")
_PASSAGE_PROMPTS = ("document", "passage", "corpus", "search_document", "retrieval.passage")
_POOLINGS: dict[str, Pooling] = {
    "mean": "mean", "mean_tokens": "mean", "cls": "first", "cls_token": "first",
}  # fmt: skip


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def prefixes(name: str, folder: Path) -> tuple[str, str]:
    """What goes before a question, and before a passage."""
    config = _read(folder / "config_sentence_transformers.json")
    prompts = config.get("prompts") or {}
    query, passage = (
        next(filter(None, map(prompts.get, (*keys, config.get("default_prompt_name")))), "")
        for keys in (_QUERY_PROMPTS, _PASSAGE_PROMPTS)
    )
    if not (query or passage) and _E5_FAMILY.search(name):
        # These were trained with prefixes that their own configuration leaves out.
        return "query: ", "passage: "
    return query, passage


def max_tokens(folder: Path) -> int:
    own = _read(folder / "sentence_bert_config.json").get("max_seq_length")
    limits = (
        own or _read(folder / "tokenizer_config.json").get("model_max_length"),
        _read(folder / "config.json").get("max_position_embeddings"),
        MOST_TOKENS,
    )
    return int(min(filter(None, limits)))


def attention(folder: Path) -> tuple[int, int]:
    """The number of heads, and their width together."""
    config = _read(folder / "config.json")
    return config["num_attention_heads"], config["hidden_size"]


def pooling(folder: Path) -> Pooling | None:
    """How token vectors become one. None if the model does more than a plain pooling."""
    modules = {m["type"].rpartition(".")[2]: m["path"] for m in _read(folder / "modules.json")}
    if not modules:
        return "mean"
    if modules.keys() - {"Normalize"} != {"Transformer", "Pooling"} or modules["Transformer"]:
        return None
    config = _read(folder / modules["Pooling"] / "config.json")
    modes = [str(config["pooling_mode"])] if "pooling_mode" in config else [
        key.removeprefix("pooling_mode_") for key in config if "_mode_" in key and config[key]
    ]  # fmt: skip
    lowers_case = _read(folder / "sentence_bert_config.json").get("do_lower_case")
    is_plain = len(modes) == 1 and config.get("include_prompt", True) and not lowers_case
    return _POOLINGS.get(modes[0]) if is_plain else None
