"""The rows' weights, with the sums that NumPy would give for any number of threads."""

from collections.abc import Callable

import numpy as np

from boostbound.boosting.interface import BaseLearner
from boostbound.boosting.jit import kernel
from boostbound.boosting.threads import row_blocks, sum_of_blocks
from boostbound.model.vote import Flags, Floats


class Weights:
    """The weights during a fit. Many rows are handled in blocks, on the base learner's threads."""

    def __init__(self, initial: Floats, floor: float, base_learner: BaseLearner) -> None:
        self.values, self._weighted, self._floor = initial.copy(), initial > 0, floor
        self._team, self._exact = base_learner.team, base_learner.needs_exact_weights
        self._blocks = row_blocks(len(initial))
        self._total = self._sum(_normalise, self._weighted, 1.0, floor)

    def _sum(self, terms: Callable[..., Floats], flags: Flags, *numbers: float) -> float:
        """The sum of the array that `terms` returns. It may change the weights on the way."""
        if len(self._blocks) == 1:
            return np.add.reduce(terms(self.values, flags, *numbers))

        def in_block(rows: slice) -> float:
            return np.add.reduce(terms(self.values[rows], flags[rows], *numbers))

        return sum_of_blocks(self._team.map(in_block, self._blocks))

    def share_of(self, wrong: Flags) -> float:
        return self._sum(_weights_of_mistakes, wrong) / self._total

    def boost(self, wrong: Flags, step: float) -> bool:
        """Multiply the mistakes' weights by exp(step) and normalise, unless that overflows."""
        by_logarithms = self._exact or abs(step) > 700  # exp(step) alone overflows near 710
        total = self._sum(_boost_by_logarithms if by_logarithms else _boost, wrong, step)
        if not 0 < total < np.inf:
            return False
        self._total = self._sum(_normalise, self._weighted, total, self._floor)
        return True


def _weights_of_mistakes(weights: Floats, wrong: Flags) -> Floats:
    kept = np.empty(len(weights))
    _keep(weights, wrong, kept)
    return kept


def _boost(weights: Floats, wrong: Flags, step: float) -> Floats:
    _scale(weights, wrong, np.exp(step))
    return weights


def _boost_by_logarithms(weights: Floats, wrong: Flags, step: float) -> Floats:
    """Reweights as scikit-learn does, which can differ from `_boost` in the last bit."""
    with np.errstate(divide="ignore", over="ignore"):
        np.log(weights, out=weights)
        weights += step * wrong
        return np.exp(weights, out=weights)


def _normalise(weights: Floats, weighted: Flags, total: float, floor: float) -> Floats:
    _divide(weights, weighted, total, floor)
    return weights


@kernel
def _keep(weights: Floats, wrong: Flags, kept: Floats) -> None:
    for row in range(len(weights)):
        kept[row] = weights[row] * wrong[row]


@kernel
def _scale(weights: Floats, wrong: Flags, factor: float) -> None:
    for row in range(len(weights)):
        weights[row] *= factor if wrong[row] else 1.0


@kernel
def _divide(weights: Floats, weighted: Flags, total: float, floor: float) -> None:
    for row in range(len(weights)):
        weights[row] = max(weights[row] / total, floor if weighted[row] else 0.0)
