"""Logarithms of growth functions: in how many ways a class can label n points."""

import math
from collections.abc import Callable

from boostbound.bounds.conditions import DoesNotApply

LogGrowth = Callable[[int], float]


def log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def from_vc_dimension(n: int, d: int) -> float:
    """Sauer's lemma, whose usual form holds only from n = d on."""
    return d * math.log(math.e * n / d) if n >= d else n * math.log(2)


def of_stumps(n: int, features: int) -> float:
    return math.log(2 * features * n)


def of_trees(n: int, features: int, depth: int) -> float:
    return (2**depth - 1) * math.log(features * (n + 1)) + 2**depth * math.log(2)


def of_vote(n: int, rounds: int, base: LogGrowth) -> float:
    if n < rounds:
        raise DoesNotApply(f"it needs at least as many rows as the {rounds} rounds run")
    return rounds * (math.log(math.e * n / rounds) + base(n))


def of_stump_vote(n: int, distinct: int, features: int) -> float:
    """A vote of `distinct` different stumps and an intercept."""
    if n <= distinct:
        raise DoesNotApply(f"it needs more rows than the {distinct} distinct stumps")
    return log_choose(features * n, distinct) + from_vc_dimension(n, distinct + 1)
