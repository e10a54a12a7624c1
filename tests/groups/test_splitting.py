import pickle

import numpy as np
import pandas as pd
import pytest
from families import TOGETHER, changing, days, draw, scattered
from sklearn.model_selection import train_test_split
from test_search import found, read

from boostbound.groups.search import find_groups
from boostbound.splits.describing import about, describe
from boostbound.splits.dividing import divide
from boostbound.splits.sides import choose_sides
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table

UNEQUAL = TOGETHER["unequal_subjects"](np.random.default_rng(0))


def split_of(frame, share, seed=0, **options):
    return divide(read(frame, **options), found(frame, **options), share, seed)


@pytest.mark.parametrize(("count", "share"), [(100, 0.5), (101, 0.5), (333, 0.2)])
def test_independent_rows_are_split_as_by_scikit_learn(count, share):
    split = split_of(draw(np.random.default_rng(0), count), share, 42)
    train, test = train_test_split(np.arange(count), test_size=share, random_state=42)
    np.testing.assert_array_equal(split.training.numbers, train)
    np.testing.assert_array_equal(split.test.numbers, test)
    assert about(split.test) == "new rows like those of the table"


@pytest.mark.parametrize("share", [0, 0.2, 0.5])
def test_each_group_is_on_one_side(share):
    split = split_of(UNEQUAL, share, 3)
    sides = split.training, split.test
    assert sorted(np.concatenate([rows.numbers for rows in sides])) == list(range(len(UNEQUAL)))
    assert sorted(np.concatenate([rows.group_ids[rows.picks] for rows in sides])) == [*range(120)]
    assert split.test.group_count == 120 * share
    assert about(split.test) == "rows with a new 'k'"


def test_nothing_in_the_training_rows_depends_on_a_test_label():
    """Not even through a dropped column that repeats the label."""

    def split_with(frame):
        frame = frame.assign(outcome=frame.y * 1.5)
        options = {"drop": "outcome", "group": "k"}
        return divide(read(frame, **options), found(frame, independent=True, **options), 0.5, 0)

    one = split_with(UNEQUAL)
    is_tested = np.isin(np.arange(len(UNEQUAL)), one.test.numbers)
    other = split_with(UNEQUAL.assign(y=UNEQUAL.y ^ is_tested))
    assert (one.test.labels != other.test.labels).all()
    assert pickle.dumps(one.training) == pickle.dumps(other.training)


def test_repeats_differ_and_validation_stays_within_training():
    groups = found(UNEQUAL)
    first, again, second = (choose_sides(groups, 0.5, 3, repeat)[1] for repeat in (0, 0, 1))
    assert first.tolist() == again.tolist()
    assert set(first) != set(second)
    training = split_of(UNEQUAL, 0.5, 3).training
    fitting, validating = training.validation(0.25, 3)
    assert sorted([*fitting, *validating]) == list(range(len(training)))
    assert not set(training.group_ids[fitting]) & set(training.group_ids[validating])


def test_a_split_by_time_tests_the_latest_rows():
    frame = draw(np.random.default_rng(0), 368).assign(day=days(np.arange(368) // 2))
    split = split_of(frame, 0.5, time="day")
    assert frame.day[split.training.numbers].max() < frame.day[split.test.numbers].min()
    assert about(split.test) == "rows like those of June to August 2021, taken as a whole"
    ((fitting, validating),) = (map(split.training.take, f) for f in split.training.folds(4, 0))
    assert frame.day[fitting.numbers].max() < frame.day[validating.numbers].min()
    assert about(validating).startswith("rows like those of 9 May to 31 May 2021")
    counted = split_of(frame.assign(day=np.arange(368) // 4), 0.5, time="day")
    assert about(counted.test).startswith("rows like those with 'day' from 46 to 91")


def test_groups_that_span_the_time_are_still_on_one_side():
    frame = scattered(np.random.default_rng(0), 100, 10)
    frame = frame.assign(patient_id=frame.unit, day=days(np.arange(1000) % 10 * 30))
    split = split_of(frame, 0.3, time="day")
    train, test = split.training.numbers, split.test.numbers
    assert frame.day[train].max() < frame.day[test].min()
    assert not set(frame.unit[train]) & set(frame.unit[test])
    assert (split.test.group_count, describe(split).rows_on_neither_side) == (30, 30 * 7 + 70 * 3)


def test_rows_of_a_second_file_that_training_has_seen_are_left_out():
    rows = draw(np.random.default_rng(0), 300).drop(columns="unit")
    table = read_table(rows[:200], Reading(label="y"), pd.concat([rows[:30], rows[200:]]))
    groups = find_groups(table, None, None, False, 0)
    assert list(map(sorted, choose_sides(groups, 0.5, 0))) == [[*range(200)], [*range(230, 330)]]
    assert np.flatnonzero(groups.copied).tolist() == [*range(200, 230)]


@pytest.mark.parametrize("options", [{}, {"time": "day"}])
def test_errors_that_rise_among_the_test_rows_withdraw_the_promise(options):
    rng = np.random.default_rng(0)
    frame = changing(rng, 2000)
    test = split_of(frame, 0.5, **options).test
    lateness = frame.day[test.numbers].rank(pct=True).to_numpy()
    chances = rng.random(len(lateness))
    assert "'day'" in test.objection(chances < 0.1 + 0.3 * lateness)
    assert test.objection(chances < 0.25) is None
    is_bad_week = frame.day[test.numbers].dt.isocalendar().week.to_numpy(int) % 3 == 0
    assert "changes with 'day'" in test.objection(chances < 0.1 + 0.5 * is_bad_week)
    assert test.objection(chances < 0.3 - 0.1 * lateness) is None
    assert "changes with 'day'" in test.objection(chances < 0.4 - 0.3 * lateness)
