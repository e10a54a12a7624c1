"""Cuts time into periods, such as the weeks of the calendar, and picks those to hold out."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boostbound.groups.comparing import Integers
from boostbound.tables.columns import Column

FEWEST_HELD_OUT = 20  # the next period is worse than all of these with a chance below 5%
_LATEST_HELD_OUT = 5
_AMPLE_ROWS, _FEWEST_ROWS, _MOST_PERIODS = 100, 10, 400
_CALENDAR = "hour", "day", "week", "month", "quarter", "year"

Length = str | float  # a word of `_CALENDAR`, or by how much a number advances in one period


class Periods(NamedTuple):
    length: Length
    ids: Integers  # each row's period, from 0 in the order of time, or -1 for a blank time
    starts: Any  # each period's first moment

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.ids + 1)[1:]

    @property
    def usual_rows(self) -> int:
        return int(np.median(self.sizes))

    @property
    def full(self) -> Integers:
        """The periods with at least a third of the usual rows. The others' error is mere noise."""
        return np.flatnonzero(3 * self.sizes >= self.usual_rows)

    @property
    def are_enough(self) -> bool:
        """Whether there are enough periods to learn from some and hold out the others."""
        return len(self.full) >= 2 * FEWEST_HELD_OUT and self.usual_rows >= _FEWEST_ROWS

    def held_out(self, seed: int, repeat: int = 0) -> Any:
        """Flags the rows of a third of the periods: the latest few, and others from all over."""
        full = self.full
        count = max(len(full) // 3, FEWEST_HELD_OUT) - _LATEST_HELD_OUT
        stretches = np.array_split(full[:-_LATEST_HELD_OUT], count)
        drawn = list(map(np.random.default_rng([seed, repeat]).choice, stretches))
        return np.isin(self.ids, [*drawn, *full[-_LATEST_HELD_OUT:]])

    def name_of(self, period: int) -> str:
        start = self.starts[period]
        if not isinstance(self.length, str):
            return f"{start:.12g}" if self.length == 1 else f"from {start:.12g}"
        moment = np.datetime64(int(start), "s").item()
        forms = {"hour": "%Y-%m-%d %H:00", "day": "%Y-%m-%d", "week": "week of %Y-%m-%d"}
        forms |= {"month": "%Y-%m", "quarter": f"%Y Q{(moment.month + 2) // 3}", "year": "%Y"}
        return moment.strftime(forms[self.length])


def periods_of(clock: Column) -> Periods:
    """The shortest periods that have ample rows, as what holds in each week holds in a month."""
    places, times = pd.factorize(clock.values, sort=True)
    cuts = [_cut(times, places, length) for length in _lengths(clock, times)]
    # Where two lengths cut alike, the longer counts: dates a week apart are weeks, not hours.
    ways = [one for one, longer in pairwise(cuts) if len(one.starts) > len(longer.starts)]
    ways.append(cuts[-1])
    if enough := [each for each in ways if each.are_enough]:
        few = [each for each in enough if len(each.starts) <= _MOST_PERIODS]
        return next((each for each in few if each.usual_rows >= _AMPLE_ROWS), enough[-1])
    several = [each for each in ways if len(each.starts) > 1] or ways
    return next((each for each in several if each.usual_rows >= _FEWEST_ROWS), several[-1])


def periods_like(clock: Column, length: Length) -> Periods:
    places, times = pd.factorize(clock.values, sort=True)
    return _cut(times, places, length)


def _lengths(clock: Column, times: Any) -> list[Length]:
    if clock.how["form"] not in ("number", "order"):
        return list(_CALENDAR)
    longest = np.ceil(np.log10(np.ptp(times) or 1))
    powers = np.arange(longest - 4, longest)
    return [float(step * 10.0**power) for power in powers for step in (1, 2, 5)]


def _cut(times: Any, places: Integers, length: Length) -> Periods:
    """`times` are the distinct times, and `places` has each row's place among them, or -1."""
    starts, periods = np.unique(_starts(times, length), return_inverse=True)
    return Periods(length, np.append(periods, -1)[places], starts)


def _starts(times: Any, length: Length) -> Any:
    if not isinstance(length, str):
        return np.floor(times / length + 1e-9) * length
    moments = times.astype("M8[s]")
    if length == "week":  # NumPy's weeks begin on Thursday
        shift = np.timedelta64(3, "D")
        starts = (moments + shift).astype("M8[W]") - shift
    elif length == "quarter":
        months = moments.astype("M8[M]")
        starts = months - months.astype(int) % 3
    else:
        resolutions = {"hour": "M8[h]", "day": "M8[D]", "month": "M8[M]"}
        starts = moments.astype(resolutions.get(length, "M8[Y]"))
    return starts.astype("M8[s]").astype(float)
