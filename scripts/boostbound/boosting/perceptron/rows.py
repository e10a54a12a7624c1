"""The training rows, and the arithmetic on them that all three kinds of pass share."""

from typing import Any, NamedTuple

import numpy as np

from boostbound.boosting.interface import Array, Flags, Floats, Index
from boostbound.boosting.jit import aligned_zeros, helper, kernel
from boostbound.boosting.simd import load, multiply_add, opaque, splat, store, total

DOUBLE_ROUNDING, SINGLE_ROUNDING = 2.0**-53, 2.0**-24  # the relative error of one operation
CODE_LIMIT = 32767  # a code is a number that is scaled and rounded to an int16
ROW_STEP = 8  # doubles in a vector


class SignedRows(NamedTuple):
    rows: Array  # label * [x, 1], in the narrowest type that holds them exactly
    lengths: Floats  # Euclidean norm of each row
    longest: float
    features: int
    single: bool  # whether X is float32, in which scikit-learn then trains too


def padded(width: int, step: int) -> int:
    return -(-width // step) * step  # rounded up to a multiple of the step


def fold_labels(X: Array, positive: Flags) -> SignedRows:
    single = X.dtype == np.float32
    if X.dtype not in (np.float32, np.float64):
        X = X.astype(np.float64)
    # Small integers, as in surveys, take an eighth of the memory traffic.
    dtype = np.int8 if _fits_in_bytes(X) else X.dtype
    rows = aligned_zeros((len(X), padded(X.shape[1] + 1, ROW_STEP)), dtype)
    lengths = np.empty(len(X))
    _fold(X, positive, rows, lengths)
    return SignedRows(rows, lengths, float(lengths.max()), X.shape[1], bool(single))


@kernel
def _fits_in_bytes(X: Array) -> bool:
    for i in range(X.shape[0]):
        fits = True
        for j in range(X.shape[1]):
            fits &= (abs(X[i, j]) <= 127) & (X[i, j] == np.rint(X[i, j]))
        if not fits:
            return False
    return True


@kernel
def _fold(X: Array, positive: Flags, rows: Array, lengths: Floats) -> None:
    for i in range(X.shape[0]):
        sign = 2.0 * positive[i] - 1.0
        for j in range(X.shape[1]):
            rows[i, j] = sign * X[i, j]
        rows[i, X.shape[1]] = sign
    for i in range(X.shape[0]):
        lengths[i] = norm(rows, i * rows.shape[1], rows.shape[1])


@helper
def norm(values: Array, start: int, count: int) -> float:
    squares, j = splat(0.0), 0
    while j < count:
        some = load(values, start + j, squares)
        squares = multiply_add(some, some, squares)
        j = opaque(j + ROW_STEP)
    return np.sqrt(total(squares))


@helper
def largest_size(values: Array) -> float:
    """The largest absolute value, or NaN. It compares bits, as that loop can be vectorised."""
    largest: Any = 0
    for j in range(len(values)):
        largest = max(largest, np.float64(abs(values[j])).view(np.int64))
    return np.int64(largest).view(np.float64)


@helper
def quick_score(rows: Array, row: Index, coef: Floats) -> float:
    start, j = row * rows.shape[1], 0
    score = splat(0.0)
    while j < rows.shape[1]:
        score = multiply_add(load(rows, start + j, score), load(coef, j, score), score)
        j = opaque(j + ROW_STEP)
    return total(score)


@helper
def settle(score: float, doubt: float, sample: SignedRows, row: Index, coef: Floats) -> float:
    """`score` if it is further from zero than `doubt`, or else scikit-learn's own sum."""
    if abs(score) > doubt:
        return score
    score, j = 0.0, 0
    while j < sample.features:
        product = coef[np.uint64(j)] * sample.rows[row, np.uint64(j)]
        score += np.float64(np.float32(product)) if sample.single else product
        j = opaque(j + 1)
    if sample.single:
        score = np.float64(np.float32(score))
    return score + coef[sample.features] * sample.rows[row, sample.features]


@helper
def score_rounding(sample: SignedRows) -> float:
    """How far a quick score and scikit-learn's can differ, per unit of both vectors' lengths."""
    single = 8 * SINGLE_ROUNDING if sample.single else 0.0
    return 4 * (sample.rows.shape[1] + 2) * DOUBLE_ROUNDING + single


@helper
def move(coef: Floats, j: int, values: Any, weight: Any) -> Any:
    """Update some coefficients, rounding the product and then the sum as scikit-learn does."""
    moved = load(coef, j, weight) + values * weight
    store(coef, j, moved)
    return moved


@helper
def round_if_single(sample: SignedRows, coef: Floats) -> None:
    if sample.single:
        for j in range(sample.features):
            coef[j] = np.float32(coef[j])
