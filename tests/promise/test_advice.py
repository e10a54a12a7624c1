"""The advice on rows and columns, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from boostbound.learners.base import LearnerSettings, make_learner
from boostbound.splits.prepared import prepare
from boostbound.study.advice import Change, FoldResults, advice
from boostbound.study.folds import try_folds


def table(rows, log_odds, columns=16):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    return pd.DataFrame(X).add_prefix("x").assign(y=rng.random(rows) < expit(log_odds(X)))


def advised(frame, learner="auto", **options):
    options |= {"label": "y", "independent": True, "test": 0.3}
    rows = prepare(frame, options, 0).divide().training
    results = try_folds(make_learner(LearnerSettings(learner, rounds=50)), rows)
    return results, advice(results)


def test_it_names_the_columns_that_matter():
    results, said = advised(table(2500, lambda X: 3 * X[:, 5] - 3 * X[:, 11]))
    assert said["Fewer columns"].startswith("Fewer columns do about as well: with the best 2 of 16")
    assert set(results.ranking[:2]) == {"x5", "x11"}


def test_a_model_that_always_gives_one_answer_is_not_told_that_few_columns_will_do():
    frame = table(9000, lambda X: 0.25 * X.sum(axis=1) - 3.2)
    results, said = advised(frame)
    assert frame["y"].mean() < 0.07 and results.has_learnt
    assert said["Fewer columns"].startswith("Fewer columns would probably do worse")


def test_more_rows_help_a_hard_rule_and_not_an_easy_one():
    hard = advised(table(1200, lambda X: 2 * (X**2).sum(axis=1) - 15, columns=8), "stump")[1]
    assert hard["More rows"].startswith("More rows would probably help")
    easy = advised(table(3000, lambda X: 2 * np.sign(X[:, 0]), columns=1), "scorecard")[1]
    assert easy["More rows"].startswith("More rows would probably change little")
    assert "too few columns" in easy["Fewer columns"]


@pytest.mark.parametrize(
    ("loss", "noise", "answer"),
    [
        (0.238, 0.0001, "change little"),
        (0.26, 0.001, "probably help"),
        (0.26, 0.02, "no clear sign"),
    ],
)
def test_a_difference_must_be_both_clear_and_large(loss, noise, answer):
    full, guessing, half = (Change(size=9, loss=each, noise=noise) for each in (0.237, 0.314, loss))
    results = FoldResults(full=full, guessing=guessing, half=half, fewer_columns=[], ranking=[])
    assert answer in advice(results)["More rows"]


def test_without_a_signal_no_column_is_recommended():
    said = advised(table(600, lambda X: 0 * X[:, 0]), "stump")[1]
    assert "not clearly better" in said["Log loss"]
    assert said["Fewer columns"].startswith("No column has clearly helped")


def test_the_test_rows_have_no_part_in_it():
    frame = table(400, lambda X: 2 * X[:, 0], columns=4)
    is_last = frame.index >= 300
    other = frame.assign(y=frame["y"] ^ is_last, x1=frame["x1"] + 9 * is_last)
    assert advised(frame, "stump", test_last=100) == advised(other, "stump", test_last=100)


@pytest.mark.parametrize("options", [{}, {"group": "g"}, {"time": "g"}])
def test_a_table_too_small_for_folds_is_told_so(options):
    frame = pd.DataFrame({"x": np.arange(24) % 5 / 3, "y": np.arange(24) % 12 == 1})
    results, said = advised(frame.assign(g=np.arange(24) // 8), "stump", **options)
    assert results is None
    assert "too few" in said["More rows"]
