"""`check` tests what was promised, about the rows that it was promised for."""

import numpy as np
import pandas as pd
import pytest

import boostbound
from boostbound.errors import UserError
from boostbound.promise.checking import check
from harness import people

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def flipped(table, rows):
    return table.assign(
        bought=table["bought"].mask(rows, table["bought"].map({"Yes": "No", "No": "Yes"}))
    )


@pytest.fixture(scope="module")
def model():
    return boostbound.fit(people(1500), "bought", learner="stump")


def test_a_promise_is_contradicted_only_on_evidence(model):
    fresh = people(2000, 4)
    contradicted, lines = check(model, fresh)
    assert not contradicted
    assert "not contradicted" in lines[0]
    assert "No column has shifted" in lines[1]
    contradicted, lines = check(model, flipped(fresh, fresh.index >= 0).assign(income=5.0))
    assert contradicted
    assert "shifted most: 'income'" in lines[1]


def test_rows_outside_the_promise_are_left_out_and_counted(model):
    fresh = people(2000, 4)
    abroad = fresh.index < 1000
    contradicted, lines = check(
        model, flipped(fresh, abroad).assign(city=fresh["city"].mask(abroad, "Oslo"))
    )
    assert not contradicted
    assert "of 1,000 rows" in lines[0]
    assert "Left out: 1,000 rows with a value that the promise does not cover." in lines
    with pytest.raises(UserError, match="about none of these rows"):
        check(model, fresh.assign(city="Oslo"))


def test_a_fallen_recall_is_contradicted_although_the_error_is_not():
    model, fresh = (
        boostbound.fit(people(3000), "bought", learner="stump", recall=0.8),
        people(4000, 1),
    )
    assert not check(model, fresh).contradicted
    found = (model.predict(fresh) == "Yes") & (fresh["bought"] == "Yes")
    contradicted, (error, recall, *_) = check(model, fresh[~found | (fresh.index % 3 == 0)])
    assert contradicted
    assert "not contradicted" in error
    assert "recall of at least 80.0% is CONTRADICTED" in recall


def test_every_row_of_a_group_counts_but_one_group_proves_nothing():
    sizes = np.resize([1] * 9 + [20], 1000)
    patient = np.repeat(np.arange(1000), sizes)
    model = boostbound.fit(people(2900).assign(patient=patient), "bought", learner="stump")
    fresh = people(2900, 1).assign(patient=patient + 5000)
    assert not check(model, fresh).contradicted
    # One row of each group would show next to nothing of this.
    worse = flipped(fresh, (sizes[patient] > 1) & (fresh.index % 2 == 0))
    assert check(model, worse).contradicted
    one = flipped(fresh, fresh.index >= 0).query("patient == 5009")
    assert not check(model, one).contradicted
    crowd = fresh.assign(patient=fresh["patient"].mask(fresh.index < 58, 1))
    assert any("58 rows in groups of more than 20" in line for line in check(model, crowd).lines)
    with pytest.raises(UserError, match="patient"):
        check(model, fresh.drop(columns="patient"))


def test_copies_count_once_as_they_did_in_the_promise():
    table = people(800)
    model = boostbound.fit(pd.concat([table, table[::3]]), "bought", learner="stump")
    fresh = people(300, 1)
    wrong = fresh[model.predict(fresh) != fresh["bought"]]
    contradicted, lines = check(model, pd.concat([fresh, *[wrong] * 4]))
    assert not contradicted
    assert f"Left out: {4 * len(wrong)} rows that repeat another row." in lines


def test_a_promise_for_a_period_allows_a_bad_one_now_and_then():
    def weeks(seed, noise):
        week = np.arange(len(noise)).repeat(200)
        table = people(len(week), seed).assign(day=np.datetime64("2024-01-01") + 7 * week)
        return flipped(table, np.random.default_rng(seed).random(len(week)) < np.take(noise, week))

    model = boostbound.fit(weeks(0, np.resize([0, 0.05, 0.25, 0.1], 60)), "bought", learner="stump")
    assert "a coming week" in model.reason
    contradicted, lines = check(model, weeks(1, [0.9] + [0] * 11))
    assert not contradicted
    assert "in 1 of 12 periods" in lines[0]
    assert check(model, weeks(1, [0.9] * 4 + [0] * 8)).contradicted
    assert check(model, weeks(1, [0.9] * 3).drop(columns="day")).contradicted
