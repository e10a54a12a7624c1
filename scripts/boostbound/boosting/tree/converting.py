"""Fitted trees to and from plain data, and to and from scikit-learn's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.tree import _tree

from boostbound.boosting.jit import kernel
from boostbound.boosting.stored import indices, numbers
from boostbound.boosting.tree.space import NODE, Tree
from boostbound.model.vote import Array, Flags, Floats


def is_leaf(nodes: Array) -> Flags:
    return nodes["left"] == np.arange(len(nodes))


def tree_to_data(tree: Tree) -> dict[str, Any]:
    """`left` has each node's left child, which its right child follows, or 0 for a leaf.

    `feature` and `threshold` have an entry for each split, and `vote` for each leaf.
    """
    nodes, leaf = tree.nodes, is_leaf(tree.nodes)
    return {
        "left": np.where(leaf, 0, nodes["left"]).tolist(),
        "feature": nodes["feature"][~leaf].tolist(),
        "threshold": nodes["threshold"][~leaf].tolist(),
        "vote": nodes["vote"][leaf].tolist(),
    }


def tree_from_data(data: Mapping[str, Any], features: int, votes: int) -> Tree:
    left = indices(data["left"], 0, len(data["left"]), None)
    parents, nodes = np.flatnonzero(left), np.zeros(len(left), NODE)
    one_parent_each = np.array_equal(np.sort(left[parents]), np.arange(1, len(left), 2))
    if len(left) % 2 == 0 or not one_parent_each or (left[parents] <= parents).any():
        raise ValueError("some nodes do not form a tree")
    nodes["left"], nodes["threshold"] = np.where(left, left, np.arange(len(left))), np.inf
    nodes["feature"][parents] = indices(data["feature"], 0, features, len(parents))
    nodes["threshold"][parents] = numbers(data["threshold"], len(parents))
    nodes["vote"][left == 0] = indices(data["vote"], 0, votes, len(parents) + 1)
    return Tree(nodes, _depth(nodes, np.zeros(len(nodes), np.int64)))


@kernel
def _depth(nodes: Array, depths: Array) -> int:
    deepest = 0
    for number in range(len(nodes)):
        left, deepest = nodes[number].left, max(deepest, depths[number])
        if left != number:
            depths[left] = depths[left + 1] = depths[number] + 1
    return deepest


def tree_from_scikit(fitted: Any) -> Tree | None:
    """Converts scikit-learn's `tree_`. None if it was edited so that it is no sound tree."""
    lefts, count = fitted.children_left, fitted.node_count
    parents = np.flatnonzero(lefts != _tree.TREE_LEAF)
    theirs = np.zeros(2 * len(parents) + 1, np.int64)  # scikit-learn's number for each node
    theirs[1::2], theirs[2::2] = lefts[parents], fitted.children_right[parents]
    if not np.array_equal(np.sort(theirs), np.arange(count)):
        return None
    nodes, splits = np.zeros(count, NODE), np.argsort(theirs)[parents]
    nodes["left"], nodes["threshold"] = np.arange(count), np.inf
    nodes["left"][splits] = np.arange(1, count, 2)
    nodes["feature"][splits] = fitted.feature[parents]
    nodes["threshold"][splits] = fitted.threshold[parents]
    nodes["vote"] = fitted.value[:, 0].argmax(axis=1)[theirs]
    is_sound = (nodes["left"][splits] > splits).all() and not np.isnan(nodes["threshold"]).any()
    if not is_sound or nodes["feature"].max() >= fitted.n_features:
        return None
    return Tree(nodes, _depth(nodes, np.zeros(count, np.int64)))


def tree_to_scikit(tree: Tree, template: Any, seed: int, features: int, classes: Array) -> Any:
    ours, count = tree.nodes, len(tree.nodes)
    weights, rows = np.zeros((count, len(classes))), np.zeros(count, np.int64)
    sizes, place = np.ones(count, np.int64), np.zeros(count, np.int64)
    _sum_up(ours, tree.leaf_parts, weights, rows, sizes, place)
    if template.max_leaf_nodes:  # scikit-learn then numbers nodes as they grow, as we do
        place = np.arange(count)
    shares, splits = weights / weights.sum(axis=1, keepdims=True), np.flatnonzero(~is_leaf(ours))

    # Dividing can make the two heaviest classes equal, and then the first would win.
    tied = np.flatnonzero(shares.argmax(axis=1) != ours["vote"])
    shares[tied, ours["vote"][tied]] = np.nextafter(shares[tied].max(axis=1), 2)

    nodes, left, at = np.zeros(count, _tree.NODE_DTYPE), ours["left"][splits], place[splits]
    nodes["left_child"] = nodes["right_child"] = _tree.TREE_LEAF
    nodes["feature"] = nodes["threshold"] = _tree.TREE_UNDEFINED
    nodes["left_child"][at], nodes["right_child"][at] = place[left], place[left + 1]
    nodes["feature"][at] = ours["feature"][splits]
    nodes["threshold"][at] = ours["threshold"][splits]
    nodes["missing_go_to_left"][at] = rows[left] > rows[left + 1]
    nodes["impurity"][place] = _impurity(shares, template.criterion)
    nodes["n_node_samples"][place] = rows
    nodes["weighted_n_node_samples"][place] = weights.sum(axis=1)

    estimator = clone(template)
    estimator.random_state, estimator.classes_, estimator.n_outputs_ = seed, classes, 1
    estimator.n_features_in_ = estimator.max_features_ = features
    estimator.n_classes_ = np.intp(len(classes))
    estimator.tree_ = _tree.Tree(features, np.array([len(classes)], np.intp), 1)
    state = {"max_depth": tree.depth, "node_count": count, "nodes": nodes}
    estimator.tree_.__setstate__(state | {"values": shares[np.argsort(place), None, :].copy()})
    return estimator


def _impurity(shares: Floats, criterion: str) -> Floats:
    if criterion == "gini":
        return 1 - (shares**2).sum(axis=1)
    return 0.0 - (shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)  # never -0.0


@kernel
def _sum_up(
    nodes: Array, parts: Array, weights: Floats, rows: Array, sizes: Array, place: Array
) -> None:
    """Fills in each node's class weights, rows, subtree size and place in depth-first order."""
    for part in parts:
        weights[part.node, part.label] += part.weight
        rows[part.node] += part.end - part.start
    for number in range(len(nodes) - 1, -1, -1):
        left = nodes[number].left
        if left != number:
            rows[number] = rows[left] + rows[left + 1]
            sizes[number] += sizes[left] + sizes[left + 1]
            for label in range(weights.shape[1]):
                weights[number, label] = weights[left, label] + weights[left + 1, label]
    for number in range(len(nodes)):
        left = nodes[number].left
        if left != number:
            place[left], place[left + 1] = place[number] + 1, place[number] + 1 + sizes[left]
