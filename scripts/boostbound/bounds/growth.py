"""Logarithms of growth functions: in how many ways a class can label n points."""

import math
from collections.abc import Callable

from boostbound.model.evidence import BaseClass, DoesNotApply, Missing

LogGrowth = Callable[[int], float]


def log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def from_vc_dimension(n: int, d: int) -> float:
    """Sauer's lemma, whose usual form holds only from n = d on."""
    return d * math.log(math.e * n / d) if n >= d else n * math.log(2)


def of_stumps(n: int, features: int) -> float:
    return math.log(2 * features * n)


def of_trees(n: int, features: int, depth: int) -> float:
    if depth > 500:  # far beyond any sample, and 2 ** depth would soon overflow a float
        raise DoesNotApply(f"trees of depth {depth} can label any sample")
    leaves = 2 ** int(depth)
    return (leaves - 1) * math.log(features * (n + 1)) + leaves * math.log(2)


def of_base(n: int, base: BaseClass | Missing) -> float:
    if base.depth == 1:
        return of_stumps(n, base.features)
    if base.depth:
        return of_trees(n, base.features, base.depth)
    return from_vc_dimension(n, base.vc_dimension) + (math.log(2) if base.needs_negation else 0)


def of_vote(n: int, rounds: int, base: LogGrowth) -> float:
    if n < rounds:
        raise DoesNotApply(f"it needs at least as many rows as the {rounds} rounds run")
    return rounds * (math.log(math.e * n / rounds) + base(n))


def of_stump_vote(n: int, distinct: int, features: int) -> float:
    """A vote of `distinct` different stumps and an intercept."""
    if n <= distinct:
        raise DoesNotApply(f"it needs more rows than the {distinct} distinct stumps")
    return log_choose(features * n, distinct) + from_vc_dimension(n, distinct + 1)
