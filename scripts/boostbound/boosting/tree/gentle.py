"""Gentle AdaBoost (Friedman, Hastie and Tibshirani 2000): each leaf votes a real number.

Scores are log-odds. For more than two classes they are one logit a class, and a row's loss is the
sum over its rival classes k of exp((score[k] - score[own]) / 2). The manual derives the step.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np

from boostbound.boosting.jit import kernel
from boostbound.boosting.stored import count, numbers, reading_model
from boostbound.boosting.tally import new_tally
from boostbound.boosting.tree.bins import Bins
from boostbound.boosting.tree.columns import float32_columns
from boostbound.boosting.tree.converting import is_leaf, tree_from_data, tree_to_data
from boostbound.boosting.tree.growing import Grower
from boostbound.boosting.tree.space import NONE, Shape, Tree
from boostbound.boosting.tree.walking import Walk
from boostbound.model.vote import Array, Floats

_DECIMALS = 5  # a leaf's vote is rounded, which keeps a stored model short
_LEAST_SHARE = 1e-9  # a class without rows gets this share, so that its logit is finite
_LEAST_LOSS = 1e-60  # a floor on a row's share of the loss, so that it never underflows to zero


@dataclass
class GentleVote:
    """The scores are `start` plus each tree's `values[leaf's vote]`."""

    features: int
    classes: int
    start: Floats  # like each row of the values: one number for two classes, or else one a class
    trees: list[Tree] = field(default_factory=list)
    values: list[Floats] = field(default_factory=list)

    def scores(self, X: Any) -> Floats:
        """Shaped like a tally, so `tally.winners` gives the predictions."""
        (scores,) = self._tallies(X, staged=False)
        return scores

    def staged_scores(self, X: Any) -> Iterator[Floats]:
        return self._tallies(X, staged=True)

    def _tallies(self, X: Any, staged: bool) -> Iterator[Floats]:
        scores = new_tally(X.shape[0], self.classes) + self.start
        offsets = np.cumsum([0, *map(len, self.values)])[:-1]
        values = np.concatenate([np.empty((0, len(self.start))), *self.values])
        walk = Walk(self.trees, np.ones(len(offsets)), values, offsets)
        return walk.tallies(X, self.features, scores, staged)

    def to_data(self) -> dict[str, Any]:
        trees = [
            tree_to_data(tree) | {"values": values.tolist()}
            for tree, values in zip(self.trees, self.values, strict=True)
        ]
        sizes = {"features": self.features, "classes": self.classes}
        return sizes | {"start": self.start.tolist(), "trees": trees}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        with reading_model():
            features, classes = count(data["features"]), count(data["classes"], 2)
            start = numbers(data["start"], 1 if classes == 2 else classes)
            values = [numbers(tree["values"], None, len(start)) for tree in data["trees"]]
            pairs = zip(data["trees"], values, strict=True)
            trees = [tree_from_data(tree, features, len(table)) for tree, table in pairs]
            return cls(features, classes, start, trees, values)


class GentleBooster:
    """Adds trees to its `vote`, one at a time. It does not change `bins`, so fits can share them.

    `labels` are class numbers. `weights` may have any scale, and a row with none is left out.
    """

    def __init__(
        self,
        bins: Bins,
        labels: Array,
        classes: int,
        weights: Floats,
        shape: Shape,
        learning_rate: float,
        seed: int = 0,
        threads: int = 1,
    ) -> None:
        if not 0 <= labels.min() <= labels.max() < classes or labels.shape != weights.shape:
            raise ValueError("Each row needs a class number and a weight.")
        if not (weights.min() >= 0 and 0 < weights.max() < np.inf and 0 < learning_rate <= 2):
            raise ValueError("Weights must be finite and not negative, and the rate in (0, 2].")
        labels, weights = labels.astype(np.int32), weights / weights.max()
        shares = np.bincount(labels, weights, classes) / weights.sum()
        logits = np.log(np.maximum(shares, _LEAST_SHARE))
        self.vote = GentleVote(len(bins.features), int(classes), _as_scores(logits))
        self._labels, self._rate, self._random = labels, learning_rate, np.random.default_rng(seed)
        self._new_grower = partial(
            Grower, bins, classes=2, weighted=weights > 0, shape=shape, threads=threads
        )
        self._grower = self._new_grower(labels % 2)
        # [row, rival class]: the terms of each row's loss. Two classes need only one column.
        self._losses = np.outer(weights, np.ones(len(self.vote.start)))
        _move_losses(self._losses, self._grower.leaf_of, labels, np.exp(logits[None] / 2))

    def add_round(self) -> None:
        grow = self._grow_for_two if self.vote.classes == 2 else self._grow_for_many
        tree, falling, rising = grow(int(self._random.integers(1, 2**31)))
        leaf, logits = is_leaf(tree.nodes), np.zeros_like(falling)
        logits[leaf] = self._rate * (falling - rising)[leaf] / (falling + rising)[leaf]
        logits = logits.round(_DECIMALS)
        _move_losses(self._losses, self._grower.leaf_of, self._labels, np.exp(logits / 2))
        tree.nodes["vote"] = np.where(leaf, np.cumsum(leaf) - 1, 0)
        self.vote.trees.append(Tree(tree.nodes, tree.depth))
        self.vote.values.append(_as_scores(logits[leaf]))

    def _grow_for_two(self, seed: int) -> tuple[Tree, Floats, Floats]:
        """A tree and, by leaf and class, the losses that fall and that rise with that score."""
        self._losses *= 1 / self._losses.sum()
        tree = self._grower.grow(self._losses[:, 0], seed)
        falling, parts = np.zeros((len(tree.nodes), 2)), tree.leaf_parts
        np.add.at(falling, (parts["node"], parts["label"]), parts["weight"])
        return tree, falling, falling[:, ::-1]

    def _grow_for_many(self, seed: int) -> tuple[Tree, Floats, Floats]:
        """The tree tells a random half of the classes from the rest.

        A tree for all classes would keep parting those that are already apart.
        """
        classes, weights = self.vote.classes, np.empty(len(self._labels))
        sides = self._random.permutation(classes) % 2
        self._losses *= 1 / self._losses.sum()
        _loss_across(self._losses, self._labels, sides, weights)
        self._grower = self._new_grower(sides[self._labels])
        tree = self._grower.grow(weights / weights.sum(), seed)
        falling, rising = np.zeros((2, len(tree.nodes), classes))
        _add_by_leaf(self._losses, self._grower.leaf_of, self._labels, falling, rising)
        return tree, falling, rising

    def follow(self, X: Array) -> Iterator[Floats]:
        """Each step adds a round and yields the scores of X. It reuses one array for them."""
        vote, step = self.vote, np.ones(1)
        scores, columns = vote.scores(X), float32_columns(X, np.arange(vote.features))
        while True:
            self.add_round()
            Walk(vote.trees[-1:], step, vote.values[-1], 0).add(columns, scores)
            yield scores


def _as_scores(logits: Floats) -> Floats:
    return np.diff(logits) if logits.shape[-1] == 2 else logits


@kernel
def _loss_across(losses: Floats, labels: Array, sides: Array, weights: Floats) -> None:
    for row in range(len(losses)):
        terms, side, weight = losses[row], sides[labels[row]], 0.0
        for rival in range(len(terms)):
            weight += terms[rival] * (sides[rival] != side)
        weights[row] = weight


@kernel
def _add_by_leaf(
    losses: Floats, leaf_of: Array, labels: Array, falling: Floats, rising: Floats
) -> None:
    for row in range(len(losses)):
        if leaf_of[row] != NONE:
            terms, sums, loss = losses[row], rising[leaf_of[row]], 0.0
            for rival in range(len(terms)):
                sums[rival] += terms[rival]
                loss += terms[rival]
            falling[leaf_of[row], labels[row]] += loss


@kernel
def _move_losses(losses: Floats, leaf_of: Array, labels: Array, factors: Floats) -> None:
    for row in range(len(losses)):
        if leaf_of[row] != NONE:
            leaf, own = np.uint32(leaf_of[row]), np.uint32(labels[row])
            if losses.shape[1] == 1:
                factor = factors[leaf, np.uint32(own ^ 1)] / factors[leaf, own]
                losses[row, 0] = max(losses[row, 0] * factor, _LEAST_LOSS)
                continue
            terms, rivals, factor = losses[row], factors[leaf], 1 / factors[leaf, own]
            for rival in range(len(terms)):
                terms[rival] = max(terms[rival] * rivals[rival] * factor, _LEAST_LOSS)
            terms[own] = 0.0
