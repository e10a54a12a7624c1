"""Rounds a vote of stumps to a model that a short prefix code writes, for the Occam bound."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boostbound.boosting.jit import kernel
from boostbound.model.evidence import MARGIN_GRID, Coded, Finite, Missing
from boostbound.model.vote import Array, Flags, Floats, Stump

RESERVED_ROWS = 256
WIDTHS = range(2, 9)  # the bits in a rounded weight


@dataclass(frozen=True)
class RoundedVote:
    """`intercept + sum(weight * sign(x[feature] > threshold))`, with x in float32.

    Weights are integers and the intercept is a half-integer, so no vote ties.
    """

    features: list[int]
    thresholds: list[float]
    weights: list[int]
    intercept: float
    bits: float

    def tally(self, X: Array) -> Floats:
        return tallies([self], X)[0]


def code_stumps(
    stumps: list[Stump], steps: Floats, X: Array, positive: Flags, bits_spent: float, seed: int
) -> tuple[tuple[Coded, Finite] | tuple[Missing, Missing], list[RoundedVote]]:
    """The evidence and its rounded models. `bits_spent` pay for what was learnt before the fit."""
    if len(X) <= RESERVED_ROWS:
        return (Missing(f"it needs more than {RESERVED_ROWS} rows"),) * 2, []
    reserved, rows = reserved_rows(len(X), seed), len(X) - RESERVED_ROWS
    grids = [np.unique(column) for column in _columns(X[reserved], range(X.shape[1]))]
    models, signs = _round_stumps(stumps, steps, X, grids), 2.0 * positive[~reserved] - 1
    margins = [
        np.sort(tally * signs) / (np.abs(model.weights).sum() + abs(model.intercept))
        for model, tally in zip(models, tallies(models, X[~reserved]), strict=True)
    ]
    bits = [model.bits + bits_spent for model in models]
    coded = Coded(rows, bits, [int(np.searchsorted(each, 0)) for each in margins])
    shares = [(np.searchsorted(each, MARGIN_GRID, "right") / rows).tolist() for each in margins]
    voters = 2 * sum(map(len, grids)) + 2  # with either sign, and the two constants
    return (coded, Finite(voters, bits_spent, [float(each[0]) for each in margins], shares)), models


def _columns(X: Array, features: Sequence[int]) -> Array:
    """The features' columns in float32, the precision in which trees compare values."""
    return np.array([X[:, feature] for feature in features], np.float32)


def tallies(models: list[RoundedVote], X: Array) -> list[Floats]:
    """Each model's vote on each row. The models share columns, so each is converted only once."""
    used = sorted({feature for model in models for feature in model.features})
    columns = dict(zip(used, _columns(X, used), strict=True))
    found: list[Array] = []
    for model in models:
        tally = np.zeros(len(X), np.int32)
        splits = zip(model.features, model.thresholds, model.weights, strict=True)
        for feature, threshold, weight in splits:
            _add_split(tally, columns[feature], np.float32(threshold), weight)
        found.append(tally + model.intercept)
    return found


@kernel
def _add_split(tally: Array, column: Array, threshold: np.float32, weight: int) -> None:
    for row in range(len(tally)):
        tally[row] += weight if column[row] > threshold else -weight


def reserved_rows(count: int, seed: int) -> Flags:
    """The rows whose values make the grid. They depend on the seed alone, and are not scored."""
    reserved = np.zeros(count, bool)
    reserved[np.random.RandomState(seed).permutation(count)[:RESERVED_ROWS]] = True
    return reserved


def _round_stumps(
    stumps: list[Stump], steps: Floats, X: Array, grids: list[Array]
) -> list[RoundedVote]:
    """One rounded model for each width of the weights."""
    used = sorted({stump.feature for stump in stumps})
    ordered = dict(zip(used, np.sort(_columns(X, used)), strict=True))
    merged: dict[tuple[int, float], float] = defaultdict(float)
    constant = 0.0
    for stump, step in zip(stumps, steps, strict=True):
        vote_above = step if stump.right else -step
        threshold = _nearest(grids[stump.feature], ordered[stump.feature], stump.threshold)
        if stump.left == stump.right or threshold == -math.inf:
            constant += vote_above
        else:
            merged[stump.feature, threshold] += vote_above
    grid_size = sum(map(len, grids))
    return [_quantise(merged, constant, width, grid_size) for width in WIDTHS]


def _nearest(grid: Array, ordered: Array, threshold: float) -> float:
    """The grid point that moves the fewest rows across. On whole numbers, distance would tie."""
    exact = np.float64(threshold)
    above = int(np.searchsorted(grid, exact, "right"))
    neighbours = [grid[above - 1] if above else np.float32(-np.inf), *grid[above : above + 1]]
    # The threshold is rounded down to a float32, which spares converting the whole column.
    limit = np.float32(exact)
    limit = limit if limit <= exact else np.nextafter(limit, np.float32(-np.inf))
    ranks = np.searchsorted(ordered, np.array([limit, *neighbours], np.float32), "right")
    return float(neighbours[int(np.argmin(np.abs(ranks[1:] - ranks[0])))])


def _quantise(
    merged: dict[tuple[int, float], float], constant: float, width: int, grid_size: int
) -> RoundedVote:
    largest = max(map(abs, merged.values()), default=0.0) or abs(constant) or 1.0
    scale = (2 ** (width - 1) - 1) / largest
    kept = {
        split: whole for split, vote in sorted(merged.items()) if (whole := round(vote * scale))
    }
    floor = math.floor(constant * scale)
    count = len(kept)
    split_bits = math.log2(math.comb(grid_size, count))
    zigzag = 2 * floor + 1 if floor >= 0 else -2 * floor  # the intercept as a positive integer
    bits = split_bits + count * width + _elias(count + 1) + _elias(width - 1) + _elias(zigzag)
    features, thresholds = [split[0] for split in kept], [split[1] for split in kept]
    return RoundedVote(features, thresholds, list(kept.values()), floor + 0.5, bits)


def _elias(number: int) -> int:
    """The length of a positive integer in Elias's gamma code."""
    return 2 * number.bit_length() - 1
