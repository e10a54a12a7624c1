"""Sorts each column once and cuts it into bins, whose class weights a round then adds up.

A few-valued column has a bin for each value, and shares one code with others like it, so that one
addition serves them all. Any other column has bins of about equal size.
"""

from typing import NamedTuple

import numpy as np

from boostbound.boosting.interface import Array, Flags
from boostbound.boosting.jit import helper, kernel

_SAME_VALUE = np.float32(1e-7)  # scikit-learn does not split between closer values
_MAX_CELLS = 2048  # of one shared code


class Bins(NamedTuple):
    values: Array  # [feature, place]: sorted float32
    rows: Array  # [feature, place]: the row there
    positive: Flags
    counts: Array  # [feature]: number of bins
    ends: Array  # [feature, bin]: the place after its last
    group: Array  # [feature]: the code that it is part of
    stride: Array  # [feature]: its place value in that code
    codes: Array  # [group, row]: twice the cell, plus the label
    cell_starts: Array  # [group + 1]: where its cells lie among all


def build_bins(columns: Array, positive: Flags) -> Bins:
    features, count = columns.shape
    most = int(np.clip(1.2 * np.sqrt(count), 2, 256))
    values, rows = np.empty_like(columns), np.empty(columns.shape, np.uint32)
    keys = np.empty(count, np.int64)
    for feature, column in enumerate(columns):
        # Sorting value and row as one integer is several times faster than argsort.
        _pack(column.view(np.int32), keys)
        keys.sort()
        _unpack(keys, column, values[feature], rows[feature])
    counts, ends = np.empty(features, np.int64), np.empty((features, most + 1), np.int64)
    _cut(values, most, counts, ends)

    group, stride = np.empty(features, np.int64), np.empty(features, np.int64)
    sizes: list[int] = []
    for feature in np.argsort(-counts, kind="stable"):
        if not sizes or sizes[-1] * counts[feature] > min(_MAX_CELLS, count // 32):
            sizes.append(1)
        group[feature], stride[feature] = len(sizes) - 1, sizes[-1]
        sizes[-1] *= counts[feature]
    codes = np.tile(positive.astype(np.uint16), (len(sizes), 1))
    cell_starts = np.cumsum([0, *sizes])
    bins = Bins(values, rows, positive, counts, ends, group, stride, codes, cell_starts)
    _write_codes(bins)
    return bins


@kernel
def _pack(bits: Array, keys: Array) -> None:
    for row in range(len(keys)):
        ordered = bits[row] if bits[row] >= 0 else bits[row] ^ 0x7FFFFFFF
        keys[row] = np.int64(ordered) << 32 | row


@kernel
def _unpack(keys: Array, column: Array, values: Array, rows: Array) -> None:
    for place in range(len(keys)):
        rows[place] = np.uint32(keys[place])
        values[place] = column[rows[place]]


@helper
def can_split_before(values: Array, place: int) -> bool:
    return values[np.uint64(place)] > values[np.uint64(place - 1)] + _SAME_VALUE


@kernel
def _cut(values: Array, most: int, counts: Array, ends: Array) -> None:
    count = values.shape[1]
    for feature in range(len(values)):
        column, distinct = values[feature], 1
        for place in range(1, count):
            distinct += can_split_before(column, place)
        # Counting distinct values, not rows, keeps a frequent value from using up the bins.
        per_bin, seen, bins = -(-distinct // most), 0, 0
        for place in range(1, count):
            seen += can_split_before(column, place)
            if seen == per_bin:
                ends[feature, bins] = place
                seen, bins = 0, bins + 1
        ends[feature, bins] = count
        counts[feature] = bins + 1


@kernel
def _write_codes(bins: Bins) -> None:
    for feature in range(len(bins.counts)):
        codes, rows, start = bins.codes[bins.group[feature]], bins.rows[feature], 0
        for number in range(bins.counts[feature]):
            end = bins.ends[feature, number]
            for place in range(start, end):
                codes[rows[np.uint64(place)]] += 2 * number * bins.stride[feature]
            start = end
