"""Consecutive rows that are alike, in the order of the file or of a date.

They are cut into blocks of about even size. A block may hold several runs, which costs little,
whereas a run on both sides of the split would flatter the model.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d

from boostbound.bounds.conditions import FALSE_ALARM
from boostbound.groups import comparing
from boostbound.groups.causes import Cause
from boostbound.groups.comparing import Finding, Integers, SearchedRows, chance_of
from boostbound.groups.sorting import LABEL, sort_keys
from boostbound.tables.columns import Column

_FEWEST_ROWS, _FEWEST_FOR_LONG_RUNS, _PAIRS = 40, 200, 2000
_FEWEST_SPELLS = 25  # a spell is a stretch of one label. Fewer may be sorted files that were joined
_USUALLY = 0.3  # the share of neighbours that must be close
_REACHES = 6  # the longest block is this many times `_reach`
_MOST_BLOCKS = 1000  # more would hardly tighten a promise
_SPANS = 8  # a jump is measured by at most this many pairs of rows

Distances = Callable[[Any, Any], Any]  # between the rows at these places and at those


class _Order:
    """Some rows in one order, with random pairs of neighbours and of strangers among them."""

    def __init__(self, rows: SearchedRows, kept: Integers) -> None:
        self.rows, self.kept, self.labels = rows, kept, rows.labels[kept]
        self.columns = np.ones(len(rows.compared), bool)  # flags those that count in a distance
        # Strangers come from the same part of the file, so that a slow change is no evidence.
        lags = rows.stream.integers(len(kept) // 20, len(kept) // 8, _PAIRS)
        starts = rows.stream.integers(len(kept) - lags)
        places = rows.sample(np.arange(len(kept) - 1), _PAIRS)
        self.strangers, self.neighbours = (starts, starts + lags), (places, places + 1)
        self.changes = np.count_nonzero(np.diff(self.labels))
        by_chance = np.mean([(self.labels[lag:] != self.labels[:-lag]).mean() for lag in lags[:10]])
        self.has_spells = _FEWEST_SPELLS <= self.changes < (len(kept) - 1) * by_chance / 2

    def gaps(self, these: Any, those: Any) -> Any:
        return self.rows.gaps(self.kept[these], self.kept[those])

    def distances(self, these: Any, those: Any) -> Any:
        return self.gaps(these, those)[:, self.columns].sum(1)

    def labels_differ(self, these: Any, those: Any) -> Any:
        return self.labels[these] != self.labels[those]

    def share_alike(self) -> float:
        """The share of neighbours that are close, or 0 if chance may explain it."""
        strangers = self.distances(*self.strangers)
        limit = np.quantile(strangers, comparing.CLOSE)
        close = self.distances(*self.neighbours) < limit
        if chance_of(close.sum(), len(close), 1.5 * comparing.CLOSE) > FALSE_ALARM:
            return 0
        near = self.labels_differ(*self.neighbours)[close].mean()
        far = self.labels_differ(*self.strangers)[strangers <= limit].mean()
        is_telling = close.mean() > _USUALLY or self.has_spells or near < 0.6 * far - 0.02
        return close.mean() if is_telling else 0

    def has_few_long_runs(self) -> bool:
        """Strangers would lie within one long run too, so this compares with classmates instead."""
        if len(self.kept) < _FEWEST_FOR_LONG_RUNS or self.changes >= _FEWEST_SPELLS:
            return False
        these = self.kept[self.neighbours[0]]
        far = self.rows.gaps(these, self.rows.classmates(these)).sum(1).mean()
        return bool(self.distances(*self.neighbours).mean() < comparing.NEARER * far)


def find_runs(
    rows: SearchedRows, kept: Integers, groups: Integers, along: Column | None
) -> Finding | None:
    """`kept` has one row of each of the `groups` so far."""
    if along is not None:
        kept = rows.stream.permutation(kept)  # the order within one date says nothing
        kept = kept[np.argsort(along.values[kept], kind="stable")]
    if len(kept) < _FEWEST_ROWS:
        return None
    order = _Order(rows, kept)
    are_long = order.has_few_long_runs()
    if not (are_long or order.has_spells or order.share_alike()):
        return None

    keys = sort_keys(rows, kept)
    label_is_key = any(key is LABEL for key in keys)
    order.columns[:] = [all(key is not each for key in keys) for each in rows.compared]
    if order.share_alike() > (_USUALLY if label_is_key else 0) or (are_long and all(order.columns)):
        # Columns that change within runs as they do between them would only blur the cuts.
        gain = order.gaps(*order.strangers).mean(0) - order.gaps(*order.neighbours).mean(0)
        best = gain[order.columns].max()
        order.columns &= gain >= best - 0.8 * abs(best)
        first = _cut(rows, np.bincount(groups)[groups[kept]], order.distances)
    elif order.has_spells and not label_is_key:
        # The cuts are even, as cutting where the label changes would let labels choose the split.
        first = np.arange(0, len(kept), _REACHES * _reach(rows, len(kept), order.labels_differ))
    else:
        return None
    blocks = np.repeat(first, np.diff(first, append=len(kept)))
    cause = Cause("runs", along=along.name if along else None)
    return Finding(cause, rows.link(kept, kept[blocks]))


def _drawn(rows: SearchedRows, count: int, distances: Distances, lag: int | None) -> Any:
    """The distances of random rows that lie `lag` apart in the order, or anywhere."""
    these = rows.stream.integers(count - (lag or 0), size=_PAIRS)
    return distances(these, these + lag if lag else rows.stream.integers(count, size=_PAIRS))


def _reach(rows: SearchedRows, count: int, distances: Distances) -> int:
    """How many rows apart two rows have lost half of the likeness that neighbours have."""
    halfway = np.mean([_drawn(rows, count, distances, lag) for lag in (1, None)])
    lag = 2
    while lag < count / 2 and _drawn(rows, count, distances, lag).mean() < halfway:
        lag += lag // 4 + 1
    return lag


def _cut(rows: SearchedRows, sizes: Integers, distances: Distances) -> Integers:
    """Where each block starts: at the next clear jump, or else at the best before it grows long.

    Each place in the order stands for a group, and `sizes` has the number of its rows.
    """
    count, reach = len(sizes), _reach(rows, len(sizes), distances)
    jumps, is_clear = _jumps(rows, count, distances, spans=int(np.clip(reach // 2, 1, _SPANS)))
    shortest = max(reach, count // _MOST_BLOCKS) * sizes.mean()
    longest = max(_REACHES * reach * sizes.mean(), 2 * shortest)
    passed, first = np.append(0, np.cumsum(sizes)), [0]
    while True:
        lengths = np.array([shortest, longest / 2, longest])
        soon, late, last = np.searchsorted(passed, passed[first[-1]] + lengths)
        if is_clear[soon:last].any():
            first.append(soon + is_clear[soon:last].argmax())
        elif last < count:
            first.append(late + jumps[late : max(last, late + 1)].argmax())
        else:
            return np.array(first)


def _jumps(rows: SearchedRows, count: int, distances: Distances, spans: int) -> tuple[Any, Any]:
    """How far the rows before each place are from those after it, and whether a run ends there.

    Several pairs of rows span each place, so that one odd row makes no jump.
    """
    places, jumps = np.arange(count), np.zeros(count)
    for span in range(spans):
        before, after = np.maximum(places - 1 - span, 0), np.minimum(places + span, count - 1)
        jumps += distances(before, after) / spans
    near, far = (np.median(_drawn(rows, count, distances, lag)) for lag in (spans, None))
    is_peak = jumps == maximum_filter1d(jumps, 2 * spans + 1)
    return jumps, is_peak & (jumps > np.sqrt(near * far))
