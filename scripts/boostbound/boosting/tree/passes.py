"""The two passes over a node's rows, part by part, and the histograms that one of them gives."""

from typing import Any

import numpy as np

from boostbound.boosting.jit import helper, routine
from boostbound.boosting.simd import larger, load, only_if, opaque, splat, store
from boostbound.boosting.tree.bins import LANES, Bins
from boostbound.boosting.tree.space import FILL, Space
from boostbound.model.vote import Array, Floats


@helper
def level(depth: int) -> int:
    """Which row of `Space.order` lists the rows of the nodes at this depth."""
    return 1 + (depth & 1) if depth else 0


@helper
def _uses_shared_codes(bins: Bins, node: Any, part: Any) -> bool:
    """Whether to add up a part by the shared codes. They are sized to pay at the root."""
    is_large = (node.depth == 0) | (part.end - part.start >= bins.share_from)
    return is_large & (len(bins.blocks) > bins.own_blocks)


@routine
def pass_over_part(bins: Bins, space: Space, weights: Floats, index: int) -> None:
    """Makes the current node's pass over one of its parts. No two parts write to the same place."""
    state = space.state[0]
    node = space.growth[state.current]
    part = space.parts[node.first_part + index]
    rows = space.order[level(node.depth)][part.start : part.end]
    if node.job == FILL:
        shared = _uses_shared_codes(bins, node, part)
        first, end = (bins.own_blocks, len(bins.blocks)) if shared else (0, bins.own_blocks)
        for counting in range(1 + node.counted):
            sums = space.sums[index, counting]  # of weights, and then perhaps of rows
            for number in range(first, end):
                block = bins.blocks[number]
                codes, target = bins.codes[number], sums[block.start :]
                _add_rows(codes, block.lanes, rows, weights, counting, target)
            if shared:
                _unshare(bins.features, sums, len(bins.places))
        return

    # Left rows fill the children's order from the front, and right rows from the back.
    keys, cut = bins.keys[node.feature], node.cut
    order, node_of = space.order[level(node.depth + 1)], space.node_of
    front, back, child = np.int64(part.start), part.end - 1, state.nodes
    left_weight = right_weight = 0.0
    nearest, farthest, may_grow = 0xFFFFFFFF, 0, node.depth + 1 < state.max_depth
    for row in rows:
        key, weight = keys[row], weights[row]
        right = key > cut
        if may_grow:
            order[np.uint64(front)] = order[np.uint64(back)] = row
        front, back, node_of[row] = front + 1 - right, back - right, child + right
        moved = only_if(right, weight)  # the weight that goes right
        left_weight, right_weight = left_weight + (weight - moved), right_weight + moved
        # The gap is counted upwards from the cut and wraps round. So the nearest key is the least
        # on the right, and the farthest is the greatest on the left.
        gap = (key - cut - 1) & 0xFFFFFFFF
        nearest, farthest = min(nearest, gap), max(farthest, gap)
    space.gaps[index, 0], space.gaps[index, 1] = nearest, farthest
    for side in range(2):
        half = space.parts[state.parts + side * (node.end_part - node.first_part) + index]
        half.node, half.label = child + side, part.label
        half.weight = right_weight if side else left_weight
        half.start, half.end = (front, part.end) if side else (part.start, front)


@helper
def _add_rows(
    codes: Array, lanes: int, rows: Array, weights: Floats, counting: int, sums: Floats
) -> None:
    if lanes == LANES and not counting:  # the usual case, without a test in the loop
        for row in rows:
            weight = weights[row]
            for lane in range(LANES):
                sums[codes[row, lane]] += weight
        return
    for row in rows:
        weight = 1.0 if counting else weights[row]
        for lane in range(LANES):
            sums[codes[row, lane]] += weight
            if lane + 1 == lanes:
                break


@helper
def _unshare(features: Array, sums: Floats, own_end: int) -> None:
    """Turns the shared codes' sums into each feature's sums before its edges, and clears them."""
    for feature in features:
        cells, stride, before = sums[feature.shared_start :], feature.stride, 0.0
        for edge in range(feature.bins):
            cell, run = edge * stride, 0
            while cell < feature.cells:
                before += cells[np.uint64(LANES * cell)]
                cell, run = cell + 1, run + 1
                if run == stride:  # skip the cells of this feature's other bins
                    cell, run = cell + stride * (feature.bins - 1), 0
            sums[feature.start + LANES * (edge + 1)] = before
    for at in range(own_end, len(sums), LANES):
        store(sums, at, splat(0.0))


@helper
def gather(bins: Bins, node: Any, parts: Array, sums: Floats, planes: Floats) -> None:
    """Turn the parts' sums into a histogram, and leave them zero."""
    zero = splat(0.0)
    for counting in range(1 + node.counted):
        for index in range(len(parts)):
            label, source = parts[index].label, sums[index, counting]
            plane = planes[len(planes) - 1 if counting else label]
            adds_on = index > 0 and (counting > 0 or parts[index - 1].label == label)
            is_cumulative = _uses_shared_codes(bins, node, parts[index])
            for block in bins.blocks[: bins.own_blocks]:
                before, at = zero, block.start
                while at < block.end:
                    amount = load(source, at, zero)
                    # `larger` carries a feature's total on through the padding after its last edge.
                    before = larger(before, amount) if is_cumulative else before + amount
                    store(source, at, zero)
                    store(plane, at, before + load(plane, at, zero) if adds_on else before)
                    at = opaque(at + LANES)


@helper
def subtract(planes: Floats, child: Floats, parts: Any, counted: int) -> None:
    """Take from a parent's histogram that of the child with these parts."""
    zero, last_label = splat(0.0), -1
    for index in range(len(parts) + counted):
        label = parts[index].label if index < len(parts) else len(planes) - 1
        at = label * planes.shape[1]
        while label != last_label and at < (label + 1) * planes.shape[1]:  # once for each class
            store(planes, at, larger(load(planes, at, zero) - load(child, at, zero), zero))
            at = opaque(at + LANES)
        last_label = label
