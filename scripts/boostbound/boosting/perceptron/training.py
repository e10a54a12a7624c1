"""Epochs, their order and the stopping rule, whichever kind of pass the data calls for."""

from typing import Any, NamedTuple

import numpy as np

from boostbound.boosting.interface import Array, Flags, Floats
from boostbound.boosting.jit import kernel
from boostbound.boosting.perceptron.dual import dual_pass, reset
from boostbound.boosting.perceptron.narrow import narrow_pass
from boostbound.boosting.perceptron.rows import (
    DOUBLE_ROUNDING,
    SignedRows,
    norm,
    quick_score,
    score_rounding,
)
from boostbound.boosting.perceptron.screened import screened_pass
from boostbound.boosting.perceptron.voting import product_rounding
from boostbound.boosting.randomness import below, xorshift

UNDECIDED = -1


class Stopping(NamedTuple):
    max_epochs: int
    tolerance: float
    patience: int


@kernel
def draw_shuffle(seed: int, shuffle: Array) -> None:
    """Draws one permutation. scikit-learn reshuffles with one seed, so each epoch reapplies it."""
    count, state = len(shuffle), np.uint32(seed)
    for i in range(count):
        shuffle[i] = i
    for i in range(count - 1):
        state = xorshift(state)
        j = np.uint64(i + below(state, count - i))
        shuffle[i], shuffle[j] = shuffle[j], shuffle[i]


@kernel
def train(
    sample: SignedRows,
    screen: Any,
    gram: Any,
    weights: Floats,
    orders: Array,
    stopping: Stopping,
    coef: Floats,
    exact: bool,
) -> int:
    """Train into `coef` and return the number of epochs. `orders` is the shuffle and two spares.

    Returns UNDECIDED if rounding could change the stopping rule's answer. `exact` rules that out,
    by summing every mistake's score as scikit-learn does; the dual pass cannot.
    """
    count, shuffle, order = len(weights), orders[0], orders[0]
    for j in range(len(coef)):
        coef[j] = 0.0
    if gram is not None:
        reset(gram)
    best, best_slack, stalled = np.inf, 0.0, 0
    mistakes, loss, slack = 1, 0.0, 0.0  # `slack` bounds the rounding error of `loss`
    for epoch in range(1, stopping.max_epochs + 1):
        if mistakes:  # after a pass without mistakes, no later one has any
            if epoch > 1:
                last_order, order = order, orders[1 + epoch % 2]
                for i in range(count):
                    order[i] = last_order[shuffle[i]]
            # The weights sum to 1, so a pass lengthens the coefficients by at most one row.
            top_score = (norm(coef, 0, len(coef)) + sample.longest) * sample.longest
            doubt = np.inf if exact else score_rounding(sample) * top_score
            if gram is not None:
                mistakes, loss = dual_pass(sample, gram, order, weights, coef, doubt)
            elif screen is not None:
                mistakes, loss = screened_pass(sample, screen, order, weights, coef, doubt)
            else:
                mistakes, loss = narrow_pass(sample, order, weights, coef, doubt)
            slack = 0.0 if exact else mistakes * (doubt + 4 * DOUBLE_ROUNDING * loss) / count
            loss /= count
        if abs(loss - (best - stopping.tolerance)) < slack + best_slack:
            return UNDECIDED
        stalled = stalled + 1 if loss > best - stopping.tolerance else 0
        best, best_slack = min(best, loss), max(best_slack, slack)
        if stalled >= stopping.patience:
            return epoch
    return stopping.max_epochs


@kernel
def find_mistakes(sample: SignedRows, gram: Any, coef: Floats, wrong: Flags) -> bool:
    """Mark the misclassified training rows. False if some row is too close to call."""
    doubt = product_rounding(len(coef), sample.single) * norm(coef, 0, len(coef))
    for row in range(len(wrong)):
        if gram is not None:  # noqa: SIM102  Numba drops the branch only if this test stands alone
            if abs(gram.scores[row]) > gram.drift[0] + doubt:
                wrong[row] = gram.scores[row] < 0
                continue
        score = quick_score(sample.rows, row, coef)
        if not abs(score) > doubt * sample.lengths[row]:
            return False
        wrong[row] = score < 0
    return True
