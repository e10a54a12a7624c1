"""The promise is broken no more often than delta allows, where the true error can be measured."""

import runpy

import numpy as np
import pandas as pd
import pytest
from families import DRIFTS, changing, draw, joined_to_many, mixed, scattered, zeros
from scipy.stats import binomtest

import boostbound
from conftest import reference

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
FRESH, MEASURES = 4000, ["error", "recall", "precision"]


def with_key(table):
    return table.assign(k=table.unit)


# Each gives a table, and rows of the kind that the promise is about.
FAMILIES = {
    "copies": lambda rng: (joined_to_many(rng), draw(rng, FRESH)),
    "subjects": lambda rng: (
        mixed(rng, with_key(scattered(rng))),
        with_key(scattered(rng, FRESH, 1)),
    ),
    "runs": lambda rng: (scattered(rng), scattered(rng, FRESH, 1)),
    "clumps": lambda rng: (
        mixed(rng, scattered(rng, width=8, scatter=0.15)),
        scattered(rng, FRESH, 1, width=8, scatter=0.15),
    ),
    "zeros": lambda rng: (zeros(rng), zeros(rng, FRESH)),
    "drift_that_ended": lambda rng: (
        changing(rng, 1500, **DRIFTS["early_break"]),
        changing(rng, FRESH, at=1.0, **DRIFTS["early_break"]),
    ),
}
INDEPENDENT = [
    "many_categories", "few_patterns", "sorted_by_label", "dated_but_steady", "merchants",
    "price_plans", "months_of_tenure",
]  # fmt: skip
ALWAYS_PROMISED = [
    "appended_twice", "one_to_many_join", "oversampled", "unusual_subject_name",
    "suffixed_identifier", "nested_subjects", "consecutive_rows", "uneven_patients",
    "months_until_leaving", "good_and_bad_weeks",
]  # fmt: skip
OTHERS = [
    "drifting", "few_samples", "long_recordings", "slow_series", "eight_hospitals", "by_quarter",
]  # fmt: skip


def outcome(table, fresh, label, **options):
    """Whether there is a promise, and which of its measures the covered new rows break."""
    model = boostbound.fit(table.drop(columns="unit", errors="ignore"), label, **options)
    if model.promise is None:
        return {"given": False}
    covered, is_grouped = model.covers(fresh), model.description.table.largest_group > 1
    found = {
        "given": True,
        "promise": model.promise,
        "covered": covered.mean(),
        "grouped": is_grouped,
    }
    if covered.any():
        said, truth = model.predict(fresh)[covered], fresh[label].to_numpy()[covered]
        limits, right = model.promises.set_index("measure")["limit"], said == truth
        found["error"] = 1 - right.mean() > model.promise
        for measure, answers in (("recall", truth), ("precision", said)):
            among = answers == model.classes[-1]
            found[measure] = among.any() and right[among].mean() < limits.get(measure, 0)
    return found


def outcomes(family, label, draws, learner="stump", **options):
    rows = [
        outcome(*family(np.random.default_rng(seed)), label, learner=learner, seed=seed, **options)
        for seed in range(draws)
    ]
    found = pd.DataFrame(rows, columns=["given", "promise", "covered", "grouped", *MEASURES])
    print(found.astype(float).agg(["sum", "mean"]).round(4))
    return found.astype(float)


def holds(found):
    worst = int(found[MEASURES].sum().max())
    return binomtest(worst, len(found), 0.05, alternative="greater").pvalue > 0.001


@pytest.mark.parametrize(
    "draws",
    [4, pytest.param(12, marks=pytest.mark.long), pytest.param(500, marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("name", FAMILIES)
def test_the_promise_holds(name, draws):
    found = outcomes(FAMILIES[name], "y", draws)
    assert holds(found)
    assert found["given"].mean() >= (0.5 if name == "drift_that_ended" else 0.9)


def test_it_holds_for_auto():
    found = outcomes(FAMILIES["subjects"], "y", 6, "auto")
    assert holds(found)
    assert found["given"].all()


def test_it_would_not_hold_without_the_checks():
    assert not holds(outcomes(FAMILIES["copies"], "y", 12, independent=True))


@pytest.mark.parametrize(
    ("name", "time"),
    [
        *((name, None) for name in INDEPENDENT + ALWAYS_PROMISED + OTHERS),
        ("dated_but_steady", "day"),
    ],
)
@pytest.mark.parametrize(
    ("learner", "draws"),
    [
        ("stump", 5),
        pytest.param("stump", 200, marks=pytest.mark.slow),
        pytest.param("auto", 40, marks=pytest.mark.slow),
    ],
)
def test_the_promise_holds_on_the_reference_families(name, time, learner, draws):
    family = runpy.run_path(str(reference("cases/rows.py")))[name]
    found = outcomes(family, "label", draws, learner, time=time)
    assert holds(found)
    assert found["given"].mean() >= 0.8 or name in OTHERS
    assert not (found["covered"][(found["grouped"] == 1) | (name in INDEPENDENT)] < 0.95).any()
    if name in INDEPENDENT and not time:
        vouched = outcomes(family, "label", draws, learner, independent=True)
        assert abs((found["promise"] - vouched["promise"]).mean()) < 0.01
