"""Rows that agree in most cells, whichever those are, as retyped records or coded visits do.

Among independent rows, the more cells may differ, the more pairs there are. Near-copies leave a
valley: many pairs that differ in a few cells, and then hardly any.
"""

import numpy as np
import pandas as pd

from boostbound.groups.causes import Cause
from boostbound.groups.comparing import Finding, Integers, SearchedRows, leaders

_FEWEST_COLUMNS, _FEWEST_PROBES, _PROBED, _TRIES = 6, 8, 100, 60


def find_near_copies(rows: SearchedRows, kept: Integers) -> Finding | None:
    width = len(rows.compared)
    if width < _FEWEST_COLUMNS:
        return None
    codes = np.array([rows.codes(column)[kept] for column in rows.compared])
    codes = (codes + 1).astype(np.min_scalar_type(codes.max() + 1))
    radius = _radius(rows, codes, rows.labels[kept])
    if not radius:
        return None
    # Comparing all pairs is too slow, so only rows that agree in a random set of columns meet.
    these, those = [], []
    for size in rows.stream.integers(1, width - radius + 1, _TRIES):
        chosen = codes[rows.stream.permutation(width)[:size]].astype(np.uint64)
        order = rows.stream.permutation(len(kept))
        met = order[leaders(pd.factorize((rows.salts(size) @ chosen)[order])[0])]
        differing = (codes[:, order] != codes[:, met]).sum(0)
        near = (differing > 0) & (differing <= radius)
        these.append(kept[order[near]])
        those.append(kept[met[near]])
    return Finding(Cause("near-copies"), rows.link(np.concatenate(these), np.concatenate(those)))


def _radius(rows: SearchedRows, codes: np.ndarray, labels: np.ndarray) -> int:
    """In how many cells near-copies may differ, or 0 if there are none."""
    width, count = codes.shape
    probed = rows.sample(np.arange(count), _PROBED)
    # Counts rows by [probed row, number of differing cells, whether the label differs].
    found = np.empty((len(probed), width + 1, 2))
    for tally, row in zip(found, probed, strict=True):
        differing = (codes != codes[:, [row]]).sum(0, dtype=np.uint8)
        cells = 2 * differing + (labels != labels[row])
        tally[:] = np.bincount(cells, minlength=tally.size).reshape(-1, 2)
    found[:, 0] = 0  # equal rows are for the check of copies to judge
    by_chance = 1 - np.square(np.bincount(labels) / count).sum()
    lowest, radius = 0.5, 0  # the valley may hold at most half as many rows as lie inside it
    for limit in range(1, width // 4 + 2):
        inside, valley = found[:, : limit + 1], found[:, limit + 1 : limit + 2 + width // 12]
        mates = inside.sum((1, 2))
        small = (mates > 0) & (mates < count / 25)
        are_small = small.sum() >= max(_FEWEST_PROBES, 0.8 * np.count_nonzero(mates))
        share_labels = inside[..., 1].sum() <= by_chance * mates.sum() / 4
        if are_small and share_labels and (height := valley.sum() / mates.sum()) <= lowest:
            lowest, radius = height, limit
    return radius
