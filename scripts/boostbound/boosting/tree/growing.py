"""Grows one tree. Nodes wait in a queue for a pass: to fill their histogram, or to be split."""

from functools import partial
from typing import Any

import numpy as np

from boostbound.boosting.jit import for_these_types, helper, kernel
from boostbound.boosting.threads import Team
from boostbound.boosting.tree.bins import LANES, Bins
from boostbound.boosting.tree.columns import value_of
from boostbound.boosting.tree.passes import gather, pass_over_part, subtract
from boostbound.boosting.tree.search import NEEDS_COUNTS, NO_SPLIT, best_split
from boostbound.boosting.tree.space import (
    FILL,
    NO_LIMIT,
    NONE,
    SPLIT,
    Scratch,
    Shape,
    Space,
    Tree,
    enlarged,
    new_scratch,
    new_space,
)
from boostbound.model.vote import Array, Flags, Floats

THREADS_FROM_ROWS = 2**14  # a pass over fewer is over before another thread wakes
_DONE, _NEEDS_ROOM, _NEEDS_THREADS = range(3)  # why `_grow` returns to Python
_EPSILON = 2.0**-52
_LIGHTEST = 1e-80  # the gains of a lighter node would underflow
_MAX_BLUR = 256  # subtraction may make a histogram's rounding error this many times greater


class Grower:
    """Grows trees on the binned rows that `weighted` marks. `labels` are class numbers."""

    def __init__(
        self, bins: Bins, labels: Array, classes: int, weighted: Flags, shape: Shape, threads: int
    ) -> None:
        if {labels.shape, weighted.shape} != {bins.rows.shape[1:]} or not weighted.any():
            raise ValueError("Each row needs a class number and a weight, and some weight above 0.")
        if min(shape[:-1]) < 1:  # all but `entropy`
            raise ValueError(f"A tree's limits must be at least 1; got {shape}.")
        self.labels, self.team = labels.astype(np.int32), Team(threads)
        self._bins, self._scratch = bins, new_scratch(bins, classes)
        self._space = new_space(bins, self.labels, classes, weighted, shape)
        self._space.state["threads_from"] = THREADS_FROM_ROWS if threads > 1 else NO_LIMIT
        self._grow = for_these_types(_grow, self._bins, self._space, self._scratch, np.empty(0), 0)

    @property
    def leaf_of(self) -> Array:
        """Each row's leaf in the last tree, or NONE for a row without weight."""
        return self._space.node_of

    def grow(self, weights: Floats, seed: int) -> Tree:
        """Grows one tree. The weights must sum to 1."""
        if weights.shape != self.labels.shape:
            raise ValueError("Each row needs a weight.")
        weights = np.ascontiguousarray(weights, np.float64)
        while True:
            bins, space = self._bins, self._space
            status, nodes, parts, depth = self._grow(bins, space, self._scratch, weights, seed)
            if status == _DONE:
                leaf_parts = space.parts[len(space.sums) :][:parts]  # they follow the root's parts
                return Tree(_copy(space.nodes[:nodes]), depth, _copy(leaf_parts))
            if status == _NEEDS_ROOM:
                self._space = enlarged(space)
            else:
                self.team.map(partial(_pass_over_part, bins, space, weights), range(parts))
            seed = NONE  # so that `_grow` resumes


def _copy(records: Array) -> Array:
    """Copies records as bytes, several times faster than NumPy, which goes field by field."""
    return np.frombuffer(bytearray(records.tobytes()), records.dtype)


@kernel
def _pass_over_part(bins: Bins, space: Space, weights: Floats, index: int) -> None:
    pass_over_part(bins, space, weights, index)


@kernel
def _grow(
    bins: Bins, space: Space, scratch: Scratch, weights: Floats, seed: int
) -> tuple[int, int, int, int]:
    """Starts a tree, or without a seed goes on from where it asked for room or for threads.

    Returns a status, the nodes, the parts (the leaves', or those for the threads) and the depth.
    """
    state, growth = space.state[0], space.growth
    if seed != NONE:
        _plant(space, seed)
    while True:
        number, state.current = state.current, NONE
        if number != NONE and growth[number].job == SPLIT:
            _add_children(space, number)
        elif number != NONE:
            _finish_histograms(bins, space, number)
            while number != NONE:
                node, gain = growth[number], NO_SPLIT
                if node.may_split:
                    gain = best_split(bins, space, scratch, weights, number)
                _queue_again(space, number, gain)
                number, node.sibling = node.sibling, NONE

        if not state.queued or state.nodes // 2 + 1 >= state.max_leaf_nodes:  # that many leaves
            return _DONE, state.nodes, _keep_leaf_parts(space), state.depth
        room = len(space.parts) - state.parts
        if state.nodes + 2 > len(growth) or room < 2 * state.root_parts:
            return _NEEDS_ROOM, 0, 0, 0
        state.current = _pop(space.queue, growth, state)
        node = growth[state.current]
        parts = node.end_part - node.first_part
        if node.rows >= state.threads_from:
            return _NEEDS_THREADS, 0, parts, 0
        for index in range(parts):
            pass_over_part(bins, space, weights, index)


@helper
def _plant(space: Space, seed: int) -> None:
    state, root = space.state[0], space.growth[0]
    state.random, state.current, state.depth = seed, NONE, 0
    state.nodes, state.parts, state.queued = 1, state.root_parts, 1
    state.free, space.queue[0] = len(space.free), 0
    for histogram in range(len(space.free)):
        space.free[histogram] = histogram
    root.first_part, root.end_part, root.depth = 0, state.parts, 0
    root.job, root.sibling, root.counted = FILL, NONE, state.min_samples_leaf > 1


@helper
def _describe(state: Any, node: Any, fitted: Any, parts: Array, number: int) -> None:
    """Works out a node's size, vote and right to be split. It is a leaf until it is split."""
    # `pairs` sums the products of two classes' weights, so Gini is 2 * pairs / weight**2.
    rows, weight, pairs, class_weight, heaviest = 0, 0.0, 0.0, 0.0, -1.0
    for index in range(len(parts)):
        part = parts[index]
        rows, class_weight = rows + part.end - part.start, class_weight + part.weight
        if index + 1 == len(parts) or parts[index + 1].label != part.label:
            if class_weight > heaviest:
                heaviest, fitted.vote = class_weight, part.label
            pairs, weight, class_weight = pairs + class_weight * weight, weight + class_weight, 0.0
    fitted.threshold, fitted.feature, fitted.left = np.inf, 0, number
    node.rows, node.weight = rows, weight
    node.tie = (16 + np.sqrt(rows)) * _EPSILON * (weight if number else 1.0)
    node.may_split = (
        (node.depth < state.max_depth)
        & (rows >= state.min_samples_split)
        & (rows // 2 >= state.min_samples_leaf)
        & (2 * pairs > _EPSILON * weight * weight)  # purer nodes are leaves in scikit-learn too
        & (weight > _LIGHTEST)
    )


@helper
def _add_children(space: Space, number: int) -> None:
    """Makes a node's two children and queues them, after the pass that split its rows."""
    state, growth, parts = space.state[0], space.growth, space.parts
    parent, fitted, left = growth[number], space.nodes[number], state.nodes
    count, nearest, farthest = parent.end_part - parent.first_part, 0xFFFFFFFF, 0
    for index in range(count):
        nearest, farthest = min(nearest, space.gaps[index, 0]), max(farthest, space.gaps[index, 1])
    above = np.float64(value_of(np.uint32(parent.cut + 1 + nearest)))
    below = np.float64(value_of(np.uint32(parent.cut + 1 + farthest)))
    fitted.threshold = below / 2 + above / 2
    fitted.feature, fitted.left = parent.feature, left
    state.nodes, state.depth = left + 2, max(state.depth, parent.depth + 1)

    source = state.parts
    for child in range(left, left + 2):
        node, first = growth[child], state.parts
        for part in parts[source : source + count]:
            parts[state.parts] = part
            state.parts += part.end > part.start  # an empty part is overwritten
        source += count
        node.first_part, node.end_part = first, state.parts
        node.depth, node.counted = parent.depth + 1, state.min_samples_leaf > 1
        node.job, node.priority, node.sibling = FILL, np.inf, NONE
        _describe(state, node, space.nodes[child], parts[first : state.parts], child)

    larger = left + (growth[left + 1].rows > growth[left].rows)
    large, small = growth[larger], growth[2 * left + 1 - larger]  # the two children
    precise = parent.tie < _MAX_BLUR * large.tie  # enough to get a histogram by subtraction
    if parent.histogram != NONE and large.may_split and precise:
        large.histogram, large.tie = parent.histogram, parent.tie + small.tie
        small.sibling = larger
    else:
        _release(space.free, state, parent)
    for child in range(left, left + 2):
        if child != small.sibling and (growth[child].may_split or small.sibling != NONE):
            _push(space.queue, growth, state, child)


@helper
def _finish_histograms(bins: Bins, space: Space, number: int) -> None:
    """Makes a node's histogram, and perhaps its sibling's, once its parts are added up."""
    state, node = space.state[0], space.growth[number]
    parts = space.parts[node.first_part : node.end_part]
    state.free -= 1
    node.histogram = space.free[state.free]
    planes = space.histograms[node.histogram]
    gather(bins, node, parts, space.sums, planes)
    if number == 0:  # no split has weighed the root, so each class's first part takes its total
        for index in range(len(parts)):
            label = parts[index].label
            is_first = index == 0 or parts[index - 1].label != label
            parts[index].weight = planes[label, bins.blocks[0].end - LANES] * is_first
        _describe(state, node, space.nodes[0], parts, number)
    if node.sibling != NONE:
        parents = space.histograms[space.growth[node.sibling].histogram]
        subtract(parents, planes, parts, node.counted)


@helper
def _queue_again(space: Space, number: int, gain: float) -> None:
    """Queues a searched node's next pass. Its children get its histogram, if that can be spared."""
    state, node = space.state[0], space.growth[number]
    if abs(gain) == np.inf or not state.free or node.depth + 1 == state.max_depth:
        _release(space.free, state, node)
    if gain == NEEDS_COUNTS:
        node.counted = True
    else:
        # Taking small nodes first keeps few histograms waiting.
        best_first = state.max_leaf_nodes != NO_LIMIT
        node.job, node.priority = SPLIT, gain if best_first else -node.rows
    if gain != NO_SPLIT:
        _push(space.queue, space.growth, state, number)


@helper
def _release(free: Array, state: Any, node: Any) -> None:
    if node.histogram != NONE:
        free[state.free], node.histogram = node.histogram, NONE
        state.free += 1


@helper
def _keep_leaf_parts(space: Space) -> int:
    """Moves the leaves' parts to just after the root's, and returns their number."""
    state = space.state[0]
    end = state.root_parts
    for part in space.parts[: state.parts]:
        if space.nodes[part.node].left == part.node:
            space.parts[end] = part
            end += 1
    if state.nodes == 1:  # without a split, `node_of` still has the last tree's leaves
        for row in range(len(space.node_of)):
            space.node_of[row] = min(space.node_of[row], 0)
    return end - state.root_parts


@helper
def _push(heap: Array, growth: Array, state: Any, number: int) -> None:
    place = state.queued
    state.queued += 1
    while place and growth[heap[(place - 1) >> 1]].priority < growth[number].priority:
        heap[place], place = heap[(place - 1) >> 1], (place - 1) >> 1
    heap[place] = number


@helper
def _pop(heap: Array, growth: Array, state: Any) -> int:
    state.queued -= 1
    first, last, place, child = heap[0], heap[state.queued], 0, 1
    while child < state.queued:
        child += growth[heap[child + 1]].priority > growth[heap[child]].priority
        if growth[heap[child]].priority <= growth[last].priority:
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = last
    return first
