"""Which columns a file is sorted by. Such an order says nothing of runs, or of time."""

from typing import Any

import numpy as np
import pandas as pd

from boostbound.groups.comparing import Integers, SearchedRows
from boostbound.tables.columns import Column

LABEL = None  # stands for the label among the columns


def sort_keys(rows: SearchedRows, kept: Integers) -> list[Column | None]:
    """The columns that the `kept` rows are sorted by, the leading one first."""
    others = [each for each in rows.columns if not each.is_feature and each.values is not None]
    columns = [*rows.compared, *others]
    codes = {place: rows.codes(each)[kept] for place, each in enumerate(columns)}
    codes[len(columns)] = rows.labels[kept]
    ordered = [not isinstance(each.values, pd.Categorical) for each in columns] + [False]
    keys, tied = [], np.ones(len(kept) - 1, bool)  # whether a row equals the next in all keys
    while tied.any():
        changes = {place: np.count_nonzero(np.diff(each)[tied]) for place, each in codes.items()}
        # The coarsest column goes first, as a row number is in order whatever the sort was by.
        for _, place in sorted((count, place) for place, count in changes.items() if count):
            is_sorted = _monotone if ordered[place] else _contiguous
            if is_sorted(codes[place], tied):
                tied &= np.diff(codes.pop(place)) == 0
                keys.append(columns[place] if place < len(columns) else LABEL)
                break
        else:
            break
    return keys


def _monotone(codes: Any, tied: Any) -> bool:
    """Whether, among tied rows, the values only rise or only fall, but for a few strays."""
    blanks_last = np.where(codes < 0, codes.max() + 1, codes)
    signs = np.sign(np.diff([codes, blanks_last])[:, tied])
    return bool((np.abs(signs.sum(1)) >= 0.9 * np.abs(signs).sum(1)).any())


def _contiguous(codes: Any, tied: Any) -> bool:
    """Whether, among tied rows, equal values stand together, but for a few strays."""
    blocks = np.append(0, np.cumsum(~tied))
    fewest_changes = len(pd.unique(blocks * (codes.max() + 2) + codes + 1)) - blocks[-1] - 1
    return bool(np.count_nonzero(np.diff(codes)[tied]) <= 1.1 * fewest_changes + 2)
