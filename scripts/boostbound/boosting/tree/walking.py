"""Sends rows down fitted trees, and adds up what their leaves say."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from boostbound.boosting.jit import helper, kernel
from boostbound.boosting.tree.columns import float32_columns
from boostbound.boosting.tree.space import NODE, Tree
from boostbound.model.vote import Array, Floats

ONE_FOR_ITS_CLASS = np.empty((0, 0))
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 2000, 2**17
_TOP_LEVELS = 5  # the levels at which `_descend` tests every row at every node


class Walk:
    """Trees laid end to end. A leaf of tree t adds `steps[t] * values[offsets[t] + vote]`.

    With ONE_FOR_ITS_CLASS as the values, it adds the step to the column `vote`.
    """

    def __init__(self, trees: Sequence[Tree], steps: Floats, values: Floats, offsets: Any) -> None:
        nodes = np.frombuffer(b"".join(tree.nodes.tobytes() for tree in trees), NODE)
        with np.errstate(over="ignore"):
            nearest = nodes["threshold"].astype(np.float32)
        # Rounded down to float32, a threshold still separates the same float32 values.
        is_above = nearest > nodes["threshold"]
        self._thresholds = np.where(is_above, np.nextafter(nearest, -np.inf), nearest)
        self._features, self._lefts = nodes["feature"].copy(), nodes["left"].copy()
        self._votes, self._values = nodes["vote"].copy(), values
        self._trees = np.zeros((len(trees), 3), np.int64)  # each one's root, depth and offset
        self._trees[1:, 0] = np.cumsum([len(tree.nodes) for tree in trees[:-1]])
        self._trees[:, 1], self._trees[:, 2] = [tree.depth for tree in trees], offsets
        self._steps = np.array(steps, np.float64).reshape(len(trees))

    def tallies(self, X: Any, features: int, tally: Floats, staged: bool) -> Iterator[Floats]:
        if X.ndim != 2 or X.shape[1] != features:
            raise ValueError(f"X has the shape {X.shape}, but the trees need {features} features.")
        # Only the columns in use are converted.
        is_used = np.bincount(self._features) > 0
        used, places = np.flatnonzero(is_used), np.cumsum(is_used) - 1
        self._features[:] = places[self._features]
        if not isinstance(X, np.ndarray):
            X = X.tocsr()
        if staged:
            columns = _columns(X, used)
            for tree in range(len(self._trees)):
                self.add(columns, tally, slice(tree, tree + 1))
                yield tally
            return
        rows = min(max(_CELLS_AT_ONCE // max(len(used), 1), 250), _ROWS_AT_ONCE)
        for start in range(0, len(tally), rows):
            self.add(_columns(X[start : start + rows], used), tally[start : start + rows])
        yield tally

    def add(self, columns: Array, tally: Floats, trees: slice = slice(None)) -> None:
        spare = np.empty(_ROWS_AT_ONCE, np.uint32), np.empty(2 << _TOP_LEVELS, np.uint32)
        table = tally.reshape(len(tally), 1) if tally.ndim == 1 else tally
        nodes = self._features, self._thresholds, self._lefts, self._votes
        chosen = self._trees[trees], self._steps[trees]
        _add(*nodes, *chosen, self._values, columns, *spare, table)


def _columns(X: Any, used: Array) -> Array:
    if isinstance(X, np.ndarray):
        return float32_columns(X, used)
    return float32_columns(X[:, used].toarray(), np.arange(len(used)))


@kernel
def _add(
    features: Array,
    thresholds: Array,
    lefts: Array,
    all_votes: Array,
    trees: Array,
    steps: Floats,
    all_values: Floats,
    columns: Array,
    places: Array,
    top: Array,
    tally: Floats,
) -> None:
    for start in range(0, len(tally), len(places)):
        block = tally[start : start + len(places)]
        at = places[: len(block)]
        for tree in range(len(trees)):
            root, depth, step = trees[tree, 0], trees[tree, 1], steps[tree]
            votes, values = all_votes[root:], all_values[trees[tree, 2] :]
            if depth == 1 and values.shape[1] == 1:  # stumps need no lookup
                column, threshold = columns[features[root], start:], thresholds[root]
                low, high = step * values[votes[1], 0], step * values[votes[2], 0]
                for row in range(len(at)):
                    block[row, 0] += high if column[row] > threshold else low
                continue
            _descend(
                features[root:], thresholds[root:], lefts[root:], depth, columns, start, at, top
            )
            for row in range(len(at)):
                vote = np.uint64(votes[at[row]])
                if values.shape[1] == 0:  # ONE_FOR_ITS_CLASS
                    block[row, vote] += step
                elif values.shape[1] == 1:
                    block[row, 0] += step * values[vote, 0]
                else:
                    for label in range(values.shape[1]):
                        block[row, label] += step * values[vote, label]


@helper
def _descend(
    features: Array,
    thresholds: Array,
    lefts: Array,
    depth: int,
    columns: Array,
    start: int,
    at: Array,
    top: Array,
) -> None:
    """Writes each row's leaf to `at`. No row waits for another, and nothing branches."""
    for row in range(len(at)):
        at[row] = 0
    # Near the root, testing all rows at every node is quicker, as it is vectorised.
    top[1] = 0  # `top` lists those nodes as a heap: place p has the children 2p and 2p + 1
    for place in range(1, 1 << min(depth, _TOP_LEVELS)):
        node = top[place]
        left, column, threshold = lefts[node], columns[features[node], start:], thresholds[node]
        top[2 * place], top[2 * place + 1] = left, left + (left != node)
        for row in range(len(at) if left != node else 0):
            child = np.uint32(left + (column[row] > threshold))
            # This moves the node's rows to `child`. An `if` would be a masked store, often slow.
            at[row] ^= np.uint32(child ^ node) * np.uint32(at[row] == node)
    for _ in range(depth - _TOP_LEVELS):
        for row in range(len(at)):
            node = at[row]
            value = columns[features[node], np.uint64(start + row)]
            at[row] = lefts[node] + (not thresholds[node] >= value)  # `not >=` compiles to a carry
