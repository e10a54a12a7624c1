"""The learner `auto`: what it chooses, from which rows, and on awkward tables."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.linear_model import Ridge

import boostbound
from boostbound.boosting.tally import winners
from boostbound.errors import UserError
from boostbound.learners.auto.directions import SlantedVote, learn_directions, widened
from boostbound.learners.auto.recipes import boost_recipe, candidates
from boostbound.learners.auto.trials import Trials
from boostbound.learners.base import LearnerSettings, make_learner
from boostbound.splits.prepared import prepare
from boostbound.splits.rows import Rows
from boostbound.splits.sides import held_out_share


def noisy(rows, seed=0, columns=5, shift=0.0):
    """The log-odds are `odds(X) + shift`."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    return X, (rng.random(rows) < expit(odds(X) + shift)) * 1


def odds(X):
    return 2 * X[:, 0] + 2 * np.sign(X[:, 1] * X[:, 2])


def frame(X, labels, **more):
    return pd.DataFrame(X).add_prefix("x").assign(label=labels, **more)


def training_rows(table, share=0.0, **options):
    options |= {"label": "label", "independent": True, "test": share}
    return prepare(table, options, 0).divide(share).training


def auto(rows, threads=1):
    return make_learner(LearnerSettings("auto", seed=0), threads).fit(rows)


@pytest.fixture(scope="module")
def fitted():
    rows = training_rows(frame(*noisy(1500)))
    return rows, auto(rows)


def test_it_nears_the_best_possible_error(fitted):
    new = Rows(*noisy(20_000, 1))
    error = np.mean(winners(fitted[1].scores(new)) != new.labels)
    assert error < np.mean((odds(new.X) > 0) != new.labels) + 0.03


def test_a_trials_unseen_scores_are_like_those_of_new_rows(fitted):
    rows, (X, labels) = fitted[0], noisy(20_000, 1)
    trials = Trials(rows, 0)
    trial = trials.run(candidates(2)[1])
    scores = trial.scale * boost_recipe(trial.recipe, rows, 0).scores(X)
    assert len(trials.unseen_labels) == len(trial.scores) == 750  # two folds of four
    assert trial.scores.std() == pytest.approx(scores.std(), rel=0.12)
    unseen_error = np.mean(winners(trial.scores) != trials.unseen_labels)
    assert unseen_error == pytest.approx(np.mean(winners(scores) != labels), abs=0.03)


def test_what_was_tried_is_a_table_that_explains_the_model(fitted):
    scorer = fitted[1]
    assert json.loads(json.dumps(scorer.tried, allow_nan=False)) == scorer.tried
    tried = pd.DataFrame(scorer.tried)
    assert tried["weight"][tried["loss"].idxmin()] >= 0.5
    assert tried["weight"].sum() == 1
    assert tried["rounds"][tried["weight"] > 0].sum() == scorer.rounds


@pytest.mark.parametrize("recipe", candidates(2))
@pytest.mark.parametrize("rows, columns", [(12, 1), (200, 5)])
def test_a_recipe_fits_any_rows_and_features(recipe, rows, columns):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    labels = (X[:, 0] > 0) * 1
    vote = boost_recipe(recipe | {"rounds": 30}, Rows(X, labels), 0)
    assert len(vote.trees) == 30
    assert np.mean(winners(vote.scores(X)) == labels) > 0.97


def test_threads_do_not_change_the_model():
    table = frame(*noisy(4000, columns=9))
    one, three = (auto(training_rows(table), threads) for threads in (1, 3))
    assert one.to_data() == three.to_data()


def test_the_test_rows_have_no_part_in_the_model():
    train, test = frame(*noisy(200)), frame(*noisy(100, 1))
    tests = test, test.assign(label=1 - test["label"], x0=5 * test["x0"])
    one, other = (boostbound.fit(train, "label", test=each, independent=True) for each in tests)
    assert one.scorer.to_data() == other.scorer.to_data()
    assert one.description.calibration == other.description.calibration


def test_folds_keep_groups_whole_so_that_remembering_them_does_not_pay():
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(80), 8)
    X = rng.normal(size=(80, 4))[who] + rng.normal(0, 0.01, (640, 4))
    rows = training_rows(frame(X, rng.integers(2, size=80)[who], who=who), group="who")
    folds = rows.folds(4, 0)
    assert sorted(np.concatenate([unseen for _, unseen in folds])) == list(range(640))
    assert not any(set(rows.group_ids[fit]) & set(rows.group_ids[unseen]) for fit, unseen in folds)
    assert min(each["loss"] for each in auto(rows).tried) > 0.6  # and a coin's is 0.69


def test_a_split_by_time_is_validated_by_time():
    days = np.random.default_rng(0).permutation(400)
    rows = training_rows(frame(*noisy(400), day=days), share=0.5, time="day")
    days, ((_, unseen),) = days[rows.numbers], rows.folds(4, 0)
    np.testing.assert_array_equal(Trials(rows, 0).unseen_labels, rows.labels[unseen])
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
    vote = auto(training_rows(frame(X[:400], labels[:400]))).trees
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
    rows = training_rows(frame(*noisy(20)), share=share)
    assert np.isfinite(auto(rows).scores(rows)).all()


def test_the_share_falls_with_the_size_but_the_test_rows_grow():
    sizes = 10 ** np.arange(1, 8)
    shares = np.array([held_out_share(size) for size in sizes])
    assert (np.diff(shares) <= 0).all() and (np.diff(shares * sizes) > 0).all()
    assert shares[0] == 0.5 > shares[-1] > 0.1
