"""Loads a model through sentence-transformers, which is slow to import."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from brain_cli.encoders.manifest import Role

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
os.environ["TRANSFORMERS_VERBOSITY"] = "error"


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
