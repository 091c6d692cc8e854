"""What is known of a prepared model, kept beside it in the cache."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

Role = Literal["embedder", "reranker", "reader"]
Pooling = Literal["mean", "first"]
MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
READER_FOLDER = Path(__file__).with_name("reader_model")
_MANIFEST_FILE = "manifest.json"


@dataclass(frozen=True, slots=True)
class Manifest:
    name: str
    fingerprint: str
    folder: str
    """Where sentence-transformers finds the original."""
    runtime: Literal["onnx-int8", "onnx", "sentence-transformers"]
    max_tokens: int
    query_prefix: str = ""
    passage_prefix: str = ""
    calibration: dict[str, Any] | None = None
    pooling: Pooling | None = None
    """For a network that gives a vector for each token."""

    @staticmethod
    def is_in(folder: Path) -> bool:
        return (folder / _MANIFEST_FILE).exists()

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        return cls(**json.loads((folder / _MANIFEST_FILE).read_bytes()))

    def write(self, folder: Path) -> None:
        (folder / _MANIFEST_FILE).write_text(json.dumps(asdict(self)), encoding="utf-8")
