import numpy as np
import pandas as pd
import pytest
from families import APART, TOGETHER, draw, mixed, repeated, scattered
from pydantic import TypeAdapter

from boostbound.errors import UserError
from boostbound.groups.causes import Cause
from boostbound.groups.search import find_groups, groups_like
from boostbound.splits.sides import choose_sides
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 10))]
# Equal rows of a coarse table are interchangeable, so only the number of groups can be right.
INTERCHANGEABLE = {"coarse_appended_twice", "coarse_from_two_files"}
# A few large subjects may stay a feature, and a block may hold several short runs.
MAY_BE_DOUBTFUL, FEWEST = {"few_large_subjects"}, {"few_return_at_once": 0.2}


def read(frame, **options):
    return read_table(frame.drop(columns="unit"), Reading(label="y", **options))


def found(frame, seed=0, group=None, time=None, independent=False, **reading):
    table = read(frame, group=group, time=time, **reading)
    return find_groups(table, group, time, independent, seed)


def kinds(groups):
    return {column.name: column.kind for column in groups.columns}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", TOGETHER)
def test_rows_that_belong_together_stay_together(name, seed):
    frame = TOGETHER[name](np.random.default_rng(seed))
    groups, truth = found(frame, seed), frame.unit.to_numpy()
    assert groups.refusal is None
    if name in MAY_BE_DOUBTFUL and groups.doubtful == ["k"]:
        return
    assert FEWEST.get(name, 0.5) <= groups.count / frame.unit.nunique() <= 1.05
    train, test = choose_sides(groups, 0.5, seed)
    seen = np.isin(truth[test], truth[train]).mean()
    assert seen <= 0.1 or (name in INTERCHANGEABLE and groups.count == frame.unit.nunique())
    stored = TypeAdapter(list[Cause])
    assert stored.validate_json(stored.dump_json(groups.causes)) == groups.causes


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", APART)
def test_independent_rows_stay_apart(name, seed):
    frame = APART[name](np.random.default_rng(seed))
    groups = found(frame, seed)
    assert (groups.count, groups.refusal) == (len(frame), None)
    assert set(kinds(groups).values()) <= {"number", "text", "date"}


@pytest.mark.parametrize(
    "name",
    [
        "integer_key",
        "suffixed_key",
        "float_key",
        "joined_to_many",
        "copies_with_joined_columns",
        "coarse_appended_twice",
        "copies_among_zeros",
        "runs",
        "runs_in_time",
        "clumps",
    ],
)
def test_new_rows_get_groups_by_the_same_causes(name):
    causes = found(TOGETHER[name](np.random.default_rng(0))).causes
    frame = TOGETHER[name](np.random.default_rng(1))
    table = read(frame)
    ids, _ = groups_like(causes, table.columns, table.labels.codes, False)
    assert 0.8 <= (ids.max() + 1) / frame.unit.nunique() <= 1.02


def test_a_groups_name_is_no_feature_but_a_category_and_a_measurement_are():
    rng = np.random.default_rng(0)
    used = kinds(found(TOGETHER["subjects_and_a_category"](rng)))
    assert (used["k"], used["product_id"]) == ("identifier", "text")
    used = kinds(found(TOGETHER["subjects_with_an_income"](rng)))
    assert (used["k"], used["income"]) == ("identifier", "number")
    frame = scattered(rng, 40, 20)
    used = kinds(found(frame.assign(k=frame.unit, visit_id=np.arange(800) // 10)))
    assert used["visit_id"] == "identifier"


def test_crossed_groups_get_no_promise_until_one_is_named():
    rng = np.random.default_rng(0)
    frame = scattered(rng, 300, 4)
    rater = rng.permutation(len(frame)) % 20
    frame = frame.assign(case=frame.unit, rater=[f"r{each}" for each in rater], y=rater % 2)
    refusal = found(frame).refusal
    assert all(word in refusal for word in ("'case'", "'rater'", "the group option"))
    settled = found(frame, group="case")
    assert (settled.refusal, settled.count) == (None, 300)


def test_rows_made_up_between_others_get_no_promise():
    rng = np.random.default_rng(0)
    frame = draw(rng, 600, offset=-2.5)
    rare = frame[frame.y == 1].to_numpy(float)
    nearest = np.square(rare[:, None, :6] - rare[:, :6]).sum(2).argsort(1)[:, 1:6]
    start = rng.integers(len(rare), size=400)
    end = nearest[start, rng.integers(5, size=400)]
    made_up = rare[start] + rng.random((400, 1)) * (rare[end] - rare[start])
    frame = pd.concat([frame, pd.DataFrame(made_up, columns=frame.columns).assign(y=1)])
    assert "SMOTE" in found(mixed(rng, frame)).refusal


def test_labels_that_come_in_spells_are_counted_by_blocks():
    frame = scattered(np.random.default_rng(0), 100, 10, scatter=30)
    sizes = np.bincount(found(frame).ids)[:-1]
    assert 20 <= sizes.min() == sizes.max() <= 60


def test_the_user_overrules():
    rng = np.random.default_rng(0)
    frame = TOGETHER["integer_key"](rng)
    groups = found(frame, independent=True)
    assert (groups.count, groups.causes, groups.labels_searched) == (len(frame), [], False)
    frame = draw(rng, 300).assign(ward=np.arange(300) % 30)
    assert found(frame).count == 300
    assert found(frame, group="WARD").count == 30
    with pytest.raises(UserError, match="given as group=, has only one value"):
        found(frame.assign(ward=1), group="ward")
    with pytest.raises(UserError, match="two different times"):
        found(frame.assign(day="2020-01-01"), time="day")


def test_a_blank_is_no_shared_groups():
    frame = draw(np.random.default_rng(0), 200)
    names = [f"p{each // 2}" if each < 100 else None for each in range(200)]
    assert found(frame.assign(patient_id=names)).count == 150


@pytest.mark.parametrize("seed", SEEDS)
def test_long_loose_recordings_are_cut_into_long_blocks_of_about_even_size(seed):
    frame = scattered(np.random.default_rng(seed), 24, 60, scatter=0.7, width=8)
    groups = found(frame, seed)
    assert 12 <= groups.count <= 32
    assert groups.largest <= 4 * 60


@pytest.mark.parametrize("name", ["integer_key", "suffixed_key", "label_alone_tells"])
def test_a_dropped_column_still_shows_the_groups(name):
    frame = TOGETHER[name](np.random.default_rng(0))
    key = frame.columns[-1]
    groups = found(frame, drop=key)
    assert (groups.causes[0].column, groups.count) == (key, 90)
    assert key not in [column.name for column in groups.columns if column.is_feature]


def test_a_few_loose_groups_of_uneven_size_show_in_a_dropped_column_or_in_their_order():
    rng = np.random.default_rng(0)
    frame = scattered(rng, 11, rng.integers(60, 200, 11), scatter=1.0, width=8)
    assert found(mixed(rng, frame.assign(k=frame.unit.map("r{}".format))), drop="k").count == 11
    assert found(frame).count <= 16


def test_a_dropped_leak_makes_no_groups():
    rng = np.random.default_rng(0)
    frame = draw(rng, 900)
    frame["outcome"] = [
        f"kind {y}{'abcd'[k]}" for y, k in zip(frame.y, rng.geometric(0.5, 900) % 4, strict=True)
    ]
    groups = found(frame, drop="outcome")
    assert (groups.count, groups.doubtful) == (900, [])


@pytest.mark.parametrize(
    "name", ["tripled", "joined_to_many", "rare_class_oversampled", "a_few_copies"]
)
def test_of_rows_that_were_copied_one_counts(name):
    frame = TOGETHER[name](np.random.default_rng(0))
    groups = found(frame)
    assert sorted(frame.unit[~groups.copied]) == sorted(set(frame.unit))
    assert groups.largest == 1


def test_rows_that_differ_in_a_dropped_column_are_no_copies():
    frame = TOGETHER["joined_to_many"](np.random.default_rng(0))
    groups = found(frame.assign(visit=frame.groupby("unit").cumcount()), drop="visit")
    assert (groups.count, groups.copied.any()) == (200, False)


def parties(rng):
    """Some bookings are for several rooms. Those are equal, or differ in one column."""
    table = repeated(draw(rng, 1500), np.where(rng.random(1500) < 0.1, 4, 1))
    return mixed(rng, table.assign(room=table.groupby("unit").cumcount() == 3))


def months_as_customer(rng):
    """Nothing changes from month to month but the label of those who leave."""
    table = repeated(draw(rng, 400, offset=-2), rng.integers(2, 9, 400))
    is_last = ~table.unit.duplicated(keep="last")
    return table.assign(y=table.y * is_last, customer_id=table.unit)


@pytest.mark.parametrize(
    "family",
    [
        parties,
        months_as_customer,
        TOGETHER["copies_with_their_own_stamps"],
        TOGETHER["copies_with_joined_columns"],
    ],
)
def test_honest_repeats_all_count_and_stay_on_one_side(family):
    frame = family(np.random.default_rng(0))
    groups = found(frame)
    assert not groups.copied.any()
    assert groups.largest > 2
    assert groups.count < 1.15 * frame.unit.nunique()


@pytest.mark.parametrize("values", [[0, 1], ["a", "b"], [np.nan, 2.5], ["a", None]])
def test_the_smallest_table(values):
    frame = pd.DataFrame({"x": values * 10, "y": [0, 0, 1, 1] * 5, "unit": 0})
    assert found(frame).count == 20
