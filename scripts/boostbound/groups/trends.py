"""Tests of whether some values, such as a model's mistakes, change with time.

Each chance is a p-value: small if the change is real. Rows whose period is -1 are left out.
"""

from typing import Any

import numpy as np
from scipy.special import chdtrc, kolmogorov, ndtr, stdtr

from boostbound.groups.comparing import Integers

_FEWEST_ROWS, _FEWEST_PERIODS = 40, 4
_END = 0.1  # the share of the rows that count as the latest


class _Series:
    """Standardised values, summed for each period."""

    def __init__(self, periods: Integers, values: Any) -> None:
        periods, values = periods[periods >= 0], values[periods >= 0].astype(float)
        self.varies = len(values) >= _FEWEST_ROWS and values.std() > 1e-9 and np.ptp(periods) > 0
        if self.varies:
            self.spread = values.std()
            values = (values - values.mean()) / self.spread
            places = np.unique(periods, return_inverse=True)[1]
            self.counts, self.sums = np.bincount(places), np.bincount(places, values)
            self.skew, self.kurtosis = np.mean(values**3), np.mean(values**4) - 3
            self.scatter = float(np.sum(self.sums**2 / self.counts))

    def shapes_of_rise(self) -> tuple[Any, Any]:
        """The two shapes that a rise is compared with: a steady slope, and a jump at the end."""
        passed = np.cumsum(self.counts)
        return passed - self.counts / 2, passed > (1 - _END) * passed[-1]

    def chance_along(self, shape: Any) -> float:
        """The chance that the values follow this shape so closely, if rows are independent."""
        shape = shape - np.average(shape, weights=self.counts)
        if (length := np.sqrt(self.counts @ shape**2)) < 1e-9:
            return 1.0
        # Mistakes may be rare, and then their sum is far from normal (Wilson and Hilferty).
        skew = max(self.skew * (self.counts @ shape**3) / length**3, 1e-6)
        z = 6 / skew * (np.cbrt(1 + skew * (shape @ self.sums) / length / 2) - 1) + skew / 6
        return float(ndtr(-z))

    def chance_beyond_scatter(self, shape: Any) -> float:
        """Like `chance_along`, but periods may differ anyway, so each is one observation."""
        if len(self.counts) < _FEWEST_PERIODS:
            return self.chance_along(shape)
        # A period's mean varies by the noise of its rows, and by what sets periods apart.
        weights = 1 / (1 / self.counts + self.variance_between())
        shape, means = (
            (each - np.average(each, weights=weights)) * np.sqrt(weights)
            for each in (shape, self.sums / self.counts)
        )
        fit = shape @ means / max(np.linalg.norm(shape) * np.linalg.norm(means), 1e-300)
        freedom = len(means) - 2
        return float(stdtr(freedom, -fit * np.sqrt(freedom / max(1 - fit**2, 1e-12))))

    def variance_between(self) -> float:
        return max(self.scatter - len(self.counts) + 1, 0.0) / self.counts.sum()


def spread_between(periods: Integers, values: Any) -> float:
    """The standard deviation of the periods' true means."""
    series = _Series(periods, values)
    return float(series.spread * np.sqrt(series.variance_between())) if series.varies else 0.0


def chance_of_scatter(periods: Integers, values: Any) -> float:
    """The chance that the periods differ so much, in no particular order."""
    series = _Series(periods, values)
    if not series.varies:
        return 1.0
    # A chi-square test, widened for short periods of rare mistakes.
    freedom = len(series.counts) - 1
    scale = 1 + max(series.kurtosis, 0) * np.sum(1 / series.counts) / (2 * freedom)
    return float(chdtrc(freedom / scale, series.scatter / scale))


def chance_of_change(periods: Integers, values: Any) -> float:
    """The chance of such a rise, fall or passing change. Three tests triple the least chance."""
    series = _Series(periods, values)
    if not series.varies:
        return 1.0
    bridge = kolmogorov(np.abs(np.cumsum(series.sums)).max() / np.sqrt(series.counts.sum()))
    return 3 * min(bridge, chance_of_rise(periods, values), chance_of_rise(periods, -1.0 * values))


def chance_of_rise(periods: Integers, values: Any) -> float:
    """The chance of so steep a rise or so high an end, if the values do not depend on time."""
    series = _Series(periods, values)
    return 2 * min(map(series.chance_along, series.shapes_of_rise())) if series.varies else 1.0


def chances_of_rise_by_period(periods: Integers, values: Any) -> tuple[float, float]:
    """The chances of so steep a rise and so high an end, if periods differ in random order."""
    series = _Series(periods, values)
    if not series.varies:
        return 1.0, 1.0
    steady, jump = map(series.chance_beyond_scatter, series.shapes_of_rise())
    return steady, jump
