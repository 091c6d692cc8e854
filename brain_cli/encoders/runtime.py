"""Runs a prepared model, through ONNX Runtime or else sentence-transformers."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from tokenizers import Encoding, Tokenizer

from brain_cli.encoders.manifest import MODEL_FILE, TOKENIZER_FILE, Manifest, Role
from brain_cli.encoders.protocols import Calibration
from brain_cli.geometry import unit

if TYPE_CHECKING:
    from brain_cli.encoders.protocols import Vectors

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"

_MOST_THREADS = 8
_MOST_QUESTION_CHARS = 2_000
_T = TypeVar("_T")
_R = TypeVar("_R")


def in_parallel(work: Callable[[_T], _R], items: Sequence[_T]) -> list[_R]:
    """Each text runs alone on one thread.

    That needs no padding, makes an int8 result independent of its batch, and leaves no
    thread behind, so the warm process can fork.
    """
    threads = min(len(items), os.cpu_count() or 1, _MOST_THREADS)
    if threads <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


@cache
def _tokenizer(definition: bytes, max_tokens: int) -> Tokenizer:
    """The default embedder and reranker have the same one."""
    tokenizer = Tokenizer.from_buffer(definition)
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer


class Network:
    """An exported model with its tokenizer."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # It was optimised when it was prepared.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        with ThreadPoolExecutor(1) as pool:
            # Making a session lets go of the GIL, so the tokenizer loads meanwhile.
            session = pool.submit(
                onnxruntime.InferenceSession,
                str(folder / MODEL_FILE),
                options,
                providers=["CPUExecutionProvider"],
            )
            self.tokenizer = _tokenizer((folder / TOKENIZER_FILE).read_bytes(), max_tokens)
        self._session = session.result()
        self._inputs = {node.name for node in self._session.get_inputs()}

    def outputs(self, encoding: Encoding) -> list[Vectors]:
        columns = {
            "input_ids": encoding.ids,
            "token_type_ids": encoding.type_ids,
            "attention_mask": encoding.attention_mask,
        }
        feed = {name: np.array([columns[name]], dtype=np.int64) for name in self._inputs}
        return [output[0] for output in self._session.run(None, feed)]

    def run(self, encoding: Encoding) -> Vectors:
        return self.outputs(encoding)[0]


class _Embedder:
    """Text past the model's window is embedded window by window, so none falls off."""

    def __init__(self, manifest: Manifest) -> None:
        self.name = manifest.name
        self.fingerprint = manifest.fingerprint
        self._manifest = manifest

    @property
    def calibration(self) -> Calibration:
        return Calibration(**self._manifest.calibration or {})

    def embed_query(self, text: str) -> Vectors:
        text = self._manifest.query_prefix + text[:_MOST_QUESTION_CHARS]
        vector: Vectors = self._embed([text])[0]
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed([self._manifest.passage_prefix + text for text in texts])

    def _embed(self, texts: Sequence[str]) -> Vectors:
        raise NotImplementedError


def _pool_windows(vectors: Sequence[Vectors], lengths: Sequence[int]) -> Vectors:
    return unit(np.average(unit(np.array(vectors)), axis=0, weights=lengths))


class OnnxEmbedder(_Embedder):
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        super().__init__(manifest)
        self._network = Network(folder, manifest.max_tokens)

    def _embed(self, texts: Sequence[str]) -> Vectors:
        return np.array(in_parallel(self._embed_one, texts))

    def _embed_one(self, text: str) -> Vectors:
        first = self._network.tokenizer.encode(text)
        windows = [first, *first.overflowing]
        return _pool_windows([self._vector(w) for w in windows], [len(w) for w in windows])

    def _vector(self, window: Encoding) -> Vectors:
        output, pooling = self._network.run(window), self._manifest.pooling
        if not pooling or output.ndim == 1:
            return output
        return np.asarray(output.mean(axis=0) if pooling == "mean" else output[0])


class TorchEmbedder(_Embedder):
    def __init__(self, model: Any, manifest: Manifest) -> None:
        super().__init__(manifest)
        self._model = model

    def _embed(self, texts: Sequence[str]) -> Vectors:
        return np.array([self._embed_one(text) for text in texts])

    def _embed_one(self, text: str) -> Vectors:
        # Without a tokenizer of its own to ask, assume the worst: a token for each character.
        size = self._manifest.max_tokens - 2
        fits = len(text) <= size or self._count_tokens(text) <= size
        windows = [text] if fits else [text[i : i + size] for i in range(0, len(text), size)]
        vectors = self._model.encode(windows, prompt="", show_progress_bar=False)
        return _pool_windows(vectors, [len(window) + 1 for window in windows])

    def _count_tokens(self, text: str) -> int:
        tokenize = getattr(self._model.tokenizer, "tokenize", list)
        return len(tokenize(text))


class OnnxReranker:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._network = Network(folder, manifest.max_tokens)

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        question = question[:_MOST_QUESTION_CHARS]
        pairs = [self._network.tokenizer.encode(question, text) for text in texts]
        return [float(output.flat[0]) for output in in_parallel(self._network.run, pairs)]

    def count_tokens(self, text: str) -> int:
        return len(self._network.tokenizer.encode(text[:_MOST_QUESTION_CHARS]))


class TorchReranker:
    def __init__(self, model: Any) -> None:
        self._model = model

    def score(self, question: str, texts: Sequence[str]) -> list[float]:
        pairs = [(question[:_MOST_QUESTION_CHARS], text) for text in texts]
        logits = self._model.predict(pairs, activation_fn=lambda x: x, show_progress_bar=False)
        return [float(logit) for logit in logits]

    def count_tokens(self, text: str) -> int:
        return len(self._model.tokenizer.tokenize(text[:_MOST_QUESTION_CHARS]))


def compiled(role: Role, folder: Path, manifest: Manifest) -> OnnxEmbedder | OnnxReranker:
    return (OnnxEmbedder if role == "embedder" else OnnxReranker)(folder, manifest)


def uncompiled(role: Role, model: Any, manifest: Manifest) -> TorchEmbedder | TorchReranker:
    return TorchEmbedder(model, manifest) if role == "embedder" else TorchReranker(model)
