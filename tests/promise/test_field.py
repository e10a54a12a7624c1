"""The promise on real tables, against the rows that their users would meet next."""

import runpy

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boostbound
from boostbound.splits.prepared import prepare
from conftest import reference

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MAY_HAVE_NONE = ["hotel_dated", "flights", "bank", "occupancy"]
# The most that the mean promise may be.
PROMISED = {"hotel": 0.2, "diabetic": 0.41, "weather": 0.2, "card_default": 0.195}
PROMISED |= {"caravan": 0.085, "mice": 1, "comics": 1}
GROUPS = {
    "diabetic": lambda rows: rows["patient_nbr"],
    "mice": lambda rows: rows["MouseID"].str.split("_").str[0],
    "flights": lambda rows: rows["day"],
    "weather": lambda rows: rows["Date"],
    "occupancy": lambda rows: rows["date"].str[:13],
}


def case(name, seed):
    return runpy.run_path(str(reference("cases/field.py")))[name](np.random.default_rng(seed))


def is_broken(promise, wrong, groups):
    """A one-sided test at 0.001, in which each group is one observation."""
    excess = pd.Series(wrong - promise).groupby(np.asarray(groups)).sum()
    return len(excess) > 1 and stats.ttest_1samp(excess, 0, alternative="greater").pvalue < 0.001


def outcome(name, seed):
    table, new, label, options = case(name, seed)
    model, new = boostbound.fit(table, label, seed=seed, **options), new.dropna(subset=label)
    assert model.promise is not None or "independent" not in model.reason
    covered, wrong = model.covers(new), model.predict(new) != new[label].to_numpy()
    groups = GROUPS.get(name, lambda rows: np.arange(len(rows)))(new[covered])
    broken = covered.any() and is_broken(model.promise, wrong[covered], groups)
    return {
        "promise": model.promise,
        "error": wrong.mean(),
        "covered": covered.mean(),
        "broken": broken,
    }


@pytest.mark.parametrize(
    ("name", "seeds"),
    [
        *((name, 1) for name in [*PROMISED, *MAY_HAVE_NONE] if name != "flights"),
        *(pytest.param(name, 10, marks=pytest.mark.slow) for name in [*PROMISED, *MAY_HAVE_NONE]),
    ],
)
def test_the_promise_is_true_and_worth_having(name, seeds):
    found = pd.DataFrame([outcome(name, seed) for seed in range(seeds)]).astype(float)
    print(name, found.agg(["count", "min", "mean", "max"]).round(4), sep="\n")
    assert found["broken"].sum() <= seeds // 5
    if name in PROMISED:
        assert found["covered"].min() >= 0.95
        assert found["promise"].mean() <= PROMISED[name] + (0.01 if seeds == 1 else 0)


@pytest.mark.parametrize("seeds", [3, pytest.param(50, marks=pytest.mark.slow)])
def test_no_mouse_is_on_both_sides(seeds):
    for seed in range(seeds):
        table, _, label, options = case("mice", seed)
        split = prepare(table, {"label": label, "test": "auto", **options}, seed).divide()
        mice = GROUPS["mice"](table).to_numpy()
        assert not set(mice[split.training.numbers]) & set(mice[split.test.numbers])
