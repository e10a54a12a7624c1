"""Turns scores into probabilities. It is fitted on scores of rows that the scorer has not seen."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from boostbound.model.vote import Array, Floats

_LEAST_SLOPE = 1e-3  # so that a higher score always has a higher probability
_BINS = 10


class Calibration(NamedTuple):
    """For two classes, the log-odds are a line on either side of a score of zero.

    Neither line crosses zero, so the likelier class is always the one that the score says. For
    more classes there is one factor on the scores.
    """

    factors: Any  # the slopes below and above zero and the jumps there, or the one factor

    @classmethod
    def fit(cls, scores: Floats, labels: Array, weights: Floats | None = None) -> Self:
        weights = np.ones(len(labels)) if weights is None else weights
        weights, size = weights / weights.mean(), float(np.sqrt(np.mean(scores**2))) or 1.0
        classes = 2 if scores.ndim == 1 else scores.shape[1]
        # One imagined row of another class keeps a perfect score from claiming certainty.
        doubt = 1 / (np.bincount(labels, minlength=classes)[labels, None] + 2)
        targets = np.where(np.eye(classes, dtype=bool)[labels], 1 - doubt, doubt / (classes - 1))
        terms = _terms(scores / size)

        def loss(factors: Floats) -> tuple[float, Floats]:
            logs = log_softmax(terms @ factors, axis=1)
            gradient = np.einsum("r,rc,rcf->f", weights, np.exp(logs) - targets, terms)
            # A penalty pulls the slopes together and the jumps to zero, for a side with few scores.
            pull = np.zeros(len(factors))
            if scores.ndim == 1:
                pull = np.array([factors[0] - factors[1], factors[1] - factors[0], *factors[2:]])
            return -weights @ (targets * logs).sum(axis=1) + pull @ factors / 2, gradient + pull

        lowest = [_LEAST_SLOPE, _LEAST_SLOPE, 0, 0][: terms.shape[2]]
        found = minimize(loss, np.ones(len(lowest)), jac=True, bounds=[(x, None) for x in lowest]).x
        found[:2] /= size
        return cls(found.tolist())

    def probabilities(self, scores: Floats) -> Floats:
        if scores.ndim == 2:
            return softmax(scores * self.factors[0], axis=1)
        below, above, drop, rise = self.factors
        odds = np.where(scores > 0, above * scores + rise, below * scores - drop)
        return np.column_stack([expit(-odds), expit(odds)])


def _terms(scores: Floats) -> Floats:
    """[row, class, factor]: what each factor multiplies in the class's logit."""
    if scores.ndim == 2:
        return scores[:, :, None]
    above = scores > 0
    sides = np.column_stack([scores * ~above, scores * above, -1.0 * ~above, above])
    return np.stack([np.zeros_like(sides), sides], axis=1)


def reliability(probabilities: Floats, labels: Array) -> dict[str, Any]:
    """Puts rows into equal bins by their probability, and counts how often it came true.

    The probability is that of the positive class, or with more classes that of the likeliest.
    """
    two = probabilities.shape[1] == 2
    said = probabilities[:, 1] if two else probabilities.max(axis=1)
    came_true = labels == (1 if two else probabilities.argmax(axis=1))
    count = int(np.clip(len(said) // 30, 2, _BINS))  # a bin should have 30 rows or more
    edges = np.quantile(said, np.arange(1, count) / count)
    _, bins, rows = np.unique(np.searchsorted(edges, said), return_inverse=True, return_counts=True)
    return {
        "probability": (np.bincount(bins, said) / rows).tolist(),
        "observed": (np.bincount(bins, came_true) / rows).tolist(),
        "rows": rows.tolist(),
    }
