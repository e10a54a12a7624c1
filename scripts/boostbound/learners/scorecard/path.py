"""First drafts: boost stumps on the logistic loss, and round the weights after every round."""

from collections.abc import Iterator
from operator import itemgetter

import numpy as np
from scipy.special import expit

from boostbound.learners.scorecard.binned import BinnedRows, tally
from boostbound.learners.scorecard.grid import MOST_CUTS
from boostbound.learners.scorecard.message import Draft
from boostbound.model.vote import Floats

_ROUNDS = 40
_SHORTLIST = 64  # the cuts whose exact gain is worked out in a round
_TOP_POINTS = 1, 1.45, 2, 3, 4, 6, 9  # the largest weight, before rounding
_RIDGE = 0.05

Cut = tuple[int, int]  # axis and place


def first_drafts(sample: BinnedRows, level: int) -> Iterator[tuple[float, Draft]]:
    """For each round, the best rounding and its bound. Only cuts up to `level` take part."""
    best = 1.0
    for cuts, design, weights in _rounds(sample, level):
        scaled = np.outer(_TOP_POINTS, weights[1:] / (np.abs(weights[1:]).max() or 1))
        roundings = np.unique(np.rint(scaled), axis=0)
        bound, draft = min(
            (_with_intercept(sample, cuts, points, points @ design[1:]) for points in roundings),
            key=itemgetter(0),
        )
        yield bound, draft
        best = min(best, bound)
        if sample.bound(draft, 0) > best:  # so long a card would lose even without a mistake
            return


def _rounds(sample: BinnedRows, level: int) -> Iterator[tuple[list[Cut], Floats, Floats]]:
    """Add the cut with the best Newton gain given all the earlier ones, and refit every weight."""
    unused = np.zeros((len(sample.grid), MOST_CUTS + 1), bool)
    for index, axis in enumerate(sample.grid):
        unused[index, : len(axis.levels)] = axis.levels <= level
    cuts: list[Cut] = []
    design = np.ones((1, len(sample.positive)))
    weights = _refit(sample, design, np.zeros(1))
    for _ in range(min(_ROUNDS, unused.sum())):
        logits, candidates = weights @ design, np.flatnonzero(unused)
        ranked = np.argsort(-sample.gains(logits).ravel()[candidates], kind="stable")
        shortlist = [divmod(int(each), MOST_CUTS + 1) for each in candidates[ranked[:_SHORTLIST]]]
        new = np.array(
            [sample.grid[a].holds(place, sample.bins[a]) for a, place in shortlist], float
        )
        residuals, curvature, hessian = _derivatives(sample, design, weights)
        shared = (design * curvature) @ new.T
        own = new @ curvature + _RIDGE - (shared * np.linalg.solve(hessian, shared)).sum(axis=0)
        chosen = np.argmax((new @ residuals) ** 2 / own)
        cuts, design = [*cuts, shortlist[chosen]], np.vstack([design, new[chosen]])
        unused[cuts[-1]] = False
        weights = _refit(sample, design, np.append(weights, 0))
        yield cuts, design, weights


def _derivatives(
    sample: BinnedRows, design: Floats, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    chances = expit(weights @ design)
    curvature = sample.weights * chances * (1 - chances)
    hessian = (design * curvature) @ design.T + _RIDGE * np.eye(len(design))
    return sample.weights * (sample.positive - chances), curvature, hessian


def _refit(sample: BinnedRows, design: Floats, weights: Floats) -> Floats:
    for _ in range(8):
        residuals, _, hessian = _derivatives(sample, design, weights)
        step = np.linalg.solve(hessian, design @ residuals - _RIDGE * weights)
        longest = np.abs(step).max()
        weights = weights + step / max(1, longest / 2)  # a long step can overshoot
        if longest < 0.1:
            break
    return weights


def _with_intercept(
    sample: BinnedRows, cuts: list[Cut], points: Floats, scores: Floats
) -> tuple[float, Draft]:
    levels, negatives, positives = tally(scores.astype(np.intp), sample.positive, sample.weights)
    mistakes = negatives.sum() + np.append(0, np.cumsum(positives - negatives))
    refused = int(mistakes.argmin())  # how many of the lowest scores get a no
    rules: dict[int, tuple[tuple[int, int], ...]] = {}
    for (axis, place), each in sorted(zip(cuts, points, strict=True)):
        if each:
            rules[axis] = (*rules.get(axis, ()), (place, int(each)))
    draft = Draft(rules, 1 - int(levels[0]) - refused).clipped()
    return sample.bound(draft, mistakes[refused]), draft
