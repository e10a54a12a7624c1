"""Upper limits on a share of held-out rows, where those may come in groups or in periods."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from boostbound.bounds.binomial import clopper_pearson
from boostbound.bounds.conditions import log_inverse
from boostbound.model.vote import Array, Flags, Floats

_LARGEST_STAKE = 0.999  # so that no single group can take all the wealth


class HeldOutRows(NamedTuple):
    """How some held-out rows depend on each other. By default they are independent."""

    groups: Array | None = None  # the number of each row's group
    largest: int = 1  # the most rows that a group can have
    periods: Array | None = None  # each row's period, if a limit must hold in any coming one

    def upper_limit(self, bad: Flags, among: Flags, delta: float) -> float:
        """An upper limit on the true share of `bad` rows among the rows that `among` flags."""
        if not among.any():
            return 1.0
        limit = grouped_limit(self.counts(bad, among), self.largest, delta)
        if self.periods is None:
            return limit
        rows, hits = np.bincount(self.periods[among]), np.bincount(self.periods[among], bad[among])
        # Short periods may all happen to have no mistake, so the average is the least to promise.
        return max(limit, worst_period(hits[rows > 0] / rows[rows > 0], delta))

    def counts(self, bad: Flags, among: Flags) -> list[list[int]]:
        """Each kind of group: its rows, its bad rows, and how many groups are of that kind."""
        if self.groups is None or self.largest == 1:
            hits = int(np.count_nonzero(bad & among))
            return [[1, 0, int(np.count_nonzero(among)) - hits], [1, 1, hits]]
        groups = self.groups[among]
        rows, hits_by_group = np.bincount(groups), np.bincount(groups, bad[among]).astype(np.int64)
        # Both counts are packed into one integer, which `divmod` takes apart again.
        kinds = (rows * (self.largest + 1) + hits_by_group)[rows > 0]
        distinct, repeats = np.unique(kinds, return_counts=True)
        return np.column_stack([*np.divmod(distinct, self.largest + 1), repeats]).tolist()


def grouped_limit(counts: Sequence[Sequence[int]], largest: int, delta: float) -> float:
    """An upper limit on the share of bad rows, from independent groups of at most `largest` rows.

    `counts` are as `HeldOutRows.counts` gives them. The limit is the highest share that a bettor
    fails to refute (Waudby-Smith and Ramdas 2024). docs/reference/certificates.md has the formula.
    """
    rows, bad, repeats = np.array(counts).T
    if largest == 1:
        return clopper_pearson(int(bad @ repeats), int(rows @ repeats), delta)
    if not ((bad >= 0) & (bad <= rows) & (rows <= largest)).all():
        raise ValueError(f"Expected groups of at most {largest} rows; got {counts}.")
    goal = log_inverse(delta)
    # The best stake depends on how many of a group's rows err together: from one to all of them.
    together = np.geomspace(1, largest, math.ceil(2 * math.log2(largest)) + 1)

    def is_refuted(shares: Floats) -> Flags:
        share = shares[:, None]
        eagerness = np.sqrt(2 * goal * (1 - share) / (share * repeats.sum())) * largest / together
        stakes = np.minimum(-np.expm1(-eagerness), _LARGEST_STAKE)
        gains = (share * rows - bad) / (largest * (1 - share))  # never below -1
        log_wealth = np.log1p(stakes[:, :, None] * gains[:, None, :]) @ repeats
        return logsumexp(log_wealth, axis=1) - math.log(len(together)) >= goal

    low, high = float(bad @ repeats / (rows @ repeats)), 1.0
    while high - low > 1e-6:
        grid = np.linspace(low, high, 17)  # like a bisection, but with 16 parts at a time
        standing = np.flatnonzero(~is_refuted(grid[1:-1])).max(initial=-1) + 1
        low, high = grid[standing], grid[standing + 1]
    return float(high)


def rank_of_worst(periods: int, delta: float) -> int:
    """The rank, from the worst, of the period that the next exceeds with a chance of at most delta.

    It is 0 where there are too few periods.
    """
    return math.floor((periods + 1) * delta + 1e-9)


def worst_period(shares: Floats, delta: float) -> float:
    """A limit on the share in one more period that is exchangeable with these."""
    rank = rank_of_worst(len(shares), delta)
    return float(np.sort(shares)[-rank]) if rank else 1.0
