"""The real-valued booster, against its definition."""

from itertools import islice

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.tree import DecisionTreeRegressor

import inputs
from boostbound.boosting.tally import winners
from boostbound.boosting.tree.bins import build_bins
from boostbound.boosting.tree.gentle import GentleBooster
from boostbound.boosting.tree.space import Shape

RNG = np.random.default_rng(0)
X, Y = inputs.odd_rows("gaussian", 1500, 6, RNG)
WEIGHTS = RNG.random(1500) * (RNG.random(1500) < 0.8)


def rounds_of(booster, rows, count):
    return [scores.copy() for scores in islice(booster.follow(rows), count)]


def test_two_classes_are_friedmans_algorithm():
    booster = GentleBooster(build_bins(X), Y, 2, 7 * WEIGHTS, Shape(3, min_samples_leaf=30), 0.3)
    sign = 2.0 * Y - 1
    half_log_odds = np.full(len(Y), np.log(WEIGHTS[Y].sum() / WEIGHTS[~Y].sum()) / 2)
    for scores in rounds_of(booster, X, 8):
        tree = DecisionTreeRegressor(max_depth=3, min_samples_leaf=30)
        half_log_odds += 0.3 * tree.fit(X, sign, WEIGHTS * np.exp(-sign * half_log_odds)).predict(X)
        np.testing.assert_allclose(scores, 2 * half_log_odds, atol=1e-4)
    np.testing.assert_array_equal(booster.vote.scores(X), scores)


@pytest.mark.parametrize("depth", [1, 6])
def test_with_many_classes_the_loss_falls_every_round(depth):
    rows, y = load_digits(return_X_y=True)
    shape = Shape(depth, max_features=20)
    booster = GentleBooster(build_bins(rows[::2]), y[::2], 10, np.ones(899), shape, 1.0)
    rivals = y[::2, None] != np.arange(10)
    losses = [
        np.exp((scores - scores[np.arange(899), y[::2], None]) / 2)[rivals].sum()
        for scores in rounds_of(booster, rows[::2], 100)
    ]
    assert (np.diff(losses) < 0).all()
    assert (winners(booster.vote.scores(rows[1::2])) != y[1::2]).mean() < 0.08


@pytest.mark.parametrize("classes", [2, 4])
def test_rows_without_weight_play_no_part_so_folds_can_share_bins(classes):
    rows, y = inputs.odd_rows("gaussian", 1500, 6, np.random.default_rng(1), classes)
    kept, shape = WEIGHTS > 0, Shape(4, min_samples_leaf=25, max_features=2)
    shared = GentleBooster(build_bins(rows), y, classes, WEIGHTS, shape, 0.2, seed=3, threads=2)
    alone = GentleBooster(build_bins(rows[kept]), y[kept], classes, WEIGHTS[kept], shape, 0.2, 3)
    stages = rounds_of(shared, rows, 10)
    np.testing.assert_allclose(stages, rounds_of(alone, rows, 10), atol=1e-4)
    np.testing.assert_array_equal([s.copy() for s in shared.vote.staged_scores(rows)], stages)


def test_features_are_drawn_at_each_node_until_one_can_split():
    rows = np.column_stack([X, np.zeros((1500, 20))])
    booster = GentleBooster(build_bins(rows), Y, 2, np.ones(1500), Shape(1, max_features=1), 0.01)
    rounds_of(booster, rows, 60)
    assert {tree.nodes["feature"][0] for tree in booster.vote.trees} == set(range(6))
    assert all(tree.depth == 1 for tree in booster.vote.trees)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_separable_sample_or_an_absent_class_stays_finite(classes):
    for labels in (X[:200, 0] > 0, np.zeros(200, int)):
        booster = GentleBooster(build_bins(X[:200]), labels, classes, np.ones(200), Shape(12), 1.0)
        scores = rounds_of(booster, X[:200], 1000)[-1]
        assert np.isfinite(scores).all()
        np.testing.assert_array_equal(winners(scores), labels)


def test_input_that_a_kernel_would_misread_are_refused():
    for labels in (Y + 1, Y[:-1], Y - 1):
        with pytest.raises(ValueError, match="class number"):
            GentleBooster(build_bins(X), labels, 2, WEIGHTS, Shape(2), 0.1)
    for weights, rate in (
        (WEIGHTS - 0.1, 1),
        (WEIGHTS * np.nan, 1),
        (WEIGHTS * 0, 1),
        (WEIGHTS, 2e3),
    ):
        with pytest.raises(ValueError, match="Weights must be finite"):
            GentleBooster(build_bins(X), Y, 2, weights, Shape(2), rate)
