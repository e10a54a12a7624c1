"""Divides rows between training and test, with no unit on both sides."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from boostbound.bounds.conditions import FALSE_ALARM
from boostbound.bounds.held_out import HeldOutRows
from boostbound.groups import drift, trends
from boostbound.groups.comparing import Integers, codes_of, firsts
from boostbound.groups.search import Groups

# Chances of a rise in error below which a promise is withdrawn.
_AMONG_LATEST, _AT_RANDOM = 0.01, 0.0005


@dataclass(frozen=True)
class Partition:
    units: Groups
    train: Integers  # row numbers, shuffled
    test: Integers
    left_out: int  # rows on neither side, as their unit is on the other
    outside: int = 0  # rows that are held out but not tested, as the promise does not cover them

    @cached_property
    def train_picks(self) -> Integers:
        """Places in `train` of one row of each unit: the first, which is a random one."""
        return firsts(self.units.ids[self.train])

    @cached_property
    def test_picks(self) -> Integers:
        return firsts(self.units.ids[self.test])

    @property
    def held_out(self) -> HeldOutRows:
        units = self.units
        periods = units.periods[0].ids[self.test] + 1 if units.held_out == "periods" else None
        return HeldOutRows(units.ids[self.test], units.largest, periods)

    def testing(self, kept: Any) -> "Partition":
        """With only the test rows that are flagged."""
        test = self.test[kept]
        return replace(self, test=test, outside=len(self.test) - len(test))


def split(
    units: Groups, test_share: float, seed: int, repeat: int = 0, rows: Any = None
) -> Partition:
    """With `rows`, only those are divided, as for validation within the training rows.

    For independent rows and repeat 0, this is scikit-learn's `train_test_split`.
    """
    stream = np.random.RandomState([seed, repeat] if repeat else seed)
    is_inner = rows is not None
    rows = np.sort(rows) if is_inner else np.flatnonzero(~units.copied)
    ids = pd.factorize(units.ids[rows])[0]
    order = stream.permutation(count := ids.max() + 1)
    drawn = _first_of(order, test_share)
    in_test, in_train = drawn[ids], ~drawn[ids]
    if units.given_test is not None and not is_inner:
        in_train = ~units.given_test[rows]
        in_test = ~in_train & ~np.isin(ids, ids[in_train])
    elif units.time is not None and test_share:
        if units.held_out == "latest":
            timely = _latest(units.time.values[rows], ids, test_share)
        elif is_inner:
            periods = pd.factorize(units.periods[0].ids[rows])[0]
            timely = _first_of(stream.permutation(periods.max() + 1), test_share)[periods]
        else:
            timely = units.periods[0].held_out(seed, repeat)[rows]
        # A unit with rows both in and out of the tested time gives one side those of that side.
        has_timely, has_other = np.bincount(ids, timely) > 0, np.bincount(ids, ~timely) > 0
        tested = has_timely & (drawn | ~has_other)
        if tested.any() and (has_other & ~tested).any():
            in_test, in_train = timely & tested[ids], ~timely & ~tested[ids]

    shuffled = order if count == len(rows) else stream.permutation(len(rows))
    train, test = rows[shuffled[in_train[shuffled]]], rows[shuffled[in_test[shuffled]]]
    return Partition(units, train, test, len(rows) - len(train) - len(test))


def _first_of(order: Integers, share: float) -> Any:
    """Flags that share of the numbers, but never all."""
    drawn = np.zeros(len(order), bool)
    drawn[order[: min(int(np.ceil(share * len(order))), len(order) - 1)]] = True
    return drawn


def objection(partition: Partition, wrong: Any) -> str | None:
    """Why no promise is justified, where `wrong` flags the mistakes on the test rows."""
    units, test = partition.units, partition.test
    if units.refusal:
        return units.refusal
    if units.given_test is not None and not len(test):
        return "Every test row belongs to a group of the training rows, so none is held out."
    if not len(test):
        return None
    for clock, periods in zip(units.clocks, units.periods, strict=True):
        if units.held_out == "periods":
            if drift.is_rising(periods.ids[test], wrong, strictness=10):
                return drift.rising(clock)
            continue
        rows, mistakes = test[partition.test_picks], wrong[partition.test_picks]
        level = _AMONG_LATEST if units.held_out == "latest" else _AT_RANDOM
        if trends.chance_of_rise(codes_of(clock.values[rows]), mistakes) < level:
            return drift.rising(clock)
        # The quick model of the search may be blind to what this one has learnt.
        scatter = drift.chance_of_marked_scatter(periods.ids[rows], mistakes, mistakes)
        if scatter < FALSE_ALARM and units.given_test is None:
            return drift.unsteady(clock, periods)
    return None


def _latest(times: Any, ids: Integers, share: float) -> Any:
    """Flags the latest rows, which hold about `share` of the units. Blank times are early."""
    dated = ~np.isnan(times)
    moments, places = np.unique(times[dated], return_inverse=True)
    if len(moments) < 2:
        return np.zeros(len(times), bool)
    mass = np.bincount(places, 1 / np.bincount(ids)[ids[dated]])
    later = 1 - np.cumsum(mass)[:-1] / mass.sum()
    return times > moments[np.abs(later - share).argmin()]
