"""Columns in float32, the precision in which trees compare values."""

import numpy as np

from boostbound.boosting.jit import helper, kernel
from boostbound.model.vote import Array

_SAME_VALUE = np.float32(1e-7)  # scikit-learn does not split between closer values


def float32_columns(X: Array, features: Array, out: Array | None = None, start: int = 0) -> Array:
    """Some columns of X as rows. With `out`, they are written there from place `start` on."""
    columns = np.empty((len(features), len(X)), np.float32) if out is None else out
    if X.dtype not in (np.float32, np.float64):
        X = X.astype(np.float32)
    X = X.view()
    X.flags.writeable = False  # Numba would compile read-only and writeable arrays apart
    if not _transpose(X, features, columns, start):
        raise ValueError(
            "Input X contains NaN, infinity or a value too large for float32, in which trees "
            "compare values."
        )
    return columns


@kernel
def _transpose(X: Array, features: Array, columns: Array, offset: int) -> bool:
    finite = True
    for start in range(0, len(X), 64):  # 64 rows stay in the cache for all the features
        for place in range(len(features)):
            source = X[start : start + 64, features[place]]
            target = columns[place, offset + start :]
            for row in range(len(source)):
                target[row] = source[row]
                finite &= abs(target[row]) < np.inf
    return finite


@helper
def key_of(bits: np.uint32) -> np.uint32:
    """An integer that sorts as the float32 with these bits does."""
    return np.uint32(bits ^ (0xFFFFFFFF if bits >> 31 else 0x80000000))


@helper
def value_of(key: np.uint32) -> np.float32:
    return np.uint32(key ^ (0x80000000 if key >> 31 else 0xFFFFFFFF)).view(np.float32)


@helper
def are_apart(lower_key: np.uint32, upper_key: np.uint32) -> bool:
    """Whether a threshold may lie between two values."""
    return bool(value_of(upper_key) > value_of(lower_key) + _SAME_VALUE)
