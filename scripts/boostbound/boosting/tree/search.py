"""The best split of one node. Only bins whose bound reaches the best gain are read row by row."""

from typing import Any

import numpy as np

from boostbound.boosting.jit import helper
from boostbound.boosting.randomness import below, xorshift
from boostbound.boosting.simd import if_less, larger, load, only_if, opaque, splat, store
from boostbound.boosting.tree.bins import LANES, Bins
from boostbound.boosting.tree.columns import are_apart
from boostbound.boosting.tree.gains import evaluate
from boostbound.boosting.tree.passes import level
from boostbound.boosting.tree.space import SCAN_ROWS, Scratch, Space
from boostbound.model.vote import Array, Floats

NO_SPLIT, NEEDS_COUNTS = -np.inf, np.inf


@helper
def best_split(bins: Bins, space: Space, scratch: Scratch, weights: Floats, number: int) -> float:
    """Sets the node's feature and cut, and returns what they gain, NO_SPLIT or NEEDS_COUNTS.

    Of splits that tie to within rounding, the first in the seeded order of features wins.
    """
    state, node = space.state[0], space.growth[number]
    planes = space.histograms[node.histogram]
    gains, bounds, peaks, found = scratch.gains, scratch.bounds, scratch.peaks, 0
    for part in space.parts[node.first_part : node.end_part]:
        if found == 0 or scratch.classes[found - 1] != part.label:
            scratch.classes[found] = part.label
            found += 1
    classes, entropy, least = scratch.classes[:found], state.entropy, state.min_samples_leaf
    unsplit = 0.0
    for index in range(bins.own_blocks):
        block = bins.blocks[index]
        # Below the root, a block needs no bounds unless one of its bins can be split.
        start, end, bounded = block.start, block.end, block.mixed | (number == 0)
        evaluate(planes, classes, start, end, bounded, entropy, node.tie, gains, bounds)
        unsplit = gains[start]  # nothing lies left of the first edge
        _find_peaks(gains, bounds, planes[-1], start, end, node, least, peaks, LANES * index)

    seed = state.random
    drawn = scratch.drawn[_draw_features(bins.features, state, scratch.drawn) :][::-1]
    best, start, end = NO_SPLIT, 0, min(state.max_features, len(drawn))
    while best == NO_SPLIT and start < end:  # if the drawn features offer no split, draw more
        floor = NO_SPLIT  # the best gain that some split is known to reach
        for turn in range(start, end):
            floor = max(floor, peaks[0, bins.features[drawn[turn]].lane])
        tie = node.tie * (16 if entropy else 1)  # logarithms round more
        if floor <= unsplit + 4 * tie:
            # No edge gains anything. Only counts can then tell a split from an empty side.
            if not node.counted:
                state.random = seed
                return NEEDS_COUNTS
            if number:  # below the root, always taking the first would peel off a row a level
                tie = 0.0
        for turn in range(start, end):
            feature = bins.features[drawn[turn]]
            peak = peaks[1, feature.lane]
            if peak < floor - 2 * tie or peak <= best + tie / 2:
                continue
            keys, rows = bins.keys[drawn[turn]], bins.rows[drawn[turn]]
            for edge in range(1, feature.bins + 1):
                at = feature.start + LANES * edge
                bound = bounds[np.uint64(at)]
                if bound < floor - 2 * tie or bound <= best + tie / 2:
                    continue
                inside, old_best = rows[bins.places[at - LANES] : bins.places[at]], best
                if are_apart(keys[inside[0]], keys[inside[-1]]):
                    if node.rows < len(rows):
                        inside = scratch.members[
                            : _pick(space, number, keys, inside, scratch.members)
                        ]
                    best = _scan(
                        state,
                        node,
                        feature,
                        at,
                        planes,
                        classes,
                        weights,
                        space.labels,
                        keys,
                        inside,
                        scratch,
                        best,
                        tie,
                    )
                if edge < feature.bins and gains[at] > best + tie:
                    best, node.cut = gains[at], keys[rows[bins.places[at] - 1]]
                if best > old_best:
                    floor, node.feature = max(floor, best), drawn[turn]
        start, end = end, min(2 * end, len(drawn))
    return best - unsplit


@helper
def _find_peaks(
    gains: Floats,
    bounds: Floats,
    counts: Floats,
    start: int,
    end: int,
    node: Any,
    least: int,
    peaks: Floats,
    lane: int,
) -> None:
    """Stores each feature's greatest gain and bound, of the splits that leave `least` rows."""
    top_gain = top_bound = never = splat(NO_SPLIT)
    fewest, most = splat(np.float64(least)), splat(np.float64(node.rows - least))
    at, counted = start + LANES, node.counted
    while at < end:
        gain, bound = load(gains, at, never), load(bounds, at, never)
        if counted:
            before, after = load(counts, at - LANES, never), load(counts, at, never)
            gain = if_less(after, fewest, never, if_less(most, after, never, gain))
            bound = if_less(after, fewest, never, if_less(most, before, never, bound))
            store(gains, at, gain)
            store(bounds, at, bound)
        top_gain, top_bound = larger(top_gain, gain), larger(top_bound, bound)
        at = opaque(at + LANES)
    store(peaks[0], lane, top_gain)
    store(peaks[1], lane, top_bound)


@helper
def _draw_features(features: Array, state: Any, drawn: Array) -> int:
    """Draws the features into `drawn` from its end, and returns how many are constant.

    Those are left at its start. At the root, the order is scikit-learn's.
    """
    for feature in range(len(drawn)):
        drawn[feature] = feature
    random, constant, unseen = np.uint32(state.random), 0, len(drawn)
    while unseen > constant:
        random = xorshift(random)
        pick = constant + below(random, unseen - constant)
        if features[drawn[pick]].constant:
            target, constant = constant, constant + 1
        else:
            target, unseen = unseen - 1, unseen - 1
        drawn[target], drawn[pick] = drawn[pick], drawn[target]
    state.random = random
    return constant


@helper
def _pick(space: Space, number: int, keys: Array, inside: Array, members: Array) -> int:
    """Sorts the node's rows among those `inside` a bin into `members`, and counts them."""
    node, count = space.growth[number], 0
    # Filter the bin's rows, unless the node has so few that an insertion sort of them is quicker.
    if node.rows > len(inside) // 2 or node.rows**2 > 64 * len(inside):
        # At the root, `node_of` still has the last tree's leaves, and any of them counts.
        highest = number if number else len(space.nodes)
        for row in inside:
            members[np.uint64(count)] = row
            count += (space.node_of[row] >= number) & (space.node_of[row] <= highest)
        return count
    order, low, high = space.order[level(node.depth)], keys[inside[0]], keys[inside[-1]]
    for part in space.parts[node.first_part : node.end_part]:
        for row in order[part.start : part.end]:
            if (low <= keys[row]) & (keys[row] <= high):
                place, count = count, count + 1
                while place and keys[members[place - 1]] > keys[row]:
                    members[place], place = members[place - 1], place - 1
                members[place] = row
    return count


@helper
def _scan(
    state: Any,
    node: Any,
    feature: Any,
    at: int,
    planes: Floats,
    classes: Array,
    weights: Floats,
    labels: Array,
    keys: Array,
    members: Array,
    scratch: Scratch,
    best: float,
    tie: float,
) -> float:
    """Tries every split between the members of the bin before the edge `at`."""
    running, gains, least = scratch.running, scratch.running_gains, state.min_samples_leaf
    rows_before = planes[-1, at - LANES] if node.counted else 0.0
    for first in range(0, len(members) - 1, SCAN_ROWS):
        some = members[first : min(first + SCAN_ROWS, len(members) - 1)]
        end = ((len(some) + LANES - 1) & -LANES) + LANES  # whole vectors, and one for the totals
        for index in range(0, len(classes), 2):  # in pairs, which share the loads of the weights
            one, other = classes[index], classes[min(index + 1, len(classes) - 1)]
            source, before = (running, SCAN_ROWS - 1) if first else (planes, at - LANES)
            one_sum, other_sum = source[one, before], source[other, before]
            one_sums, other_sums = running[one], running[other]
            for place in range(len(some)):
                label, weight = labels[some[place]], weights[some[place]]
                one_sums[place] = one_sum = one_sum + only_if(label == one, weight)
                other_sums[place] = other_sum = other_sum + only_if(label == other, weight)
        for label in classes:
            whole = planes[label, feature.start + LANES * feature.bins]
            store(running, label * running.shape[1] + end - LANES, splat(whole))
        zero: Any = np.int64(0)  # a literal would compile `evaluate` again
        evaluate(running, classes, zero, end, zero, state.entropy, node.tie, gains, gains)
        for place in range(len(some)):
            if gains[place] > best + tie:
                key, left = keys[some[place]], rows_before + first + place + 1
                allowed = least <= left <= node.rows - least
                if allowed and are_apart(key, keys[members[first + place + 1]]):
                    best, node.cut = gains[place], key
    return best
