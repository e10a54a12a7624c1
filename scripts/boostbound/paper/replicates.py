"""One number from each replicate, and 95% intervals for its mean.

The fits of one repeat share a seed, so a repeat is one trial however many fits it has.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from boostbound.experiments.results import Results
from boostbound.experiments.tables import FIT

_TAIL = 0.025  # the chance of missing on each side of an interval
_STAKES = np.array([0.1, 0.3, 0.6, 1.0])  # fixed before any data, as the proof needs


class Mean(NamedTuple):
    estimate: float
    low: float
    high: float


def outwards(low: Any, high: Any, digits: int) -> tuple[Any, Any]:
    """An interval's ends, rounded so that it never shrinks."""
    scale = 10**digits
    return np.floor(low * scale + 1e-9) / scale, np.ceil(high * scale - 1e-9) / scale + 0.0


def t_radius(deviation: Any, count: int, comparisons: int = 1) -> Any:
    """Half the width of Student's interval, widened so that all `comparisons` hold together."""
    return special.stdtrit(count - 1, 1 - _TAIL / comparisons) * deviation / math.sqrt(count)


def mean_of(values: pd.Series, comparisons: int = 1) -> Mean:
    radius = t_radius(values.std(), len(values), comparisons)
    return Mean(values.mean(), values.mean() - radius, values.mean() + radius)


def mean_of_shares(shares: pd.Series) -> Mean:
    """An interval that is valid for any distribution on 0 to 1, even if every share is 100%.

    Student's interval would then have no width, and miss the rare seed that goes badly.
    """
    values = shares.to_numpy(float).clip(0, 1)
    return Mean(float(values.mean()), _least_mean(values), 1 - _least_mean(1 - values))


def _least_mean(values: Any) -> float:
    """A lower limit on the mean: the least that a bet on the values exceeding it fails to refute.

    At the true mean the bet is fair, so it wins 1 / _TAIL with a chance of at most _TAIL (Markov).
    """

    def surplus(mean: float) -> float:
        with np.errstate(divide="ignore"):
            wealth = np.log1p(np.outer(_STAKES, values / mean - 1)).sum(axis=1)
        return float(special.logsumexp(wealth) + math.log(_TAIL / len(_STAKES)))

    least = 1e-9
    return optimize.brentq(surplus, least, 1) if surplus(least) > 0 else 0.0


def beside_curve(fits: pd.DataFrame, bounds: pd.DataFrame, bound: str) -> pd.DataFrame:
    """The fits that gave a model, with the curve's `value` and whether they are `below` it."""
    values = bounds.loc[bounds["bound"] == bound, [*FIT, "value"]]
    fitted = fits[fits["status"] == "ok"].merge(values, how="left")
    return fitted.assign(below=fitted["test_error"] <= fitted["value"])


def weighted(results: Results, fits: pd.DataFrame) -> pd.DataFrame:
    """One series' fits, each with the `weight` of the stretch of the figure that is nearest it."""
    swept = fits[results.sweep]
    grid, span = np.unique(swept), results.settings["span"]
    first, last = min(span[0], grid[0]), max(span[1], grid[-1])
    edges = [first - 0.5, *(grid[1:] + grid[:-1]) / 2, last + 0.5]
    return fits.assign(weight=swept.map(dict(zip(grid, np.diff(edges), strict=True))))


def shares(fits: pd.DataFrame, flags: pd.Series) -> pd.Series:
    """For each replicate, the weighted share of its fits that are flagged."""
    weights, repeats = fits["weight"], fits["repeat"]
    return weights.where(flags, 0.0).groupby(repeats).sum() / weights.groupby(repeats).sum()
