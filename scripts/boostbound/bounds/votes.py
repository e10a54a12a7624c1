"""The classic bounds on votes. `share` is that of the m rows whose margin is at most `rho`.

The first three are for any vote over a finite class of `voters`, fixed before the rows were seen,
and hold for all margins at once.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from scipy.special import digamma, gammaln, logsumexp, xlogy

from boostbound.bounds.binomial import kl_inverse
from boostbound.bounds.conditions import log_inverse
from boostbound.model.evidence import DoesNotApply

_CONCENTRATIONS = 2.0 ** np.arange(0, 26, 0.25)  # how tightly a Dirichlet gathers at the weights


def schapire(share: float, m: int, voters: int, rho: float, delta: float) -> float:
    """Schapire et al. 1998, as in the proof of Theorem 1, at the best number of sampled voters."""
    # More voters cannot help once the square root exceeds 1, or the exponential is below e^-40.
    drawn = np.arange(1.0, min(2 * m / math.log(voters), 320 / rho**2) + 2)
    cost = drawn * math.log(voters) + np.log(drawn * (drawn + 1) ** 2) + log_inverse(delta)
    return share + float((2 * np.exp(-drawn * rho**2 / 8) + np.sqrt(cost / (2 * m))).min())


def breiman(m: int, voters: int, least_margin: float, delta: float) -> float:
    needed = 4 * math.sqrt(2 / voters)
    if least_margin <= needed:
        raise DoesNotApply(f"it needs every margin to exceed {needed:.2g}")
    rate = 32 * math.log(2 * voters) / (m * least_margin**2)
    if rate > 2 * m:
        raise DoesNotApply("there are too few rows for the least margin")
    return rate * (math.log(2 * m / rate) + 1) + (math.log(voters) + log_inverse(delta)) / m


def gao_zhou(share: float, m: int, voters: int, rho: float, delta: float) -> float:
    """Gao and Zhou's bound, with `rho` for the k-th margin. That is safe, as `rho` is smaller."""
    if rho <= math.sqrt(8 / voters) or share >= 1:
        raise DoesNotApply(f"it needs a margin above {math.sqrt(8 / voters):.2g}")
    size = math.log(voters)
    spread = 8 * math.log(2 * voters) / rho**2 * max(0.0, math.log(2 * m**2 / size))
    return size / m + kl_inverse(share, (spread + size + math.log(m) + log_inverse(delta)) / m)


def c_bound(gibbs: float, tandem: float, n: int, divergence: float, delta: float) -> float:
    cost = math.log(2) + _log_xi(n) + log_inverse(delta)
    most_wrong = min(0.5, kl_inverse(gibbs, (divergence + cost) / n))
    agreement = min(1.0, max(0.5, 1 - 2 * (gibbs - tandem)))
    least_disagreement = 1 - kl_inverse(agreement, (2 * divergence + cost) / n)
    return 1 - (1 - 2 * most_wrong) ** 2 / (1 - 2 * least_disagreement)


@cache
def _log_xi(n: int) -> float:
    """The log of Germain et al.'s xi(n), the exact constant that 2 sqrt(n) is a bound on."""
    k = np.arange(n + 1)
    ways = gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
    return float(logsumexp(ways + xlogy(k, k / n) + xlogy(n - k, 1 - k / n)))


def dirichlet(
    shares: Sequence[float],
    n: int,
    weights: Sequence[float],
    rhos: Sequence[float],
    delta: float,
    concentrations: Any = _CONCENTRATIONS,
) -> float:
    """The least bound over `rhos` and `concentrations`. Only the choice of rho costs anything."""
    if not len(weights):
        raise DoesNotApply("no voter has any weight")
    total = np.asarray(concentrations, float)
    alpha = np.outer(total, weights)
    divergence = gammaln(total) - gammaln(alpha).sum(axis=1) - gammaln(len(weights))
    divergence += ((alpha - 1) * (digamma(alpha) - digamma(total)[:, None])).sum(axis=1)
    cost = math.log(2 * math.sqrt(n) * len(rhos)) + log_inverse(delta)
    budget = (np.maximum(divergence, 0) + cost) / n
    slack = np.exp(-np.outer(np.square(rhos), total + 1) / 8)
    loss = np.minimum(1, np.array(shares)[:, None] + slack)
    # Every pair gives a valid bound, so a quick approximation of `kl_inverse` may pick the best.
    rough = loss + np.sqrt(2 * loss * (1 - loss) * budget) + budget + slack
    place = np.unravel_index(rough.argmin(), rough.shape)
    return kl_inverse(float(loss[place]), float(budget[place[1]])) + float(slack[place])
