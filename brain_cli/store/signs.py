"""An index of one bit a dimension, which proposes the passages nearest to a vector.

A model's vectors share a large common part, the centre. For each passage the index keeps its length
along the centre, the signs of what is left, and a scale for those signs. Together they estimate a
cosine, as in RaBitQ (Gao and Long, 2024). A row holds a block of passages, so that a million are
scanned by numpy in a few hundred steps.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brain_cli.model import batches
from brain_cli.store.connection import Connection

Vector = NDArray[np.float32]
_BLOCK = 2_048
_BLOCKS_AT_ONCE = 16
# Signs alone need a list about this much longer to hold the same passages.
_SHORTLISTED_FOR_EACH = 6
# A question's smallest dimensions add more noise than signal once they are cut to a sign.
_SHARE_IGNORED = 0.4
_SELECT = "SELECT block, offsets, factors, bits FROM signs WHERE space = ?"


class _Block(NamedTuple):
    """Each array has a column for each passage."""

    passages: NDArray[np.int64]
    factors: Vector
    """The length along the centre, and the scale."""
    bits: NDArray[np.uint64]

    @classmethod
    def of(cls, number: int, offsets: bytes, factors: bytes, bits: bytes) -> _Block:
        passages = np.frombuffer(offsets, "<u2") + np.int64(number * _BLOCK)
        return cls(
            passages,
            np.frombuffer(factors, "<f4").reshape(-1, len(passages)),
            np.frombuffer(bits, "<u8").reshape(-1, len(passages)),
        )

    def part(self, columns: NDArray[np.intp]) -> _Block:
        factors, bits = self.factors.take(columns, axis=1), self.bits.take(columns, axis=1)
        return _Block(self.passages[columns], factors, bits)


def _joined(blocks: Iterable[_Block]) -> _Block:
    return _Block(*map(np.hstack, zip(*blocks, strict=True)))


def _best(values: Vector, limit: int) -> NDArray[np.intp]:
    return np.argpartition(values, -min(limit, len(values)))[-limit:]


def _packed(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Each row of flags as a column of 64-bit words."""
    return np.packbits(np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64))), axis=1).view("<u8").T


class SignIndex:
    def __init__(self, db: Connection, space: int, centre: bytes) -> None:
        self._db = db
        self._space = space
        self._centre = np.frombuffer(centre, np.float32)

    def put(self, vectors: Mapping[int, Vector]) -> None:
        for number, group in groupby(sorted(vectors), lambda passage: passage // _BLOCK):
            passages = list(group)
            along, rest = self._split(np.array([vectors[passage] for passage in passages]))
            scale = (rest**2).sum(axis=1) / np.maximum(np.abs(rest).sum(axis=1), 1e-9)
            new = _Block(np.array(passages), np.array([along, scale]), _packed(rest > 0))
            if old := self._read(number):
                new = _joined([old, new])
            self._write(number, new)

    def drop(self, passages: Iterable[int]) -> None:
        for number, group in groupby(sorted(passages), lambda passage: passage // _BLOCK):
            if block := self._read(number):
                kept = np.flatnonzero(~np.isin(block.passages, list(group)))
                self._write(number, block.part(kept))

    def passages(self) -> list[int]:
        return [passage for block in self._blocks() for passage in block.passages.tolist()]

    def nearest(self, vector: Vector, limit: int) -> list[int]:
        """In no order. The vector's own signs make a shortlist, and its values choose from that."""
        (along,), rest = self._split(vector[None])
        if not (found := self._shortlist(along, rest, limit * _SHORTLISTED_FOR_EACH)):
            return []
        ones = np.unpackbits(np.ascontiguousarray(found.bits.T).view(np.uint8), axis=1)
        agreement = 2 * np.einsum("ij,j", ones[:, : len(vector)], rest[0]) - rest.sum()
        cosines = along * found.factors[0] + found.factors[1] * agreement
        return [int(passage) for passage in found.passages[_best(cosines, limit)]]

    def _shortlist(self, along: np.float32, rest: Vector, limit: int) -> _Block | None:
        counted = np.abs(rest) >= np.sort(np.abs(rest[0]))[int(rest.size * _SHARE_IGNORED)]
        signs, mask, count = _packed(rest > 0), _packed(counted), int(counted.sum())
        scale = (rest**2).sum() / max(np.abs(rest[counted]).sum(), np.float32(1e-9))
        # By the number of signs that differ.
        agreement = scale * np.arange(count, -count - 1, -2, dtype=np.float32)

        def cosines(block: _Block) -> Vector:
            unlike = block.bits ^ signs
            unlike &= mask
            found: Vector = agreement.take(np.add.reduce(np.bitwise_count(unlike), dtype=np.uint16))
            found *= block.factors[1]
            found += along * block.factors[0]
            return found

        best: list[_Block] = []
        floor = -np.inf
        for blocks in batches(self._blocks(), _BLOCKS_AT_ONCE):
            found = _joined([*best, *(b.part((cosines(b) > floor).nonzero()[0]) for b in blocks)])
            kept = _best(estimates := cosines(found), limit)
            best, floor = [found.part(kept)], estimates[kept].min() if len(kept) == limit else floor
        return best[0] if best else None

    def _blocks(self) -> Iterator[_Block]:
        return (_Block.of(*row) for row in self._db.stream(_SELECT, [self._space]))

    def _split(self, vectors: Vector) -> tuple[Vector, Vector]:
        along = vectors @ self._centre
        return along, vectors - np.outer(along, self._centre)

    def _read(self, number: int) -> _Block | None:
        rows = self._db.rows(f"{_SELECT} AND block = ?", [self._space, number])
        return _Block.of(*rows[0]) if rows else None

    def _write(self, number: int, block: _Block) -> None:
        self._db.execute("DELETE FROM signs WHERE space = ? AND block = ?", [self._space, number])
        if len(block.passages):
            arrays = (
                (block.passages % _BLOCK).astype("<u2"),
                block.factors.astype("<f4"),
                block.bits,
            )
            self._db.execute(
                "INSERT INTO signs VALUES (?, ?, ?, ?, ?)",
                [self._space, number, *(array.tobytes() for array in arrays)],
            )
