"""Draws which rows train and which test."""

from typing import Any

import numpy as np
import pandas as pd

from boostbound.groups.comparing import Integers
from boostbound.groups.search import Groups
from boostbound.model.vote import Flags


def choose_sides(
    groups: Groups, test_share: float, seed: int, repeat: int = 0, within: Integers | None = None
) -> tuple[Integers, Integers]:
    """The numbers of the training rows and of the test rows, shuffled. No group is in both.

    `within` has the rows to divide, for a validation among the training rows. For independent
    rows and repeat 0, this is scikit-learn's `train_test_split`.
    """
    stream = np.random.RandomState([seed, repeat] if repeat else seed)
    rows = np.flatnonzero(~groups.copied) if within is None else np.sort(within)
    ids = pd.factorize(groups.ids[rows])[0]
    order = stream.permutation(ids.max() + 1)
    drawn = _first_of(order, test_share)
    in_test, in_train = drawn[ids], ~drawn[ids]
    if groups.given_test is not None and within is None:
        in_train = ~groups.given_test[rows]
        in_test = ~in_train & ~np.isin(ids, ids[in_train])
    elif groups.time is not None and test_share:
        if groups.held_out == "latest":
            in_test_time = _latest(groups.time.values[rows], ids, test_share)
        elif within is None:
            in_test_time = groups.periods[0].held_out(seed, repeat)[rows]
        else:
            periods = pd.factorize(groups.periods[0].ids[rows])[0]
            in_test_time = _first_of(stream.permutation(periods.max() + 1), test_share)[periods]
        # A group with rows in both times goes to the side that it drew, and loses its other rows.
        has_test_time = np.bincount(ids, in_test_time) > 0
        has_other = np.bincount(ids, ~in_test_time) > 0
        tested = has_test_time & (drawn | ~has_other)
        if tested.any() and (has_other & ~tested).any():
            in_test, in_train = in_test_time & tested[ids], ~in_test_time & ~tested[ids]

    shuffled = order if len(order) == len(rows) else stream.permutation(len(rows))
    return rows[shuffled[in_train[shuffled]]], rows[shuffled[in_test[shuffled]]]


def held_out_share(groups: int) -> float:
    """The share that makes the promise tightest: half of up to 300 groups, then slowly less."""
    return round(0.5 * (300 / max(groups, 300)) ** 0.11, 2)


def _first_of(order: Integers, share: float) -> Flags:
    """Flags the numbers in the first `share` of a permutation, but never all of them."""
    drawn = np.zeros(len(order), bool)
    drawn[order[: min(int(np.ceil(share * len(order))), len(order) - 1)]] = True
    return drawn


def _latest(times: Any, ids: Integers, share: float) -> Flags:
    """Flags the latest rows, which hold about `share` of the groups. Blank times are early."""
    dated = ~np.isnan(times)
    moments, places = np.unique(times[dated], return_inverse=True)
    if len(moments) < 2:
        return np.zeros(len(times), bool)
    weights = np.bincount(places, 1 / np.bincount(ids)[ids[dated]])  # each group weighs 1 in all
    later = 1 - np.cumsum(weights)[:-1] / weights.sum()
    return times > moments[np.abs(later - share).argmin()]
