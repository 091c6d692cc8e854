"""Fetches a model and loads it through sentence-transformers, which is slow to import."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from brain_cli.encoders.manifest import Role

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "1"
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
os.environ["TRANSFORMERS_VERBOSITY"] = "error"

_SMALL_FILES = ("*.json", "*.txt", "*.model")
_WEIGHTS = ("*.safetensors", "*pytorch_model.bin")
_OTHER_RUNTIMES = ("onnx/*", "openvino/*")


def weight_files(folder: Path) -> list[Path]:
    return next((found for name in _WEIGHTS if (found := sorted(folder.rglob(name)))), [])


def fetch(name: str) -> Path:
    """The model's folder. The network is used only if the hub's own cache lacks it."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, local_files_only=True))
        if weight_files(folder) and (folder / "config.json").exists():
            return folder
    except OSError:
        pass
    # Small files come first, so that having the weights means having everything.
    for patterns in (_SMALL_FILES, *([weights] for weights in _WEIGHTS)):
        folder = Path(
            snapshot_download(
                name, allow_patterns=list(patterns), ignore_patterns=list(_OTHER_RUNTIMES)
            )
        )
        if weight_files(folder):
            break
    return folder


def load(role: Role, folder: Path) -> Any:
    from sentence_transformers import CrossEncoder, SentenceTransformer

    model_class = SentenceTransformer if role == "embedder" else CrossEncoder
    model = model_class(
        str(folder),
        device="cpu",
        local_files_only=True,
        model_kwargs={"attn_implementation": "eager"},
    )
    # Half-precision weights do not export, and are slow on a CPU.
    return model.float().eval()
