"""Prepares a model for daily use. It runs as its own process, which takes torch with it.

    python -m brain_cli.encoders.prepare ROLE NAME FOLDER

A download and a finished export are kept, so a run that was interrupted goes on from them.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from brain_cli.encoders import configuration, original, probes, runtime, to_onnx
from brain_cli.encoders.download import ModelFiles
from brain_cli.encoders.loading import load
from brain_cli.encoders.manifest import MODEL_FILE, TOKENIZER_FILE, Manifest, Role
from brain_cli.encoders.preparation import Preparation
from brain_cli.encoders.protocols import Calibration, Embedder
from brain_cli.errors import EncoderError
from brain_cli.model import Progress

_LEAST_COSINE = 0.97
_LEAST_CORRELATION = 0.99
_STEPS = 4
_STARTS, _MOST_STARTS = "starts", 3


def prepare(role: Role, name: str, scratch: Path, progress: Progress) -> Path:
    """Returns a folder in `scratch` with the quickest form that agrees with the original."""
    exact, quick = scratch / "float", scratch / "quick"

    def at_step(number: int) -> None:
        progress("compiling", number, _STEPS)

    for folder in (quick,) if Manifest.is_in(exact) else (exact, quick):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    if not Manifest.is_in(exact):
        files = ModelFiles(name, progress)
        (
            _published(role, name, files, exact) or _exported(role, name, files, exact, at_step)
        ).write(exact)
    manifest, reference = Manifest.read(exact), load(role, exact)
    if role == "embedder":
        manifest = replace(manifest, calibration=asdict(_calibrate(reference)))
    at_step(3)
    if manifest.runtime == "onnx":
        manifest = _quickened(role, manifest, reference, exact, quick)
    manifest.write(quick)
    return quick


def _published(role: Role, name: str, files: ModelFiles, target: Path) -> Manifest | None:
    """From the makers' own ONNX file, which needs no torch."""
    pooling = configuration.pooling(files.folder) if role == "embedder" else None
    is_plain = (pooling or role == "reranker") and (files.folder / TOKENIZER_FILE).exists()
    if not (is_plain and (onnx := files.onnx())):
        return None
    shutil.copyfile(onnx, target / MODEL_FILE)
    shutil.copyfile(files.folder / TOKENIZER_FILE, target / TOKENIZER_FILE)
    manifest = replace(_describe(name, files), pooling=pooling)
    # A file that wants other inputs, or a newer runtime, raises anything.
    with suppress(Exception):
        _outputs(role, runtime.compiled(role, target, manifest))
        return manifest
    return None


def _exported(
    role: Role, name: str, files: ModelFiles, target: Path, at_step: Callable[[int], None]
) -> Manifest:
    files.fetch_weights()
    at_step(0)
    model, manifest = original.load(role, files.folder), _describe(name, files)
    at_step(1)
    # Exporters raise anything, and the original still works.
    with suppress(Exception):
        model.tokenizer.backend_tokenizer.save(str(target / TOKENIZER_FILE))
        to_onnx.export(role, model, target / MODEL_FILE)
        at_step(2)
        exported = runtime.compiled(role, target, manifest)
        if _agree(role, runtime.uncompiled(role, model, manifest), exported):
            return manifest
    return replace(manifest, runtime="sentence-transformers")


def _describe(name: str, files: ModelFiles) -> Manifest:
    query, passage = configuration.prefixes(name, files.folder)
    fingerprint = hashlib.sha256(b"".join([f"{query}\0{passage}".encode(), *files.digests()]))
    return Manifest(
        name=name,
        fingerprint=fingerprint.hexdigest()[:16],
        folder=str(files.folder),
        runtime="onnx",
        max_tokens=configuration.max_tokens(files.folder),
        query_prefix=query,
        passage_prefix=passage,
    )


def _quickened(
    role: Role, manifest: Manifest, reference: Any, exact: Path, target: Path
) -> Manifest:
    """As int8, fused or else plain, if that agrees with the float model."""
    shutil.copyfile(exact / TOKENIZER_FILE, target / TOKENIZER_FILE)
    fused, small = exact / "fused.onnx", exact / "int8.onnx"
    with suppress(Exception):
        to_onnx.fuse(exact / MODEL_FILE, fused, *configuration.attention(Path(manifest.folder)))
    for source in (fused, exact / MODEL_FILE):
        with suppress(Exception):
            to_onnx.quantise(source, small)
            to_onnx.optimise(small, target / MODEL_FILE)
            if _agree(role, reference, runtime.compiled(role, target, manifest)):
                return replace(manifest, runtime="onnx-int8")
    to_onnx.optimise(exact / MODEL_FILE, target / MODEL_FILE)
    return manifest


def _outputs(role: Role, model: Any) -> Any:
    if role == "embedder":
        return model.embed_passages([*probes.ANSWERS, *probes.AWKWARD])
    return np.ravel([model.score(asked, [said, *probes.AWKWARD]) for asked, said in probes.PAIRS])


def _agree(role: Role, one: Any, other: Any) -> bool:
    expected, actual = _outputs(role, one), _outputs(role, other)
    if role == "embedder":
        return bool((expected * actual).sum(axis=1).min() >= _LEAST_COSINE)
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


def _count_this_start(job: Preparation) -> None:
    """A process that is killed records no failure, and would be started again for ever."""
    with (job.scratch / _STARTS).open("ab") as starts:
        if starts.tell() >= _MOST_STARTS:
            raise EncoderError("it was killed again and again, perhaps for lack of memory")
        starts.write(b".")


def main() -> None:
    role, name, place = sys.argv[1:]
    job = Preparation(
        "embedder" if role == "embedder" else "reranker", name, Path(place), os.environ
    )
    with FileLock(job.lock):
        # Another process may have ended either way while this one waited for the lock.
        if job.place.is_dir() or job.failure:
            return
        try:
            job.scratch.mkdir(exist_ok=True)
            _count_this_start(job)
            prepare(job.role, name, job.scratch, job.report).rename(job.place)
        except KeyboardInterrupt:
            (job.scratch / _STARTS).unlink(missing_ok=True)
            raise
        except Exception as error:  # noqa: BLE001 (the command reports it, whatever it is)
            kind = "" if isinstance(error, EncoderError) else f"{type(error).__name__}: "
            job.fail(kind + textwrap.shorten(str(error), 200, placeholder=" …"))
        shutil.rmtree(job.scratch, ignore_errors=True)


if __name__ == "__main__":
    main()
