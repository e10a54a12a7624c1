"""What counts as time, and what is promised where the error changes with it."""

import numpy as np
import pandas as pd
import pytest
from families import APART, DRIFTS, changing, days, draw, good_and_bad_days, mixed, scattered
from test_search import found, read

import boostbound
from boostbound.groups.clocks import find_clocks
from boostbound.groups.periods import periods_of
from boostbound.splits.sides import choose_sides

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fit(frame, **options):
    return boostbound.fit(frame.drop(columns="unit"), "y", learner="stump", **options)


WRITTEN = {
    "date": lambda day: {"day": day.astype(str)},
    "count": lambda day: {"day": (day - day.min()).dt.days},
    "quarter": lambda day: {"quarter": day.dt.to_period("Q").astype(str)},
    "digits": lambda day: {"month": day.dt.strftime("%Y%m").astype(int)},
    "year and month": lambda day: {"sale_year": day.dt.year, "sale_month": day.dt.month_name()},
    "year and quarter": lambda day: {"Year": day.dt.year, "Quarter": day.dt.quarter},
}


@pytest.mark.parametrize("name", sorted(set(DRIFTS) - {"slowly_fading", "early_break"}))
@pytest.mark.parametrize("form", WRITTEN)
def test_an_error_that_rises_gets_no_promise_however_the_time_is_written(name, form):
    frame = changing(np.random.default_rng(0), 3000, **DRIFTS[name])
    frame = frame.assign(**(columns := WRITTEN[form](frame.pop("day"))))
    refusal = found(frame).refusal
    assert all(repr(column) in refusal for column in columns)
    assert "independent" not in refusal
    assert found(frame, independent=True).refusal is None


def test_a_year_alone_is_time_unless_it_is_named_under_text():
    frame = changing(np.random.default_rng(0), 3000, **DRIFTS["fading"])
    frame = frame.assign(year=2000 + (frame.pop("day").rank(pct=True) * 12).astype(int))
    assert "the text option" in fit(frame).reason
    model = fit(frame, text="year")
    assert model.covers(frame[:2].assign(year=[2005, 2020])).tolist() == [True, False]


@pytest.mark.parametrize("name", ["month", "week", "model_year", "year_of_birth"])
def test_a_number_that_only_might_be_time_stays_a_feature(name):
    rng = np.random.default_rng(0)
    steps = rng.integers(1, 72, 2500)
    frame = draw(rng, 2500, offset=steps / 12 - 1).assign(**{name: steps + 1940 * ("year" in name)})
    assert find_clocks(read(frame).columns) == []
    model = fit(frame)
    assert model.promise == pytest.approx(fit(frame, independent=True).promise, abs=0.001)
    assert not model.covers(frame[:1].assign(**{name: frame[name].max() + 1})).any()


@pytest.mark.parametrize(
    ("step", "count", "rows", "length", "first"),
    [
        (1, 90, 150, "day", "2021-03-01"),
        (7, 90, 150, "week", "week of 2021-03-01"),
        (1, 420, 20, "week", "week of 2021-03-01"),
        (1, 1500, 4, "month", "2021-03"),
    ],
)
def test_periods_follow_the_calendar(step, count, rows, length, first):
    day = days(np.arange(count).repeat(rows) * step)
    (clock,) = find_clocks(read(draw(np.random.default_rng(0), len(day)).assign(day=day)).columns)
    periods = periods_of(clock)
    assert (periods.length, periods.name_of(0)) == (length, first)
    expected = pd.DatetimeIndex(day).to_period(length[0].upper())
    np.testing.assert_array_equal(periods.ids, pd.factorize(expected)[0])


@pytest.fixture(scope="module")
def uneven():
    frame = good_and_bad_days(np.random.default_rng(0))
    return frame, fit(frame)


def test_where_periods_differ_the_promise_is_the_worst_held_out_one(uneven):
    frame, model = uneven
    assert "a coming day" in model.reason
    assert model.promise == model.periods["error"].max()
    assert len(model.periods) == 20
    assert model.periods["period"].iloc[-1] == str(frame.day.max().date())
    by_day = (model.predict(frame) != frame.y).groupby(frame.day.astype(str)).mean()
    np.testing.assert_allclose(model.periods["error"], by_day[model.periods["period"]])
    assert not model.certificates["certified"].any()
    assert fit(frame, time="day").promise == model.promise
    as_numbers = frame.assign(day=(frame.day - pd.Timestamp("1899-12-30")).dt.days)
    assert fit(as_numbers).promise == model.promise
    assert "too few for a delta of 0.01" in fit(frame, delta=0.01).reason


def test_the_held_out_periods_can_withdraw_a_promise_but_not_choose_one(uneven):
    steady = good_and_bad_days(np.random.default_rng(0), spread=0)
    groups = found(uneven[0])
    train, test = choose_sides(groups, 0.4, 0)
    assert not set(uneven[0].day[train]) & set(uneven[0].day[test])
    is_held_out = steady.day.isin(uneven[0].day[test])
    groups = found(pd.concat([steady[~is_held_out], uneven[0].iloc[test]], ignore_index=True))
    assert groups.held_out == "groups"
    assert groups.refusal


def test_a_steady_table_gets_a_promise_for_the_whole_and_its_errors_by_period():
    model = fit(APART["steady_over_time"](np.random.default_rng(0)))
    assert "taken as a whole" in model.reason
    assert "coming" not in model.reason
    mean = np.average(model.periods["error"], weights=model.periods["rows"])
    assert mean == pytest.approx(model.promises["estimate"][0])


def test_periods_that_differ_but_are_few_get_no_promise():
    reason = fit(good_and_bad_days(np.random.default_rng(0), periods=15, rows=400)).reason
    assert "needs 40" in reason or "rises" in reason


def test_a_recall_holds_in_the_worst_held_out_period(uneven):
    frame, model = uneven[0], fit(uneven[0], recall=0.8)
    positives = frame[(frame.y == 1) & frame.day.astype(str).isin(model.periods["period"])]
    by_day = pd.Series(model.predict(positives)).groupby(positives.day.to_numpy()).mean()
    assert 0.8 <= by_day.min() < 0.87
    assert "finds at least 80.0%" in str(model) and "100.0%" not in str(model)


def test_dates_that_groups_share_are_no_drift():
    rng = np.random.default_rng(0)
    frame = scattered(rng)
    groups = found(mixed(rng, frame.assign(k=frame.unit, day=days(frame.unit * 7))))
    assert (groups.time, groups.refusal) == (None, None)


def test_the_order_of_a_file_is_time_if_the_classes_trend_and_no_sorting_explains_it():
    rng = np.random.default_rng(0)
    progress = np.linspace(0, 1, 6000)
    frame = draw(rng, 6000, offset=4 * progress - 4)
    assert "rises with the order of the rows" in found(frame).refusal
    for explained in (frame.assign(age=(progress * 50).round()), frame.sort_values("y")):
        groups = found(explained)
        assert (groups.refusal, list(groups.clocks)) == (None, [])


def test_too_few_runs_never_get_the_advice_to_call_them_independent():
    refusal = found(scattered(np.random.default_rng(0), 4, 300, scatter=0.1, width=8)).refusal
    assert "follow each other" in refusal
    assert "independent" not in refusal
