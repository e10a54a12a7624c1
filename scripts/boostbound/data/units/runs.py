"""Consecutive rows that are alike, in the order of the file or of a date.

They are cut into blocks of about even size. A block may hold several runs, which costs little,
whereas a run on both sides of the split would flatter the model.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.ndimage import maximum_filter1d

from boostbound.bounds.conditions import FALSE_ALARM
from boostbound.data.columns import Column
from boostbound.data.units.rows import CLOSE, Finding, Integers, Rows, chance_of, linked
from boostbound.data.units.sorting import LABEL, sort_keys

_FEWEST_ROWS, _PAIRS = 40, 2000
_FEWEST_SPELLS = 25  # of one label; fewer may be sorted files that were joined
_USUALLY = 0.3  # the share of neighbours that must be close
_FEWEST_FOR_LONG_RUNS, _NEARER = 200, 0.75
_REACHES = 6  # in the longest block
_MOST_BLOCKS = 1000  # more would hardly tighten a promise
_SPANS = 8  # pairs of rows by which a jump is measured

Distances = Callable[[Any, Any], Any]  # between the rows at these places and at those


def find_runs(rows: Rows, kept: Integers, units: Integers, along: Column | None) -> Finding | None:
    """`kept` has one row of each of the `units` so far."""
    if along is not None:
        kept = rows.stream.permutation(kept)  # the order within one date says nothing
        kept = kept[np.argsort(along.values[kept], kind="stable")]
    if len(kept) < _FEWEST_ROWS:
        return None
    columns = np.ones(len(rows.compared), bool)

    def distances(these: Any, those: Any) -> Any:
        return rows.gaps(kept[these], kept[those])[:, columns].sum(1)

    # Strangers come from the same part of the file, so that a slow change is no evidence.
    lags = rows.stream.integers(len(kept) // 20, len(kept) // 8, _PAIRS)
    starts = rows.stream.integers(len(kept) - lags)
    places = rows.some(np.arange(len(kept) - 1), _PAIRS)

    labels = rows.labels[kept]
    changes = np.diff(labels) != 0
    by_chance = np.mean([(labels[lag:] != labels[:-lag]).mean() for lag in lags[:10]])
    cause = {"kind": "runs", "along": along and along.name}

    def share_alike() -> float:
        """Of neighbours, if many are close, or if some are and share labels unusually often."""
        strangers = distances(starts, starts + lags)
        limit = np.quantile(strangers, CLOSE)
        close = places[distances(places, places + 1) < limit]
        if chance_of(len(close), len(places), 1.5 * CLOSE) > FALSE_ALARM:
            return 0
        share = len(close) / len(places)
        differ = (labels[starts] != labels[starts + lags])[strangers <= limit].mean()
        return share if share > _USUALLY or changes[close].mean() < 0.6 * differ - 0.02 else 0

    in_spells = _FEWEST_SPELLS <= changes.sum() < len(changes) * by_chance / 2
    in_few_runs = _are_few_runs(rows, labels, distances)
    if not (in_spells or in_few_runs or share_alike()):
        return None
    keys = sort_keys(rows, kept)
    label_is_key = any(key is LABEL for key in keys)
    columns = np.array([all(key is not each for key in keys) for each in rows.compared], bool)
    alike = share_alike() > (_USUALLY if label_is_key else 0)
    if not (alike or (in_few_runs and columns.all())):
        if label_is_key or not in_spells:
            return None
        # To cut where the label changes would let the labels choose the split.
        reach = _reach(rows, len(kept), lambda these, those: labels[these] != labels[those])
        first = np.arange(0, len(kept), _REACHES * reach)
    else:
        # Columns that change within runs as they do between them would only blur the cuts.
        far = rows.gaps(kept[starts], kept[starts + lags]).mean(0)
        gain = far - rows.gaps(kept[places], kept[places + 1]).mean(0)
        columns &= gain >= gain[columns].max() / 5
        first = _cut(rows, np.bincount(units)[units[kept]], distances)
    blocks = np.repeat(first, np.diff(first, append=len(kept)))
    return Finding(cause, linked(rows.count, kept, kept[blocks]))


def _are_few_runs(rows: Rows, labels: Any, distances: Distances) -> bool:
    """So long that they fill a part of the file. Neighbours are then nearer than classmates."""
    if len(labels) < _FEWEST_FOR_LONG_RUNS:
        return False
    order = rows.stream.permutation(len(labels))
    order = order[np.argsort(labels[order], kind="stable")]
    places = rows.some(np.arange(len(labels) - 1), _PAIRS)
    return (
        distances(places, places + 1).mean()
        < _NEARER * distances(order[places], order[places + 1]).mean()
    )


def _drawn(rows: Rows, count: int, distances: Distances, lag: int | None) -> Any:
    """The distances of random rows that lie `lag` apart in the order, or anywhere."""
    these = rows.stream.integers(count - (lag or 0), size=_PAIRS)
    return distances(these, these + lag if lag else rows.stream.integers(count, size=_PAIRS))


def _reach(rows: Rows, count: int, distances: Distances) -> int:
    """How many rows apart two rows have lost half of the likeness that neighbours have."""
    halfway, lag = np.mean([_drawn(rows, count, distances, each) for each in (1, None)]), 2
    while lag < count / 2 and _drawn(rows, count, distances, lag).mean() < halfway:
        lag += lag // 4 + 1
    return lag


def _cut(rows: Rows, sizes: Integers, distances: Distances) -> Integers:
    """Where each block starts: at the next clear jump, or else at the best before it grows long.

    Each place in the order stands for so many rows as `sizes` says.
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


def _jumps(rows: Rows, count: int, distances: Distances, spans: int) -> tuple[Any, Any]:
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
