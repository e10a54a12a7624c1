"""A recipe is plain data that says how to boost, on any rows and any number of features."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from boostbound.boosting.tree.bins import build_bins
from boostbound.boosting.tree.gentle import GentleBooster
from boostbound.boosting.tree.space import Shape
from boostbound.learners.auto.directions import SlantedVote, learn_directions, widened
from boostbound.model.vote import Floats
from boostbound.splits.rows import Rows

Recipe = Mapping[str, Any]

# Leaves, the fewest rows in one, share of the features at a node, learning rate, and directions.
_CANDIDATES = (
    (2, 1, 1.0, 0.5, True),
    (6, 5, 0.5, 0.2, False),
    (20, 20, 1.0, 0.15, False),
    (32, 2, 0.25, 0.1, False),
    (24, 8, 0.3, 0.1, True),
)
_ROUNDS = 100, 600  # a recipe's limit on its rounds is kept within this range
_MOST_NUMBERS = 600_000  # in one booster's trees, which keeps a saved model to some megabytes


def candidates(classes: int) -> list[Recipe]:
    """The recipes to try, each with the most rounds that it may take."""
    # With more than two classes a tree parts only half of the pairs, so the rate is doubled.
    rate_factor, numbers_per_leaf = (1 if classes == 2 else 2), classes + 5
    return [
        {
            "leaves": leaves,
            "rows_per_leaf": rows,
            "feature_share": share,
            "directions": directions,
            "learning_rate": rate_factor * rate,
            "rounds": int(np.clip(math.ceil(_MOST_NUMBERS / leaves / numbers_per_leaf), *_ROUNDS)),
        }
        for leaves, rows, share, rate, directions in _CANDIDATES
    ]


def start_boosting(
    recipe: Recipe, rows: Rows, seed: int, threads: int = 1
) -> tuple[GentleBooster, Floats]:
    """A booster with no trees yet, and the directions by which its rows are `widened`."""
    X, labels = rows.X, rows.labels
    directions = learn_directions(X, labels) if recipe["directions"] else np.empty((0, X.shape[1]))
    bins = build_bins(widened(X, directions), threads=threads)
    shape = Shape(
        max_leaf_nodes=recipe["leaves"],
        # However few the rows, a tree must be able to split them.
        min_samples_leaf=min(recipe["rows_per_leaf"], math.ceil(len(X) / 20)),
        max_features=math.ceil(recipe["feature_share"] * len(bins.features)),
    )
    rate, ones = recipe["learning_rate"], np.ones(len(rows))
    return GentleBooster(bins, labels, rows.classes, ones, shape, rate, seed, threads), directions


def boost_recipe(recipe: Recipe, rows: Rows, seed: int, threads: int = 1) -> SlantedVote:
    """One booster with `recipe["rounds"]` trees."""
    booster, directions = start_boosting(recipe, rows, seed, threads)
    for _ in range(recipe["rounds"]):
        booster.add_round()
    return SlantedVote(**vars(booster.vote), directions=directions)
