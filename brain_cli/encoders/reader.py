"""Runs the reader, which ships in the package. `python -m training.train` makes it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Encoding

from brain_cli.encoders.protocols import Mark
from brain_cli.encoders.runtime import Network, in_parallel
from brain_cli.model import Range

MOST_TOKENS = 176
_LONGEST_VALUE_TOKENS = 30
_KNOWN_SHARE = 0.5


class OnnxReader:
    def __init__(self, folder: Path) -> None:
        self._network = Network(folder, MOST_TOKENS)

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Mark]:
        return in_parallel(self._mark, [self._network.tokenizer.encode(*pair) for pair in pairs])

    def understands(self, text: str) -> bool:
        """Most longer words of English are whole in its vocabulary, and few of other languages."""
        words = re.findall(r"\b[^\W\d_]{4,}\b", text.lower())
        known = sum(self._network.tokenizer.token_to_id(word) is not None for word in words)
        return known >= _KNOWN_SHARE * len(words)

    def _mark(self, encoding: Encoding) -> Mark:
        classes, spans = self._network.outputs(encoding)
        answers, leads_on, wants_list, wants_first = classes.tolist()
        own = [number for number, part in enumerate(encoding.sequence_ids) if part == 1]
        if not own:
            return Mark(answers, leads_on, wants_list, wants_first, Range(0, 0), 0.0)
        starts, ends = spans[own].T
        lengths = np.arange(len(own))[None, :] - np.arange(len(own))[:, None]
        allowed = (lengths >= 0) & (lengths < _LONGEST_VALUE_TOKENS)
        best = int(np.where(allowed, starts[:, None] + ends[None, :], -np.inf).argmax())
        first, last = divmod(best, len(own))
        offsets = encoding.offsets
        value = Range(offsets[own[first]][0], offsets[own[last]][1])
        sureness = float(1 / np.exp(starts - starts[first]).sum())
        return Mark(answers, leads_on, wants_list, wants_first, value, sureness)
