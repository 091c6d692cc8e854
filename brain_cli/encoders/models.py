"""The local models that the settings name."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from brain_cli.encoders.protocols import Embedder, Encoders, Reader, Reranker
from brain_cli.errors import EncoderError, NotReadyError


@dataclass(frozen=True, slots=True)
class Models:
    encoders: Encoders
    embedding_model: str
    reranker_model: str

    def embedder(self, name: str | None = None) -> Embedder:
        return self.encoders.embedder(name or self.embedding_model)

    def reranker(self) -> Reranker | None:
        off = self.reranker_model.lower() == "none"
        return None if off else self.encoders.reranker(self.reranker_model)

    def reranker_or_warn(self, warn: Callable[[str], None]) -> Reranker | None:
        try:
            return self.reranker()
        except NotReadyError:
            return None
        except EncoderError as error:
            warn(f"{error}. Ranking without it.")
            return None

    def reader_or_warn(self, warn: Callable[[str], None]) -> Reader | None:
        try:
            return self.encoders.reader()
        except EncoderError as error:
            warn(f"{error}. Matching words instead, which reads your notes less well.")
            return None
