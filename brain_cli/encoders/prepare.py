"""Prepares a model for daily use. It runs as its own process, which takes torch with it.

    python -m brain_cli.encoders.prepare ROLE NAME FOLDER

Each step is named on standard output; the last line of standard error is why it failed.
"""

from __future__ import annotations

import hashlib
import re
import sys
import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from brain_cli.encoders import original, probes, runtime, to_onnx
from brain_cli.encoders.manifest import MODEL_FILE, TOKENIZER_FILE, Manifest, Role
from brain_cli.encoders.protocols import Calibration, Embedder

if TYPE_CHECKING:
    from collections.abc import Callable

_MOST_TOKENS = 512
_LEAST_COSINE = 0.97
_LEAST_CORRELATION = 0.99
_E5_FAMILY = re.compile(r"(^|[/-])e5-(small|base|large)(?!.*instruct)", re.IGNORECASE)


def prepare(role: Role, name: str, target: Path, report: Callable[[str], None]) -> None:
    report("downloading")
    folder = original.fetch(name)
    report("loading")
    model = original.load(role, folder)
    manifest = _describe(name, folder, model)
    report("compiling")
    try:
        manifest = _compile(role, model, manifest, target)
    except Exception:  # noqa: BLE001 (exporters raise anything; the original still works)
        (target / MODEL_FILE).unlink(missing_ok=True)
    if role == "embedder":
        calibration = _calibrate(runtime.TorchEmbedder(model, manifest))
        manifest = replace(manifest, calibration=asdict(calibration))
    manifest.write(target)


def _describe(name: str, folder: Path, model: Any) -> Manifest:
    prompts = model.prompts
    query, passage = prompts.get("query"), prompts.get("document") or prompts.get("passage")
    if not query and _E5_FAMILY.search(name):
        # These were trained with prefixes that their own configuration leaves out.
        query, passage = "query: ", "passage: "
    fingerprint = hashlib.sha256(f"{query or ''}\0{passage or ''}".encode())
    for path in original.weight_files(folder):
        with path.open("rb") as weights:
            fingerprint.update(hashlib.file_digest(weights, "sha256").digest())
    return Manifest(
        name=name,
        fingerprint=fingerprint.hexdigest()[:16],
        folder=str(folder),
        runtime="sentence-transformers",
        max_tokens=min(model.max_seq_length or _MOST_TOKENS, _MOST_TOKENS),
        query_prefix=query or "",
        passage_prefix=passage or "",
    )


def _compile(role: Role, model: Any, manifest: Manifest, target: Path) -> Manifest:
    """Keep the quickest form that agrees with the original."""
    model.tokenizer.backend_tokenizer.save(str(target / TOKENIZER_FILE))
    agrees = _embedders_agree if role == "embedder" else _rerankers_agree
    with tempfile.TemporaryDirectory(dir=target) as scratch:
        exact, small = Path(scratch, "float.onnx"), Path(scratch, "int8.onnx")
        to_onnx.export(role, model, exact)
        to_onnx.quantise(exact, small)
        for candidate, source in (
            (replace(manifest, runtime="onnx-int8"), small),
            (replace(manifest, runtime="onnx"), exact),
        ):
            to_onnx.optimise(source, target / MODEL_FILE)
            if agrees(model, candidate, target):
                return candidate
    raise ValueError("the export disagrees with the original")


def _embedders_agree(model: Any, manifest: Manifest, target: Path) -> bool:
    texts = [*probes.ANSWERS, *probes.AWKWARD]
    expected = runtime.TorchEmbedder(model, manifest).embed_passages(texts)
    actual = runtime.OnnxEmbedder(target, manifest).embed_passages(texts)
    return bool((expected * actual).sum(axis=1).min() >= _LEAST_COSINE)


def _rerankers_agree(model: Any, manifest: Manifest, target: Path) -> bool:
    expected, actual = (
        [
            logit
            for question, answer in probes.PAIRS
            for logit in reranker.score(question, [answer, *probes.AWKWARD])
        ]
        for reranker in (runtime.TorchReranker(model), runtime.OnnxReranker(target, manifest))
    )
    return bool(np.corrcoef(expected, actual)[0, 1] >= _LEAST_CORRELATION)


def _calibrate(embedder: Embedder) -> Calibration:
    questions = np.array([embedder.embed_query(text) for text in probes.QUESTIONS])
    answers = embedder.embed_passages(probes.ANSWERS)
    same = np.eye(len(answers), dtype=bool)
    across = questions @ answers.T
    unrelated = float(across[~same].mean())
    return Calibration(
        unrelated_query=unrelated,
        related_query=max(float(across[same].mean()), unrelated + 1e-3),
        unrelated_passages=min(float((answers @ answers.T)[~same].mean()), 1 - 1e-3),
        query_centre=questions.mean(axis=0).tolist(),
    )


def main() -> None:
    role, name, target = sys.argv[1:]
    try:
        prepare(
            "embedder" if role == "embedder" else "reranker",
            name,
            Path(target),
            lambda step: print(step, flush=True),
        )
    except Exception as error:  # noqa: BLE001 (the parent reports it, whatever it is)
        summary = " ".join(str(error).split())[:160]
        sys.exit(f"{type(error).__name__}: {summary}")


if __name__ == "__main__":
    main()
