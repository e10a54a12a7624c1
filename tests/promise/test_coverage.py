"""Every promise of `fit` covers the truth, on rare positives and on subjects."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boostbound

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def rare(rng, rows):
    sick = rng.random(rows) < 0.02
    return pd.DataFrame(rng.normal(size=(rows, 2)) + 1.8 * sick[:, None]).assign(sick=sick)


def visits(rng, subjects, most=8):
    own = rng.normal(size=(subjects, 4))
    sick = own[:, 0] + own[:, 1] + rng.normal(size=subjects) > 0.3
    who = rng.permutation(np.repeat(np.arange(subjects), rng.integers(1, most + 1, subjects)))
    return pd.DataFrame(own[who] + rng.normal(0, 0.1, (len(who), 4))).assign(
        sick=sick[who], donor=who
    )


FAMILIES = {
    "rare": (lambda rng: rare(rng, 6500), lambda rng: rare(rng, 100_000)),
    "subjects": (lambda rng: visits(rng, 400), lambda rng: visits(rng, 15_000)),
    "single": (lambda rng: visits(rng, 220, 1), lambda rng: visits(rng, 30_000, 1)),
}


def measured(sick, said):
    recall, specificity = said[sick].mean(), 1 - said[~sick].mean()
    return {
        "error": (sick != said).mean(),
        "recall": recall,
        "precision": sick[said].mean() if said.any() else 1,
        "specificity": specificity,
        "balanced error": 1 - (recall + specificity) / 2,
    }


@pytest.mark.parametrize("draws", [4, pytest.param(500, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("rare", {"learner": "stump"}),
        ("rare", {"learner": "stump", "recall": 0.9}),
        ("subjects", {"learner": "stump"}),
        ("subjects", {"learner": "stump", "recall": 0.9}),
        ("subjects", {"learner": "scorecard"}),
        ("single", {"learner": "scorecard", "test": 0}),
    ],
    ids=str,
)
def test_each_limit_is_broken_no_more_often_than_delta_allows(family, options, draws):
    rng, (table, fresh), broken = np.random.default_rng(draws), FAMILIES[family], defaultdict(list)
    for _ in range(draws):
        model = boostbound.fit(table(rng), "sick", positive=True, **options)
        rows = fresh(rng)
        truth = measured(rows["sick"].to_numpy(), model.predict(rows))
        for row in model.promises.dropna(subset="limit").itertuples():
            beyond = truth[row.measure] - row.limit
            broken[row.measure].append(beyond > 0 if row.side == "upper" else beyond < 0)
            if row.measure == "recall" and "recall" in options:
                broken["asked for"].append(truth["recall"] < options["recall"])
                broken["seen"].append(truth["recall"] < row.estimate)
    print({name: f"{sum(each)} of {len(each)}" for name, each in broken.items()})
    assert len(broken["error"]) >= 0.9 * draws
    for name, each in broken.items():
        covers = stats.binom.sf(sum(each) - 1, len(each), 0.05) > 0.001
        assert covers if name != "seen" else not covers or draws < 100, name
