"""Bounds from the growth function of the whole vote, for `mistakes` in `m` training rows."""

import math
from bisect import bisect_left

import numpy as np
from scipy.special import gammaln, logsumexp

from boostbound.bounds.conditions import check_counts, log_inverse
from boostbound.bounds.growth import LogGrowth, log_choose

GHOST_FACTOR = 4  # the proof's imagined second sample has so many times m rows


def freund_schapire(mistakes: int, m: int, growth: LogGrowth, delta: float) -> float:
    check_counts(mistakes, m)
    return mistakes / m + math.sqrt(32 * (growth(m) + math.log(8) + log_inverse(delta)) / m)


def _capacity(mistakes: int, m: int, growth: LogGrowth, delta: float) -> float:
    check_counts(mistakes, m)
    return (growth(2 * m) + math.log(4) + log_inverse(delta)) / m


def vapnik(mistakes: int, m: int, growth: LogGrowth, delta: float) -> float:
    capacity = _capacity(mistakes, m, growth, delta)
    return (mistakes + 1) / m + math.sqrt(capacity)


def vapnik_relative(mistakes: int, m: int, growth: LogGrowth, delta: float) -> float:
    capacity = _capacity(mistakes, m, growth, delta)
    return mistakes / m + 2 * capacity * (1 + math.sqrt(1 + mistakes / m / capacity))


def hypergeometric(mistakes: int, m: int, growth: LogGrowth, delta: float) -> float:
    """Leboeuf, LeBlanc and Marchand (2021), Theorem 5."""
    check_counts(mistakes, m)
    ghost = GHOST_FACTOR * m
    log_allowed = -(log_inverse(delta) + math.log(4) + growth(m + ghost))

    def is_unlikely(errors: int) -> bool:
        return _log_tail(mistakes, m, errors, ghost) <= log_allowed

    # If no count in this range is unlikely, the search gives the next, which is impossible.
    fewest = mistakes + bisect_left(range(mistakes, mistakes + ghost + 1), True, key=is_unlikely)
    return max(1, fewest - 1 - mistakes) / ghost


def _log_tail(mistakes: int, m: int, errors: int, ghost: int) -> float:
    """The log of the chance that m rows hold at most `mistakes` of `errors` in m + ghost rows."""
    inside = np.arange(max(0, errors - ghost), mistakes + 1)
    outside = errors - inside
    ways = gammaln(m + 1) - gammaln(inside + 1) - gammaln(m - inside + 1)
    ways += gammaln(ghost + 1) - gammaln(outside + 1) - gammaln(ghost - outside + 1)
    return float(logsumexp(ways)) - log_choose(m + ghost, errors)
