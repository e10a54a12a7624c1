"""A pass for short rows, where the cost is waiting for each decision."""

import numpy as np

from boostbound.boosting.interface import Array, Floats
from boostbound.boosting.jit import helper
from boostbound.boosting.perceptron.rows import (
    ROW_STEP,
    SignedRows,
    move,
    quick_score,
    round_if_single,
    settle,
)
from boostbound.boosting.simd import (
    if_not_positive,
    load,
    multiply_add,
    opaque,
    prefetch,
    splat,
    total,
)

_PREFETCH_ROWS = 12


@helper
def narrow_pass(
    sample: SignedRows, order: Array, weights: Floats, coef: Floats, doubt: float
) -> tuple[int, float]:
    """The mistakes and the summed loss of one pass, made without a branch on any decision.

    The next row is scored before this row's update, and corrected by the two rows' product. So an
    update can wait for one turn, and a correct row is an update of size zero.
    """
    rows = sample.rows
    count, width = rows.shape
    previous = row = np.int64(order[0])
    score, pending = quick_score(rows, row, coef), 0.0  # the weight of the update that waits
    mistakes, loss = 0, 0.0
    for position in range(count):
        following = np.int64(order[np.uint64(min(position + 1, count - 1))])
        distant = np.int64(order[np.uint64(min(position + _PREFETCH_ROWS, count - 1))])
        prefetch(weights, distant)
        step, j = splat(pending), 0
        next_score = product = splat(0.0)
        while j < width:
            prefetch(rows, distant * width + j)
            moved = move(coef, j, load(rows, previous * width + j, step), step)
            next_row = load(rows, following * width + j, step)
            next_score = multiply_add(next_row, moved, next_score)
            product = multiply_add(next_row, load(rows, row * width + j, step), product)
            j = opaque(j + ROW_STEP)
        round_if_single(sample, coef)
        score = settle(score, doubt, sample, row, coef)
        pending = if_not_positive(score, weights[np.uint64(row)])
        mistakes += score <= 0
        loss -= min(score, 0.0)
        score = total(next_score) + pending * total(product)
        previous, row = row, following
    for j in range(0, width, ROW_STEP):
        move(coef, j, load(rows, previous * width + j, splat(0.0)), splat(pending))
    round_if_single(sample, coef)
    return mistakes, loss
