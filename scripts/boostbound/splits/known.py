"""The values that the training rows had, in the columns where new rows seldom bring others.

The test rows say nothing of a ninth hospital if all of them came from the known eight. So a row
with such a value lies outside the promise.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from boostbound.groups import Partition
from boostbound.model.vote import Flags
from boostbound.tables.columns import NUMBER, Column
from boostbound.tables.encoding import category_places

_SELDOM = 0.01  # of the test rows
# A column with more numbers than these measures something, and a new one is nothing new.
_MOST_FRACTIONS, _MOST_WHOLE_NUMBERS = 100, 2000


def known_values(columns: list[Column], partition: Partition) -> dict[str, list[Any]]:
    """By column, as plain data. A blank is "" among categories, and None among numbers."""
    found = {}
    for column in columns:
        known = _distinct(column.values[partition.train])
        if column.kind == NUMBER and column.name not in partition.units.doubtful:
            is_whole = not (known % 1 > 0).any()
            if len(known) > (_MOST_WHOLE_NUMBERS if is_whole else _MOST_FRACTIONS):
                continue
        if _share_of_new(column, known, partition) < _SELDOM:
            found[column.name] = [None if pd.isna(each) else each for each in list(known)]
    return found


def without_new_values(columns: list[Column], partition: Partition) -> Partition:
    """Leaves out the test rows with a new value in a column that may name subjects.

    The promise is then for its known values alone, not for a mixture that suits neither kind. If
    most test rows have new values, as in a second file, it is for those.
    """
    kept = np.ones(len(partition.test), bool)
    for column in columns:
        if column.name in partition.units.doubtful and len(kept):
            known = _distinct(column.values[partition.train])
            is_old = is_known(known, column.values[partition.test])
            if 0.5 < is_old.mean() <= 1 - _SELDOM:
                kept &= is_old
    return partition.testing(kept) if kept.any() else partition


def is_known(known: Sequence[Any], values: Any) -> Flags:
    if isinstance(values, pd.Categorical):
        return category_places(known, values) >= 0
    numbers = np.array(known, float)  # in order, with any blank last
    if (numbers % 1 > 0).any():  # a fraction may come in single precision, but no long code can
        numbers, values = numbers.astype(np.float32), values.astype(np.float32)
    found = numbers.take(np.searchsorted(numbers, values), mode="clip") == values
    return found | np.isnan(values) if np.isnan(numbers[-1]) else found


def _distinct(values: Any) -> Any:
    if isinstance(values, pd.Categorical):
        return values.categories[np.unique(values.codes)].tolist()
    return np.sort(pd.unique(values))


def _share_of_new(column: Column, known: Sequence[Any], partition: Partition) -> float:
    """Among the test rows. Without any, a value that occurs once stands for a new one."""
    if len(partition.test):
        return float(1 - is_known(known, column.values[partition.test]).mean())
    values = pd.Series(column.values[partition.train[partition.train_picks]])
    return float(1 - values.duplicated(keep=False).mean())
