"""Where the promise ends, and what a user is told."""

import warnings

import numpy as np
import pandas as pd
import pytest

import boostbound
from harness import people


def sites(rng, rows, names, spread=2.5):
    """The label goes with the site, whose rows are otherwise like any others."""
    site = rng.integers(len(names), size=rows)
    X = rng.normal(size=(rows, 3))
    odds = X[:, 0] + rng.normal(0, spread, len(names))[site] + rng.logistic(size=rows)
    return pd.DataFrame(X).add_prefix("x").assign(site=np.take(names, site), y=odds > 0)


@pytest.mark.parametrize("names", [[f"H{n}" for n in range(9)], list(range(101, 191, 10))])
def test_a_ninth_site_is_outside_the_promise_which_says_so(names):
    table = sites(np.random.default_rng(0), 2000, names[:8])
    model = boostbound.fit(table, "y", learner="stump")
    assert "'site'" in model.reason and "the group option" in model.reason
    assert "'site'" in str(model)
    new = table[:4].assign(site=[names[0], names[8], None, names[7]], x0=[9.5, 0, 0, np.nan])
    assert model.covers(new).tolist() == [True, False, False, True]
    with pytest.warns(UserWarning, match="does not cover 2 of 4 rows.*2 in 'site'"):
        model.predict(new)
    with warnings.catch_warnings(action="error"):
        model.predict(table)
    grouped = boostbound.fit(table, "y", learner="stump", group="site")
    assert grouped.promise is None or grouped.covers(new).all()


def test_a_column_that_nearly_fixes_the_label_stays_a_feature():
    table = sites(
        np.random.default_rng(0), 3000, [f"shop {a}{b}" for a in "abcdef" for b in "uvwxyz"], 12
    )
    model = boostbound.fit(table, "y", learner="stump")
    vouched = boostbound.fit(table, "y", learner="stump", independent=True)
    assert model.promise == pytest.approx(vouched.promise, abs=0.001)
    assert model.promise < 0.12


def test_a_long_tail_of_such_values_is_outside_too_and_not_tested():
    rng = np.random.default_rng(0)
    names = [f"{chr(97 + n % 26)}{chr(97 + n // 26)} road" for n in rng.zipf(1.4, 4000) % 600]
    table = sites(rng, 4000, names, 0)
    table["y"] = (rng.random(4000) < 0.5)[pd.factorize(table["site"])[0]]
    model = boostbound.fit(table, "y", learner="stump")
    assert not model.covers(table[:1].assign(site="new road")).any()
    assert model.description.table.rows_outside == (~model.covers(table)).sum() > 0
    assert model.rows == 4000


def test_where_the_test_rows_often_have_new_values_those_are_covered():
    rng = np.random.default_rng(0)
    table = people(1000).assign(
        word=[f"w{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in rng.integers(300, size=1000)]
    )
    model = boostbound.fit(table, "bought", learner="stump")
    assert model.covers(table[:1].assign(word="other", income=123.456)).all()


def test_a_value_is_known_in_any_type_and_nothing_is_covered_without_a_promise(tmp_path):
    table = people(1500).assign(dose=np.resize([0.1, 0.2, 0.7], 1500), ward=np.arange(1500) % 4)
    boostbound.fit(table, "bought", learner="stump").save(tmp_path / "m.json")
    model = boostbound.load(tmp_path / "m.json")
    retyped = table.astype({"dose": np.float32, "ward": str}).assign(city=table["city"].str.upper())
    assert model.covers(retyped).all()
    assert model.covers(table[:0]).shape == (0,)
    untested = boostbound.fit(table, "bought", learner="tree3", test=0)
    assert untested.promise is None
    assert not untested.covers(table).any()


def test_a_promise_from_the_training_rows_alone_ends_at_their_values_too():
    table = people(900)
    model = boostbound.fit(table, "bought", learner="scorecard", test=0)
    assert model.covers(table[:2].assign(city=["Lyon", "Oslo"])).tolist() == [True, False]


def test_notices_list_all_that_was_done_and_fit_warns_of_the_serious_ones():
    table = people(600).assign(ref=[f"R-{n:04}" for n in range(600)]).astype({"income": object})
    table["refund"] = (table["bought"] == "Yes") * 7.5
    table.loc[:4, "bought"], table.loc[5:6, "bought"] = "Unknown", None
    table.loc[10:12, ["city", "income"]] = "LYON", "refused"
    with pytest.warns(UserWarning) as caught:
        model = boostbound.fit(table, "bought", learner="stump")
    leak, rows, positive, unused, merged, changed = model.notices
    assert [str(each.message) for each in caught] == [leak, rows]
    assert "'refund'" in leak
    assert "600 rows were read, and 7 left out" in rows and "'unknown': 5" in rows
    assert "'Yes' in 'bought'" in positive
    assert "'ref'" in unused
    assert "'LYON' and 'Lyon' in 'city'" in merged
    assert "3 cells such as 'refused'" in changed
    assert all(notice in str(model) for notice in model.notices)


@pytest.mark.parametrize("test", [None, 0])
def test_a_leak_is_found_with_or_without_test_rows(test):
    table = people(400)
    with pytest.warns(UserWarning, match="almost perfectly by 'said'"):
        boostbound.fit(table.assign(said=table["bought"]), "bought", learner="stump", test=test)


def test_a_model_that_is_no_better_than_the_constant_answer_says_so():
    table = people(600)
    with warnings.catch_warnings(action="error"):
        assert len(boostbound.fit(table, "bought", learner="stump").notices) == 1
    with pytest.warns(UserWarning, match="does not (clearly )?beat always answering"):
        boostbound.fit(table.assign(bought=table["bought"].to_numpy()[::-1]), "bought")
