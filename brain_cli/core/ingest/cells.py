"""Groups a space's vectors into cells, so that linking many notes does not compare all pairs."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from brain_cli.geometry import unit

if TYPE_CHECKING:
    from brain_cli.store.vectors import Vector, Vectors

_PROBED = 8
_ROUNDS = 4
_SAMPLES_IN_A_CELL = 20
_BLOCK = 8_192


class Cells:
    """An inverted file over spherical k-means. It lives in memory for one import."""

    def __init__(self, vectors: Vectors, space: int) -> None:
        ids, self._stored = vectors.matrix(space)
        self._ids = np.array(ids)
        count = int(2 * len(ids) ** 0.5)
        step = max(len(ids) // (count * _SAMPLES_IN_A_CELL), 1)
        sample = unit(self._stored[::step])
        self._mean = sample.mean(axis=0)
        self._centres = _k_means(unit(sample - self._mean), count)
        homes, lengths = [], []
        for start in range(0, len(ids), _BLOCK):
            block = self._stored[start : start + _BLOCK].astype(np.float32)
            lengths.append(np.linalg.norm(block, axis=1))
            homes.append(((unit(block) - self._mean) @ self._centres.T).argmax(axis=1))
        self._lengths, home = np.concatenate(lengths), np.concatenate(homes)
        self._members = [np.flatnonzero(home == cell) for cell in range(len(self._centres))]

    def likely(self, vector: Vector, limit: int) -> list[int]:
        cells = np.argsort(-self._centres @ (vector - self._mean))[:_PROBED]
        rows = np.concatenate([self._members[cell] for cell in cells])
        cosines = self._stored[rows].astype(np.float32) @ vector / self._lengths[rows]
        return [int(id_) for id_ in self._ids[rows[np.argsort(-cosines)[:limit]]]]


def _k_means(sample: Vector, count: int) -> Vector:
    centres = sample[:: max(len(sample) // count, 1)]
    for _ in range(_ROUNDS):
        sums = centres.copy()
        np.add.at(sums, (sample @ centres.T).argmax(axis=1), sample)
        centres = unit(sums)
    return centres
