"""A pass for data that is nearly as wide as it is long: a correct row costs one comparison.

Every row's score is kept roughly current through the rows' products with each other. The exact
updates wait in a queue and are made four at a time.
"""

from typing import NamedTuple

import numpy as np

from boostbound.boosting.interface import Array, Floats, Index
from boostbound.boosting.jit import aligned_zeros, helper, kernel
from boostbound.boosting.perceptron.rows import (
    CODE_LIMIT,
    ROW_STEP,
    SINGLE_ROUNDING,
    SignedRows,
    largest_size,
    norm,
    padded,
    quick_score,
    settle,
)
from boostbound.boosting.simd import load, multiply_add, opaque, prefetch, splat, store, total

_QUEUE, _SCORE_STEP = 4, 16  # the updates that can wait, and the singles in a vector
_UNDERFLOW = 1e-36  # covers what float32 loses on numbers too small for it


class Gram(NamedTuple):
    codes: Array  # [i, j] times units[i]: what an update with row i adds to scores[j]
    units: Floats
    scores: Array  # float32, per unit of each row's length
    drift: Floats  # one number: the bound on the error of every score
    queue: Array  # the rows whose updates are waiting


def build_gram(sample: SignedRows) -> Gram:
    rows, count = sample.rows.astype(np.float64, copy=False), len(sample.rows)
    width = padded(count, _SCORE_STEP)
    gram = Gram(
        aligned_zeros((count, width), np.int16),
        np.empty(count),
        aligned_zeros((width,), np.float32),
        np.zeros(1),
        np.zeros(_QUEUE, np.int64),
    )
    products = rows @ rows.T
    # A row's product with itself would make its unit far coarser, so `_move_scores` adds it apart.
    np.fill_diagonal(products, 0.0)
    _encode(products, sample.lengths, 1 / sample.lengths, gram)
    return gram


@kernel
def _encode(products: Array, lengths: Floats, inverses: Floats, gram: Gram) -> None:
    for i in range(len(lengths)):
        row = products[i]
        for j in range(len(row)):
            row[j] *= inverses[j]
        # The floor keeps a unit far above the rounding error of the products themselves.
        gram.units[i] = max(largest_size(row), 1e-3 * lengths[i]) / CODE_LIMIT
        scale, codes = 1 / gram.units[i], gram.codes[i]
        for j in range(len(row)):
            codes[j] = np.int32(np.rint(row[j] * scale))


@helper
def reset(gram: Gram) -> None:
    gram.drift[0] = 0.0
    for j in range(len(gram.scores)):
        gram.scores[j] = 0.0


@helper
def _move_scores(sample: SignedRows, gram: Gram, row: Index, weight: float) -> None:
    scores, width = gram.scores, sample.rows.shape[1]
    step = splat(np.float32(weight * gram.units[row]))
    start, j = row * len(scores), 0
    while j < len(scores):
        prefetch(sample.rows, row * width + min(j >> 1, width))  # `_catch_up` will read it
        codes = load(gram.codes, start + j, step)
        store(scores, j, multiply_add(codes, step, load(scores, j, step)))
        j = opaque(j + _SCORE_STEP)
    scores[row] += weight * sample.lengths[row]


@helper
def _catch_up(rows: Array, weights: Floats, queue: Array, queued: int, coef: Floats) -> float:
    """Make the queued updates in one pass. Returns the sum of the scores before each."""
    if queued == 0:
        return 0.0
    width, last = rows.shape[1], queued - 1
    # A short queue repeats its last row with no weight.
    first, second, third, fourth = queue[0], queue[min(1, last)], queue[min(2, last)], queue[last]
    p, q = splat(weights[first]), splat(weights[second] * (queued > 1))
    r, s = splat(weights[third] * (queued > 2)), splat(weights[fourth] * (queued > 3))
    # p to s are the four rows' weights and a to d their scores. w is some of `coef`, x of a row.
    a = b = c = d = splat(0.0)
    j = 0
    while j < width:
        w, x = load(coef, j, a), load(rows, first * width + j, a)
        a, w = multiply_add(w, x, a), w + x * p
        x = load(rows, second * width + j, a)
        b, w = multiply_add(w, x, b), w + x * q
        x = load(rows, third * width + j, a)
        c, w = multiply_add(w, x, c), w + x * r
        x = load(rows, fourth * width + j, a)
        d, w = multiply_add(w, x, d), w + x * s
        store(coef, j, w)
        j = opaque(j + ROW_STEP)
    return total(a) + total(b) * (queued > 1) + total(c) * (queued > 2) + total(d) * (queued > 3)


@helper
def dual_pass(
    sample: SignedRows, gram: Gram, order: Array, weights: Floats, coef: Floats, doubt: float
) -> tuple[int, float]:
    """The mistakes and the summed loss of one pass."""
    rows, drift = sample.rows, gram.drift[0]
    squared_length = norm(coef, 0, len(coef)) ** 2  # a mistake adds at most its step squared
    mistakes, loss, queued = 0, 0.0, 0
    for position in range(len(order)):
        row = np.int64(order[position])
        rough = gram.scores[np.uint64(row)]
        if rough > drift:
            continue
        unclear = rough >= -drift
        if unclear or queued == _QUEUE:
            loss -= _catch_up(rows, weights, gram.queue, queued, coef)
            queued = 0
        if unclear and settle(quick_score(rows, row, coef), doubt, sample, row, coef) > 0:
            continue
        mistakes += 1
        gram.queue[queued] = row
        queued += 1
        weight = weights[row]
        _move_scores(sample, gram, row, weight)
        squared_length += (weight * sample.lengths[row]) ** 2
        # A code is off by half a unit, and each score is rounded once: a row's own code is zero.
        largest_score = np.sqrt(squared_length) + drift
        drift += 0.51 * weight * gram.units[row] + 1.01 * SINGLE_ROUNDING * largest_score
        drift += _UNDERFLOW
    loss -= _catch_up(rows, weights, gram.queue, queued, coef)
    gram.drift[0] = drift
    return mistakes, loss
