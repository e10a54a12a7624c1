"""The promises on error, recall and the like, on scores whose true rates are known exactly."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import boostbound
from boostbound.bounds.held_out import HeldOutRows
from boostbound.errors import UserError
from boostbound.learners.calibration import Calibration, reliability
from boostbound.promise.measures import promises, threshold_for_recall
from harness import people


def true_rates(cut, mix):
    """Negatives score N(0, 1) and positives N(2, 1)."""
    recall, specificity = stats.norm.sf(cut - 2), stats.norm.cdf(cut)
    return {
        "error": mix * (1 - recall) + (1 - mix) * (1 - specificity),
        "recall": recall,
        "precision": mix * recall / (mix * recall + (1 - mix) * (1 - specificity)),
        "specificity": specificity,
        "balanced error": 1 - (recall + specificity) / 2,
    }


def covers(broken):
    return stats.binom.sf(np.sum(broken) - 1, len(broken), 0.05) > 0.001


@pytest.mark.parametrize(("mix", "rows"), [(0.4, 300), (0.02, 4000)])
@pytest.mark.parametrize("recall", [None, 0.9])
def test_every_promise_covers_the_truth_and_the_recall_seen_does_not(mix, rows, recall):
    rng, broken, naive = np.random.default_rng(0), [], []
    for _ in range(500):
        y = rng.random(rows) < mix
        scores = rng.normal(2 * y)
        threshold = threshold_for_recall(scores, y, HeldOutRows(), recall, 0.05) if recall else None
        cut = threshold.value if threshold else 1.2
        table = promises(y, scores > cut, [0, 1], 0.05, threshold=threshold)
        truth = table["measure"].map(true_rates(cut, mix))
        broken.append(np.where(table["side"] == "upper", 1, -1) * (truth - table["limit"]) > 0)
        naive.append(truth[1] < table["estimate"][1])
        assert table["limit"][1] >= (recall or 0)
    assert all(covers(each) for each in np.transpose(broken))
    assert not covers(naive)


@pytest.mark.parametrize(
    "draws",
    [40, pytest.param(150, marks=pytest.mark.long), pytest.param(2000, marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("recall", [None, 0.8])
def test_every_promise_covers_the_truth_where_a_groups_rows_score_alike(recall, draws):
    rng, broken, naive = np.random.default_rng(0), [], []
    training = [rng.normal(mean, size=500) for mean in (0, 2)]
    for _ in range(draws):
        groups = np.repeat(np.arange(250), rng.integers(1, 11, 250))
        y = (rng.random(250) < 0.4)[groups]
        scores = 2 * y + 0.96 * rng.normal(size=250)[groups] + 0.28 * rng.normal(size=len(y))
        for held_out, found in ((HeldOutRows(groups, 10), broken), (HeldOutRows(), naive)):
            threshold = recall and threshold_for_recall(scores, y, held_out, recall, 0.05, training)
            cut = threshold.value if threshold else 1.2
            table = promises(y, scores > cut, [0, 1], 0.05, held_out, threshold)
            truth = table["measure"].map(true_rates(cut, 0.4))
            found.append(np.where(table["side"] == "upper", 1, -1) * (truth - table["limit"]) > 0)
            assert table["limit"][1] >= (recall or 0) - 1e-12
    assert all(covers(each) for each in np.transpose(broken))
    assert not covers(np.transpose(naive)[1])


def test_too_few_positives_for_a_recall_says_how_many_would_do():
    def threshold(positives):
        scores = np.arange(float(positives))
        return threshold_for_recall(scores, scores >= 0, HeldOutRows(), 0.9, 0.05)

    assert threshold(29).misses == 0
    assert threshold(300).misses == stats.binom.ppf(0.05, 300, 0.1) - 1
    with pytest.raises(UserError, match="takes 29 positives"):
        threshold(28)


def test_any_fitted_classifier_gets_held_out_promises():
    table = people(900)
    X, y = table.drop(columns="bought"), table["bought"]
    encoder = make_column_transformer((OneHotEncoder(), ["city"]), remainder="passthrough")
    model = make_pipeline(encoder, HistGradientBoostingClassifier(max_iter=5)).fit(X[:500], y[:500])
    found = boostbound.certify(model, X_test=X[500:], y_test=y[500:]).set_index("measure")
    truth, said = y[500:] == "Yes", model.predict(X[500:]) == "Yes"
    expected = [
        metrics.zero_one_loss(truth, said),
        metrics.recall_score(truth, said),
        metrics.precision_score(truth, said),
        metrics.recall_score(~truth, ~said),
        1 - metrics.balanced_accuracy_score(truth, said),
    ]
    np.testing.assert_allclose(found["estimate"], expected)
    exact = stats.binomtest(int((truth & said).sum()), int(said.sum()), alternative="greater")
    assert found.loc["precision", "limit"] == pytest.approx(exact.proportion_ci().low)
    again = boostbound.certify(model, X[:500], y[:500], X[500:], y[500:])
    pd.testing.assert_frame_equal(again.set_index("measure"), found)
    with pytest.raises(ValueError, match="not held out"):
        boostbound.certify(model, X[:500], y[:500], X[400:], y[400:])


def test_adaboosts_own_sample_is_not_taken_as_test_rows():
    X, y = people(300)[["age", "income"]].to_numpy(), people(300)["bought"]
    model = AdaBoostClassifier(n_estimators=9).fit(X[:150], y[:150])
    assert len(boostbound.certify(model, X_test=X[150:], y_test=y[150:])) == 5
    with pytest.raises(ValueError, match="not held out"):
        boostbound.certify(model, X_test=X[:150], y_test=y[:150])


@pytest.mark.parametrize("mix", [0.5, 0.05])
def test_calibration_finds_the_true_probabilities_and_agrees_with_the_score(mix):
    rng = np.random.default_rng(0)
    y = (rng.random(20_000) < mix) * 1
    odds = 2 * rng.normal(2 * y) - 2 + np.log(mix / (1 - mix))
    found = Calibration.fit(odds * 37, y, np.ones(len(y))).probabilities(odds * 37)
    assert np.abs(found[:, 1] - stats.logistic.cdf(odds)).mean() < 0.005
    np.testing.assert_array_equal(found.argmax(axis=1), odds > 0)
    bins = reliability(found, y)
    np.testing.assert_allclose(bins["probability"], bins["observed"], atol=0.03)


def test_calibration_of_many_classes():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(5000, 4))
    y = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert Calibration.fit(logits / 5, y, np.ones(5000)).factors == pytest.approx([5], rel=0.05)
