"""Arithmetic on vectors that the encoders, the store and the core share."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


def unit(vectors: ArrayLike) -> NDArray[np.float32]:
    """A vector, or each row of a matrix, scaled to length one. Zeros stay zeros."""
    import numpy as np

    floats = np.asarray(vectors, dtype=np.float32)
    lengths = np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), 1e-12)
    return np.asarray(floats / lengths, dtype=np.float32)
