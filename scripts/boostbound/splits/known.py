"""The values that the training rows had, in the columns where new rows seldom bring others.

The test rows say nothing of a ninth hospital if all of them came from the known eight. So a row
with such a value lies outside the promise.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from boostbound.model.vote import Array, Flags
from boostbound.tables.columns import NUMBER, Column
from boostbound.tables.encoding import category_places

_SELDOM = 0.01  # new values are seldom if less than this share of the test rows have one
# A column with more distinct numbers than this is a measurement, for which new values are normal.
_MOST_FRACTIONS, _MOST_WHOLE_NUMBERS = 100, 2000


def known_values(
    columns: Sequence[Column], doubtful: Collection[str], train: Array, picks: Any, test: Array
) -> dict[str, list[Any]]:
    """Each column's known values as plain data. A blank is "" in text, and None among numbers.

    `train` and `test` are row numbers, and `picks` takes one row of each group from `train`.
    """
    found = {}
    for column in columns:
        known = _distinct(column.values[train])
        if column.kind == NUMBER and column.name not in doubtful:
            is_whole = not (known % 1 > 0).any()
            if len(known) > (_MOST_WHOLE_NUMBERS if is_whole else _MOST_FRACTIONS):
                continue
        if len(test):
            usual = is_known(known, column.values[test])
        else:  # a value that occurs only once stands for a new one
            usual = pd.Series(column.values[train[picks]]).duplicated(keep=False)
        if 1 - usual.mean() < _SELDOM:
            found[column.name] = [None if pd.isna(each) else each for each in list(known)]
    return found


def without_new_values(doubtful: Sequence[Column], train: Array, test: Array) -> Array:
    """The test rows, but for those with a new value in a column that may name groups.

    The promise is then for known values alone, not for a mixture of known and new ones. If most
    test rows have new values, as in a second file, they all stay and the promise is for such rows.
    """
    if not len(test):
        return test
    kept = np.ones(len(test), bool)
    for column in doubtful:
        is_old = is_known(_distinct(column.values[train]), column.values[test])
        if 0.5 < is_old.mean() <= 1 - _SELDOM:
            kept &= is_old
    return test[kept] if kept.any() else test


def is_known(known: Sequence[Any], values: Any) -> Flags:
    if isinstance(values, pd.Categorical):
        return category_places(known, values) >= 0
    numbers = np.array(known, float)  # in order, with any blank last
    if (numbers % 1 > 0).any():  # fractions may come as float32, which would blur whole numbers
        numbers, values = numbers.astype(np.float32), values.astype(np.float32)
    found = numbers.take(np.searchsorted(numbers, values), mode="clip") == values
    return found | np.isnan(values) if np.isnan(numbers[-1]) else found


def _distinct(values: Any) -> Any:
    if isinstance(values, pd.Categorical):
        return values.categories[np.unique(values.codes)].tolist()
    return np.sort(pd.unique(values))
