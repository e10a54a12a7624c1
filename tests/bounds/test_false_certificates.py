"""`certify` takes every fact from the fitted parts, and refuses rows that are not as claimed."""

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.linear_model import Perceptron
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import boostbound
import inputs
from boostbound.boosting.scikit import build_classifier
from boostbound.bounds.certificates import CERTIFICATES, Certificate
from boostbound.errors import UserError
from boostbound.promise.overlap import shared_rows

ROWS, LABELS = inputs.odd_rows("gaussian", 1800, 4, np.random.default_rng(0))
TRAIN, TEST, FRESH = np.split(np.arange(1800), 3)
KINDS = pytest.mark.parametrize(
    "kind", [boostbound.AdaBoostClassifier, ensemble.AdaBoostClassifier]
)
LEARNERS = pytest.mark.parametrize(
    "learner", [None, Perceptron(), DecisionTreeClassifier(max_depth=12), GaussianNB()], ids=str
)


def fitted(kind, learner, weights=None):
    return kind(learner, n_estimators=8, random_state=0).fit(ROWS[TRAIN], LABELS[TRAIN], weights)


def certify(model, *sides):
    arrays = [part[side] for side in sides for part in (ROWS, LABELS)]
    return boostbound.certify(model, *arrays).set_index("bound")


@KINDS
def test_changing_the_template_after_the_fit_changes_nothing(kind):
    model = fitted(kind, DecisionTreeClassifier(max_depth=6))
    before = certify(model, TRAIN)
    model.estimator.max_depth = model.estimator_.max_depth = 1
    assert certify(model, TRAIN).equals(before)
    model.estimator = model.estimator_ = Perceptron()
    assert certify(model, TRAIN).equals(before)
    assert before["value"].min() >= 1


@KINDS
@pytest.mark.parametrize("depth", [np.int64(64), np.int32(31), 5000])
def test_a_huge_depth_does_not_overflow(kind, depth):
    values = certify(fitted(kind, DecisionTreeClassifier(max_depth=depth)), TRAIN)["value"]
    assert (values.dropna() >= 1).all()
    assert values.notna().any() == (depth < 5000)


@KINDS
@LEARNERS
def test_rows_that_are_not_the_sample_are_refused(kind, learner):
    model, shuffled = fitted(kind, learner), np.random.default_rng(0).permutation(TRAIN)
    assert certify(model, shuffled, TEST).loc["best", "certified"]
    wrong = [[TEST], [TEST, TRAIN], [TRAIN, shuffled], [FRESH, TEST]]
    if kind is boostbound.AdaBoostClassifier or not isinstance(learner, GaussianNB):
        # Otherwise nothing records the number of rows.
        wrong += [[TRAIN[:300], TEST], [np.tile(TRAIN, 3)], [np.r_[TRAIN, TEST]]]
    for sides in wrong:
        with pytest.raises(ValueError, match=r"not the rows|not held out"):
            certify(model, *sides)
    with pytest.raises(ValueError, match="not the rows"):
        boostbound.certify(model, ROWS[TRAIN], LABELS[shuffled])


@KINDS
@LEARNERS
def test_weighted_and_pruned_models_are_still_certified(kind, learner):
    weighted = fitted(kind, learner, np.random.default_rng(0).random(600) + 0.5)
    assert certify(weighted, TRAIN, TEST).loc["best", "certified"]
    pruned = fitted(kind, learner)
    pruned.estimator_weights_[0] /= 2
    assert certify(pruned, TRAIN, TEST).loc["best", "certified"]


def test_swapped_rows_show_in_a_weighted_trees_nodes():
    model = fitted(ensemble.AdaBoostClassifier, None, np.random.default_rng(0).random(600))
    with pytest.raises(ValueError, match="not held out"):
        certify(model, TEST, TRAIN)


@pytest.mark.parametrize("leaked", [1, 30, 300])
def test_an_overlap_voids_the_held_out_bounds(leaked):
    model = fitted(boostbound.AdaBoostClassifier, None)
    table = certify(model, TRAIN, np.r_[TEST[:300], TRAIN[:leaked]])
    refused = table.index[~table["certified"]].drop("margin_breiman")
    assert {"test_set", "pac_bayes_tandem", "best"} <= set(refused)
    assert table.loc[refused, "reason"].str.contains(f"{leaked} test rows are training").all()
    assert table.loc["margin", "certified"]


@pytest.mark.parametrize("levels", [2, 3, 6, 12])
def test_honest_repeats_are_told_from_a_leak(levels):
    rng = np.random.default_rng(levels)
    for _ in range(20):
        X = rng.integers(levels, size=(3000, 5))
        y = X[:, 0] + rng.normal(size=3000) > levels / 2
        assert not shared_rows(X[:2000], y[:2000], X[2000:], y[2000:])
        assert shared_rows(X[:2000], y[:2000], X[1999::-1], y[1999::-1])
        assert levels < 6 or shared_rows(X[:2000], y[:2000], X[1700:], y[1700:])


def test_the_heart_files_repeats_are_honest(heart):
    (X, y), (X_test, y_test) = heart
    assert not shared_rows(X, y, X_test, y_test)
    assert shared_rows(X, y, np.vstack([X_test, X[:2000]]), np.r_[y_test, y[:2000]])


@pytest.mark.parametrize(
    "path", ["os.system", "pathlib.Path", "subprocess.Popen", "venv.__main__.x"]
)
def test_nothing_but_a_classifier_class_is_called(path, tmp_path):
    params = {"command" if path == "os.system" else "args": f"touch {tmp_path}/ran"}
    with pytest.raises(UserError, match="not a classifier class"):
        build_classifier({"estimator": path, "params": params, "depth": None})
    assert not list(tmp_path.iterdir())


def test_a_new_bound_is_one_entry(monkeypatch):
    def hoeffding(fit, delta):
        rows = fit.held_out.rows
        return fit.held_out.mistakes / rows + np.sqrt(np.log(1 / delta) / (2 * rows))

    entry = Certificate("hoeffding", "Hoeffding's bound", "Hoeffding", ["held_out"], hoeffding)
    monkeypatch.setitem(CERTIFICATES, "hoeffding", entry)
    model = fitted(boostbound.AdaBoostClassifier, None)
    error = 1 - model.score(ROWS[TEST], LABELS[TEST])
    expected = error + np.sqrt(np.log(20) / 1200)
    assert certify(model, TRAIN, TEST).loc["hoeffding", "value"] == pytest.approx(expected)
    assert "no held-out rows" in certify(model, TRAIN).loc["hoeffding", "reason"]
