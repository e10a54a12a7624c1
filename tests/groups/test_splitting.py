import numpy as np
import pandas as pd
import pytest
from families import TOGETHER, changing, days, draw, scattered
from sklearn.model_selection import train_test_split
from test_search import found

from boostbound.groups import find_groups, objection, split
from boostbound.splits.about import about
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table


@pytest.fixture(scope="module")
def subjects():
    return found(TOGETHER["unequal_subjects"](np.random.default_rng(0)))


@pytest.mark.parametrize(("count", "share"), [(100, 0.5), (101, 0.5), (333, 0.2)])
def test_independent_rows_are_split_as_by_scikit_learn(count, share):
    sides = split(found(draw(np.random.default_rng(0), count)), share, 42)
    train, test = train_test_split(np.arange(count), test_size=share, random_state=42)
    assert (sides.train.tolist(), sides.test.tolist()) == (train.tolist(), test.tolist())
    assert about(sides) == "a new row"


@pytest.mark.parametrize("share", [0, 0.2, 0.5])
def test_each_unit_is_on_one_side(subjects, share):
    sides = split(subjects, share, 3)
    assert sorted([*sides.train, *sides.test]) == list(range(len(subjects.ids)))
    picked = np.r_[sides.train[sides.train_picks], sides.test[sides.test_picks]]
    assert sorted(subjects.ids[picked]) == list(range(120))
    assert len(sides.test_picks) == 120 * share
    largest = np.bincount(subjects.ids).max()
    assert about(sides) == f"all the rows of new groups (by `k`) of up to {largest} rows each"


def test_repeats_differ_and_validation_stays_within_training(subjects):
    first, again, second = (split(subjects, 0.5, 3, repeat) for repeat in (0, 0, 1))
    assert first.test.tolist() == again.test.tolist()
    assert set(first.test) != set(second.test)
    inner = split(subjects, 0.25, 3, rows=first.train)
    assert sorted([*inner.train, *inner.test]) == sorted(first.train)
    assert not set(subjects.ids[inner.train]) & set(subjects.ids[inner.test])


def test_a_split_by_time_tests_the_latest_rows():
    frame = draw(np.random.default_rng(0), 368).assign(day=days(np.arange(368) // 2))
    units = found(frame, time="day")
    sides = split(units, 0.5, 0)
    assert frame.day[sides.train].max() < frame.day[sides.test].min()
    assert about(sides) == "rows like those of June to August 2021, taken as a whole"
    inner = split(units, 0.25, 0, rows=sides.train)
    assert frame.day[inner.train].max() < frame.day[inner.test].min()
    assert about(inner).startswith("rows like those of 9 May to 31 May 2021")
    counted = found(frame.assign(day=np.arange(368) // 4), time="day")
    assert about(split(counted, 0.5, 0)).startswith("rows like those with `day` from 46 to 91")


def test_subjects_that_span_the_time_are_still_on_one_side():
    frame = scattered(np.random.default_rng(0), 100, 10)
    frame = frame.assign(patient_id=frame.unit, day=days(np.arange(1000) % 10 * 30))
    sides = split(found(frame, time="day"), 0.3, 0)
    assert frame.day[sides.train].max() < frame.day[sides.test].min()
    assert not set(frame.unit[sides.train]) & set(frame.unit[sides.test])
    assert (len(sides.test_picks), sides.left_out) == (30, 30 * 7 + 70 * 3)


def test_rows_of_a_second_file_that_training_has_seen_are_left_out():
    rows = draw(np.random.default_rng(0), 300).drop(columns="unit")
    table = read_table(rows[:200], Reading(label="y"), pd.concat([rows[:30], rows[200:]]))
    sides = split(find_groups(table, seed=0), 0.5, 0)
    assert (sorted(sides.train), sorted(sides.test)) == ([*range(200)], [*range(230, 330)])
    assert np.flatnonzero(sides.units.copied).tolist() == [*range(200, 230)]


@pytest.mark.parametrize("options", [{}, {"time": "day"}])
def test_errors_that_rise_among_the_test_rows_withdraw_the_promise(options):
    rng = np.random.default_rng(0)
    frame = changing(rng, 2000)
    sides = split(found(frame, **options), 0.5, 0)
    lateness = frame.day[sides.test].rank(pct=True).to_numpy()
    chances = rng.random(len(lateness))
    assert "`day`" in objection(sides, chances < 0.1 + 0.3 * lateness)
    assert objection(sides, chances < 0.25) is None
    is_bad_week = frame.day[sides.test].dt.isocalendar().week.to_numpy(int) % 3 == 0
    assert "changes with `day`" in objection(sides, chances < 0.1 + 0.5 * is_bad_week)
    assert objection(sides, chances < 0.3 - 0.1 * lateness) is None
    assert "changes with `day`" in objection(sides, chances < 0.4 - 0.3 * lateness)
