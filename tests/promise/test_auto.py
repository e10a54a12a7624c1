"""The learner `auto`: what it chooses, from which rows, and on awkward tables."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.linear_model import Ridge

import boostbound
from boostbound.boosting.tally import winners
from boostbound.errors import UserError
from boostbound.groups import find_groups
from boostbound.learners.auto import boost_recipe, choose, held_out_share
from boostbound.learners.auto.directions import SlantedVote, learn_directions, widened
from boostbound.learners.auto.recipes import candidates
from boostbound.promise.problem import Problem
from boostbound.splits.dividing import divide
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table


def noisy(rows, seed=0, columns=5, shift=0.0):
    """The log-odds are `odds(X) + shift`."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    return X, (rng.random(rows) < expit(odds(X) + shift)) * 1


def odds(X):
    return 2 * X[:, 0] + 2 * np.sign(X[:, 1] * X[:, 2])


def frame(X, labels, **more):
    return pd.DataFrame(X).add_prefix("x").assign(label=labels, **more)


def problem_of(table, threads=1, share=0.0, **options):
    rows = read_table(table, Reading("label", **options), None)
    divided = divide(rows, find_groups(rows, independent=True, seed=0, **options), share, 0)
    sides = divided.encoded()
    return Problem(sides.X_train, sides.y_train, np.ones(len(sides.y_train)), divided, 0, threads)


@pytest.fixture(scope="module")
def chosen():
    problem = problem_of(frame(*noisy(1500)))
    return problem, choose(problem)


def test_it_nears_the_best_possible_error(chosen):
    found, (X, labels) = chosen[1], noisy(20_000, 1)
    error = np.mean(winners(found.vote.scores(X)) != labels)
    assert error < np.mean((odds(X) > 0) != labels) + 0.03


def test_the_unseen_scores_are_like_those_of_new_rows(chosen):
    (problem, found), (X, labels) = chosen, noisy(20_000, 1)
    scores = found.vote.scores(X)
    assert len(set(found.unseen_rows)) == len(found.unseen_scores) == 750  # two folds of four
    assert found.unseen_scores.std() == pytest.approx(scores.std(), rel=0.12)
    unseen_error = np.mean(winners(found.unseen_scores) != problem.labels[found.unseen_rows])
    assert unseen_error == pytest.approx(np.mean(winners(scores) != labels), abs=0.03)


def test_what_was_tried_is_a_table_that_explains_the_model(chosen):
    found = chosen[1]
    assert json.loads(json.dumps(found.tried, allow_nan=False)) == found.tried
    tried = pd.DataFrame(found.tried)
    (best,) = tried[tried["chosen"]].to_dict("records")
    assert best["loss"] == tried["loss"].min() and best.items() >= found.recipe.items()
    assert tried["weight"].sum() == 1
    assert tried["rounds"][tried["weight"] > 0].sum() == len(found.vote.trees)


@pytest.mark.parametrize("recipe", candidates(2))
@pytest.mark.parametrize("rows, columns", [(12, 1), (200, 5)])
def test_a_recipe_fits_any_rows_and_features(recipe, rows, columns):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    labels = (X[:, 0] > 0) * 1
    vote = boost_recipe(recipe | {"rounds": 30}, X, labels, 2, np.ones(rows), 0)
    assert len(vote.trees) == 30
    assert np.mean(vote.margins(X, labels) > 0) > 0.97
    assert len(vote.first(3).scores(X)) == rows


def test_threads_do_not_change_the_model():
    table = frame(*noisy(4000, columns=9))
    one, three = (choose(problem_of(table, threads)) for threads in (1, 3))
    assert one.vote.to_data() == three.vote.to_data() and one.tried == three.tried


def test_the_test_rows_have_no_part_in_the_model():
    train, test = frame(*noisy(200)), frame(*noisy(100, 1))
    tests = test, test.assign(label=1 - test["label"], x0=5 * test["x0"])
    one, other = (boostbound.fit(train, "label", test=each, independent=True) for each in tests)
    assert one.scorer.to_data() == other.scorer.to_data()
    assert one.facts["calibration"] == other.facts["calibration"]


def test_folds_keep_subjects_whole_so_that_remembering_them_does_not_pay():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(80), 8)
    X = rng.normal(size=(80, 4))[who] + rng.normal(0, 0.01, (640, 4))
    problem = problem_of(frame(X, rng.integers(2, size=80)[who], who=who), group="who")
    folds = problem.folds(4)
    assert sorted(np.concatenate([unseen for _, unseen in folds])) == list(range(640))
    assert not any(set(problem.units[fit]) & set(problem.units[unseen]) for fit, unseen in folds)
    assert min(each["error"] for each in choose(problem).tried) > 0.3


def test_a_split_by_time_is_validated_by_time():
    days = np.random.default_rng(0).permutation(400)
    problem = problem_of(frame(*noisy(400), day=days), share=0.5, time="day")
    days, unseen = days[problem.divided.partition.train], choose(problem).unseen_rows
    assert days[unseen].min() > np.delete(days, unseen).max()


def test_directions_are_ridge_regression_and_the_difference_of_the_closest_pair():
    X, labels = noisy(500)
    X[:, 4] = 100 * (X[:, 3] + 0.1 * X[:, 4])
    discriminant, difference, *_ = learn_directions(X, labels)
    ridge = Ridge(alpha=5).fit(X / X.std(axis=0), labels == np.bincount(labels).argmax())
    np.testing.assert_allclose(discriminant * X.std(axis=0), ridge.coef_, atol=1e-6)
    assert sorted(difference * X.std(axis=0)) == pytest.approx([-1, 0, 0, 0, 1])
    assert np.flatnonzero(difference).tolist() == [3, 4]
    np.testing.assert_allclose(widened(X, difference[None])[:, -1], X @ difference, atol=1e-5)


def test_a_slanted_boundary_is_learnt_and_stored():
    X = np.random.default_rng(0).normal(size=(2400, 6))
    labels = (X.sum(axis=1) > 0) * 1
    vote = choose(problem_of(frame(X[:400], labels[:400]))).vote
    scores = vote.scores(X[400:])
    assert np.mean(winners(scores) != labels[400:]) < 0.05  # along the axes it is about 0.1
    data = json.loads(json.dumps(vote.to_data()))
    alone = [SlantedVote.from_data(data).scores(X[[row]])[0] for row in range(400, 405)]
    assert alone == scores[:5].tolist()
    with pytest.raises(UserError):
        SlantedVote.from_data(data | {"directions": [[1.0]]})


def awkward_tables():
    X = noisy(300)[0]
    yield "20 rows", frame(X[:20], X[:20, 0] > 0), 0.8
    yield "a class of one row", frame(X, np.r_[2, (X[1:, 0] > 0) * 1]), 0.08
    yield "rare positives", frame(*noisy(1500, shift=-6.5)), 0.04
    yield "extreme values", frame(X * [1e29, 1e-37, 1, 1, 1e-300], X[:, 0] > 0), 0.08
    yield "wide", frame(wide := noisy(100, columns=1000)[0], wide[:, 0] > 0), 0.25
    yield "wine", frame(*load_wine(return_X_y=True)), 0.15


@pytest.mark.parametrize(
    "table, most", [pytest.param(*case, id=name) for name, *case in awkward_tables()]
)
def test_awkward_tables_get_a_useful_model(table, most):
    model = boostbound.fit(table, "label", independent=True)
    assert model.promise < most
    np.testing.assert_allclose(model.predict_proba(table).sum(axis=1), 1)


@pytest.mark.parametrize("share", [0.95, 0.9, 0.75])
def test_a_handful_of_training_rows_is_enough_to_finish(share):
    problem = problem_of(frame(*noisy(20)), share=share)
    assert np.isfinite(choose(problem).vote.scores(problem.X)).all()


def test_the_share_falls_with_the_size_but_the_test_rows_grow():
    sizes = 10 ** np.arange(1, 8)
    shares = np.array([held_out_share(size) for size in sizes])
    assert (np.diff(shares) <= 0).all() and (np.diff(shares * sizes) > 0).all()
    assert shares[0] == 0.5 > shares[-1] > 0.1
    check = "import sys, boostbound.promise.share; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
