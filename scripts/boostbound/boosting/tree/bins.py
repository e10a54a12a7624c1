"""Sorts each column once and cuts it into bins, for any number of fits to the same rows.

An *edge* lies between two bins, or at either end. A *plane* holds one number for each edge of each
feature. Features lie in *blocks* of eight *lanes*, edge by edge, so that one vector instruction
treats an edge of all eight. A row's *code* says which bin it is in.
"""

from typing import NamedTuple

import numpy as np

from boostbound.boosting.jit import helper, kernel
from boostbound.boosting.threads import Team, row_blocks
from boostbound.boosting.tree.columns import are_apart, float32_columns, key_of
from boostbound.model.vote import Array

LANES = 8
_MAX_BINS, _SHARED_CELLS = 2048, 2048  # the second limits the values of a shared code

FEATURE = np.dtype(
    [
        ("bins", "i8"),
        ("constant", "i8"),  # whether all its values are the same
        ("lane", "i8"),  # counted through all blocks
        ("start", "i8"),  # where its first edge is in a plane
        ("shared_start", "i8"),  # the same for the code that it shares with other features
        ("stride", "i8"),  # what one of its bins counts for in that code, like a digit's place
        ("cells", "i8"),  # how many values that code has
    ]
)
# `mixed` is the number of rows in the block's largest bin that can be split.
BLOCK = np.dtype([("start", "i8"), ("end", "i8"), ("lanes", "i8"), ("mixed", "i8")])


class Bins(NamedTuple):
    keys: Array  # [feature, row]: see `key_of`
    rows: Array  # [feature, place]: the row at that place in sorted order
    places: Array  # a plane: the number of rows before each edge
    features: Array
    blocks: Array  # the features' own, and then those of the shared codes
    codes: Array  # [block, row, lane]: where in the block the edge after the row's bin is
    own_blocks: int  # how many of the blocks are the features' own
    share_from: int  # the number of rows from which the shared codes save time


def build_bins(X: Array, classes: int = 2, threads: int = 1) -> Bins:
    """The number of `classes` only tunes the bins' size. Any bins give the same trees."""
    count, width = X.shape
    team = Team(threads if X.size > 2**18 else 1)  # a small table is done before threads start
    columns, all_features = np.empty((width, count), np.float32), np.arange(width)
    team.map(lambda at: float32_columns(X[at], all_features, columns, at.start), row_blocks(count))
    keys, rows = columns.view(np.uint32), np.empty((width, count), np.uint32)
    # Finer bins cost more to add up, and coarser ones are read row by row more often.
    target = min(max(int(1.2 * np.sqrt(2 * count / max(classes, 2))), 2), 256)
    target = max(target, min(count // (256 * classes), _MAX_BINS))
    edges = np.empty((width, 2 * target + 3), np.int64)  # frequent values can double the bins

    def sort(feature: int) -> tuple[int, int, bool]:
        # Sorting value and row as one integer is several times faster than argsort.
        pairs, as_bytes = np.empty(count, np.uint64), np.empty(count, np.uint8)
        if _pair_up(keys[feature], pairs, as_bytes):
            pairs = pairs.take(as_bytes.argsort(kind="stable"))  # a radix sort
        else:
            pairs.sort()
        return _cut(pairs, target, rows[feature], edges[feature])

    cuts = team.map(sort, range(width))
    features, blocks, share_from = _lay_out(cuts, min(_SHARED_CELLS, count // (16 * classes)))
    own_blocks = -(-width // LANES)  # rounded up
    codes = np.zeros((len(blocks), count, LANES), np.uint16)
    places = np.empty(blocks["end"][own_blocks - 1], np.int64)
    bins = Bins(keys, rows, places, features, blocks, codes, own_blocks, share_from)

    def write(thread: int) -> None:
        _write_codes(bins, thread, team.size, edges, np.empty(count, np.uint16))

    team.map(write, range(min(team.size, width)))
    if len(blocks) > own_blocks:
        team.map(lambda at: _write_shared_codes(bins, at.start, at.stop), row_blocks(count))
    return bins


@kernel
def _pair_up(column: Array, pairs: Array, as_bytes: Array) -> bool:
    """Turns the column into keys, and pairs each with its row. True if all values fit a byte."""
    differences = 0
    for row in range(len(pairs)):
        bits = column[row]
        as_bytes[row] = np.int32(min(abs(np.uint32(bits).view(np.float32)), np.float32(255)))
        differences |= bits ^ np.float32(as_bytes[row]).view(np.uint32)
        column[row] = key_of(bits)
        pairs[row] = np.uint64(column[row]) << np.uint64(32) | np.uint64(row)
    return differences == 0


@helper
def _differ(pairs: Array, lower: int, upper: int) -> bool:
    high = np.uint64(32)
    return are_apart(
        np.uint32(pairs[np.uint64(lower)] >> high), np.uint32(pairs[np.uint64(upper)] >> high)
    )


@kernel
def _cut(pairs: Array, target: int, rows: Array, edges: Array) -> tuple[int, int, bool]:
    """Cuts sorted `pairs` into bins of equally many distinct values, or of one frequent value.

    Returns their number, the size of the largest that can be split, and whether no value differs.
    """
    count, distinct = len(pairs), 1
    for place in range(1, count):
        rows[np.uint64(place)] = _differ(pairs, place - 1, place)  # borrowed to mark new values
        distinct += rows[np.uint64(place)]
    values_per_bin, rows_per_bin = -(-distinct // target), 2 * count // target + 1
    # A bin ends when it has its share of values, or before a value that would overfill it.
    bins = values = value_start = edges[0] = 0
    for place in range(1, count + 1):
        if place < count and not rows[np.uint64(place)]:
            continue
        if values and place - edges[bins] > rows_per_bin:
            bins, values = bins + 1, 0
            edges[bins] = value_start
        values, value_start = values + 1, place
        if values == values_per_bin or place == count:
            bins, values = bins + 1, 0
            edges[bins] = place
    for place in range(count):
        rows[place] = np.uint32(pairs[place])
    mixed = 0
    for edge in range(bins):
        if _differ(pairs, edges[edge], edges[edge + 1] - 1):
            mixed = max(mixed, edges[edge + 1] - edges[edge])
    return bins, mixed, not _differ(pairs, edges[0], count - 1)


def _lay_out(cuts: list[tuple[int, int, bool]], most_cells: int) -> tuple[Array, Array, int]:
    """Gives `Bins` its features, blocks and share_from. Features with few bins share a code."""
    order = sorted(range(len(cuts)), key=lambda feature: -cuts[feature][0])
    sizes, mixed, constant = zip(*(cuts[feature] for feature in order), strict=True)
    cells: list[int] = []
    code_of, strides = [], []
    for size in sizes:
        if not cells or cells[-1] * size > most_cells:
            cells.append(1)
        code_of.append(len(cells) - 1)
        strides.append(cells[-1])
        cells[-1] *= size

    starts: list[int] = []
    blocks, end, sums_saved = [], 0, len(sizes) - len(cells)
    for bin_counts in sizes, cells:  # the features' blocks, and then the shared codes'
        for first in range(0, len(bin_counts), LANES):
            lanes = bin_counts[first : first + LANES]
            start, end = end, end + LANES * (max(lanes) + 1)
            starts += range(start, start + len(lanes))
            if sums_saved or bin_counts is sizes:
                blocks.append((start, end, len(lanes), max(mixed[first : first + LANES])))
    features = np.empty(len(cuts), FEATURE)  # in the order of the lanes, until it is returned
    features["bins"], features["constant"], features["lane"] = sizes, constant, range(len(sizes))
    features["start"], features["stride"] = starts[: len(sizes)], strides
    features["shared_start"] = [starts[len(sizes) + code] for code in code_of]
    features["cells"] = [cells[code] for code in code_of]
    # Sharing saves some sums for each row, but taking it apart costs about four for each cell.
    share_from = 4 * int(features["cells"].sum()) // max(sums_saved, 1)
    return features[np.argsort(order)], np.array(blocks, BLOCK), share_from


@kernel
def _write_codes(bins: Bins, first: int, step: int, all_edges: Array, column: Array) -> None:
    """Writes one thread's features through `column`, as scattering in `codes` misses the cache."""
    for number in range(first, len(all_edges), step):
        feature, rows, edges = bins.features[number], bins.rows[number], all_edges[number]
        lane, codes = feature.lane % LANES, bins.codes[feature.lane // LANES]
        for edge in range(feature.bins + 1):
            bins.places[feature.start + LANES * edge] = edges[edge]
            for row in rows[edges[max(edge - 1, 0)] : edges[edge]]:
                column[row] = LANES * edge + lane
        for row in range(len(column)):
            codes[row, np.uint64(lane)] = column[row]


@kernel
def _write_shared_codes(bins: Bins, start: int, stop: int) -> None:
    for feature in bins.features:
        block = bins.own_blocks
        while bins.blocks[block].end <= feature.shared_start:
            block += 1
        lane, stride = feature.shared_start % LANES, feature.stride
        own = bins.codes[feature.lane // LANES, start:stop, feature.lane % LANES]
        shared = bins.codes[block, start:stop, lane]
        for row in range(len(own)):
            shared[row] = (shared[row] | lane) + (own[row] // LANES - 1) * LANES * stride
