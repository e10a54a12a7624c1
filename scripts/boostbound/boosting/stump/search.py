"""One round's search for the split with the least weighted Gini impurity.

The gain of a split is convex in the two classes' weights on its left, so no split inside a bin
gains more than the best corner of that bin's rectangle. Only bins that could win are read row by
row.
"""

from typing import NamedTuple

import numpy as np

from boostbound.boosting.interface import Array, Flags, Floats
from boostbound.boosting.jit import helper, kernel
from boostbound.boosting.randomness import below, xorshift
from boostbound.boosting.stump.bins import Bins, can_split_before

LEAF = -1
_EPSILON = 2.0**-52


class Workspace(NamedTuple):
    cells: Floats  # [2 * cell + label]
    left: Floats  # [feature, label, edge]: weight before each bin
    gains: Floats  # [feature, edge]
    corners: Floats  # [edge]
    features: Array


def new_workspace(bins: Bins) -> Workspace:
    features, edges = len(bins.counts), int(bins.counts.max()) + 1
    return Workspace(
        np.empty(2 * bins.cell_starts[-1]),
        np.empty((features, 2, edges)),
        np.empty((features, edges)),
        np.empty(edges),
        np.empty(features, np.int64),
    )


@helper
def _add_up_cells(bins: Bins, weights: Floats, cells: Floats) -> None:
    codes, starts = bins.codes, bins.cell_starts
    for cell in range(len(cells)):
        cells[cell] = 0.0
    for g in range(0, len(codes) - 1, 2):  # in pairs, which share the loads of the weights
        first, second = cells[2 * starts[g] :], cells[2 * starts[g + 1] :]
        first_codes, second_codes = codes[g], codes[g + 1]
        for row in range(len(weights)):
            weight = weights[row]
            first[first_codes[row]] += weight
            second[second_codes[row]] += weight
    if len(codes) % 2:
        last, last_codes = cells[2 * starts[-2] :], codes[-1]
        for row in range(len(weights)):
            last[last_codes[row]] += weights[row]


@helper
def _accumulate(bins: Bins, feature: int, space: Workspace) -> None:
    """Each class's weight before each of a feature's bins, from the cells of its group."""
    group, stride, count = bins.group[feature], bins.stride[feature], bins.counts[feature]
    first, end = bins.cell_starts[group], bins.cell_starts[group + 1]
    left, negative, positive = space.left[feature], 0.0, 0.0
    left[0, 0] = left[1, 0] = 0.0
    for number in range(count):
        run = first + number * stride
        while run < end:
            cell = run
            while cell < run + stride:
                negative += space.cells[np.uint64(2 * cell)]
                positive += space.cells[np.uint64(2 * cell + 1)]
                cell += 1
            run += stride * count
        left[0, number + 1], left[1, number + 1] = negative, positive


@helper
def _gain(negative: float, positive: float, all_negative: float, all_positive: float) -> float:
    """One minus twice the weighted impurity, given the classes' weights on the left."""
    right_negative = max(all_negative - negative, 0.0)
    right_positive = max(all_positive - positive, 0.0)
    left, right = negative + positive + 1e-100, right_negative + right_positive + 1e-100
    spread = (positive - negative) ** 2 * right + (right_positive - right_negative) ** 2 * left
    return spread / (left * right)


@helper
def _draw_features(bins: Bins, seed: int, features: Array) -> int:
    """scikit-learn's seeded order, from the end of `features` down to the index returned."""
    for feature in range(len(features)):
        features[feature] = feature
    state, constant, unseen = np.uint32(seed), 0, len(features)
    while unseen > constant:
        state = xorshift(state)
        drawn = constant + below(state, unseen - constant)
        values = bins.values[features[drawn]]
        if values[-1] <= values[0] + np.float32(1e-7):
            target, constant = constant, constant + 1
        else:
            target, unseen = unseen - 1, unseen - 1
        features[target], features[drawn] = features[drawn], features[target]
    return constant


@kernel
def best_split(bins: Bins, weights: Floats, seed: int, space: Workspace) -> tuple[int, int]:
    """The feature and the number of rows on the left, or LEAF where there is no split.

    Of splits that tie to within rounding, the first in scikit-learn's seeded order wins.
    """
    _add_up_cells(bins, weights, space.cells)
    tie = (16 + np.sqrt(len(weights))) * _EPSILON
    floor = -1.0  # a gain that some split reaches
    for feature in range(len(bins.counts)):
        _accumulate(bins, feature, space)
        negatives, positives = space.left[feature, 0], space.left[feature, 1]
        count, gains = bins.counts[feature], space.gains[feature]
        totals = negatives[count], positives[count]
        for edge in range(count + 1):
            gains[edge] = _gain(negatives[edge], positives[edge], *totals)
        for edge in range(1, count):
            floor = max(floor, gains[edge])
    if 2 * totals[0] * totals[1] <= _EPSILON:  # pure enough for scikit-learn to make a leaf
        return LEAF, len(weights)

    best, best_feature, best_place = -1.0, LEAF, len(weights)
    constant = _draw_features(bins, seed, space.features)
    for turn in range(len(space.features) - 1, constant - 1, -1):
        feature = space.features[turn]
        negatives, positives = space.left[feature, 0], space.left[feature, 1]
        count, gains, corners = bins.counts[feature], space.gains[feature], space.corners
        totals = negatives[count], positives[count]
        for number in range(count):
            one = _gain(negatives[number], positives[number + 1], *totals)
            other = _gain(negatives[number + 1], positives[number], *totals)
            corners[number] = max(max(one, other), max(gains[number], gains[number + 1]))
        values, rows = bins.values[feature], bins.rows[feature]
        for number in range(count):
            if corners[number] < floor - 2 * tie:
                continue
            start = bins.ends[feature, number - 1] if number else 0
            end = bins.ends[feature, number]
            negative, positive = negatives[number], positives[number]
            for place in range(start + 1, end if values[start] < values[end - 1] else start):
                row = rows[np.uint64(place - 1)]
                positive += weights[row] * bins.positive[row]
                negative += weights[row] * (not bins.positive[row])
                gain = _gain(negative, positive, *totals)
                if gain > best + tie and can_split_before(values, place):
                    best, best_feature, best_place = gain, feature, place
            if number < count - 1 and gains[number + 1] > best + tie:
                best, best_feature, best_place = gains[number + 1], feature, end
            floor = max(floor, best)
    return best_feature, best_place


@kernel
def label_sides(
    column: Array, threshold: float, positive: Flags, weights: Floats, sides: Floats, wrong: Flags
) -> tuple[bool, bool]:
    """Fill in the [side, class] weights and the mistakes, and return each side's majority."""
    a = b = c = d = 0.0
    for row in range(len(weights)):
        weight_right = weights[row] * (column[row] > threshold)
        weight_left, label = weights[row] - weight_right, np.float64(positive[row])
        a, b = a + weight_left * (1 - label), b + weight_left * label
        c, d = c + weight_right * (1 - label), d + weight_right * label
    sides[0, 0], sides[0, 1], sides[1, 0], sides[1, 1] = a, b, c, d
    left, right = b > a, d > c
    for row in range(len(weights)):
        wrong[row] = (right if column[row] > threshold else left) != positive[row]
    return left, right
