"""No label is guessed away, and each comes back as it went in."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import boostbound
from boostbound.errors import UserError
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table
from harness import people, written

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TABLE = people(200)
YES = (TABLE["bought"] == "Yes").to_numpy()


def with_odd(value):
    return TABLE.assign(bought=TABLE["bought"].mask(TABLE.index < 6, value))


def labelled(values):
    """The first value is the rarest."""
    codes = np.where(TABLE.index < 8, 0, 1 + TABLE.index % (len(values) - 1))
    return TABLE.assign(bought=pd.Series([values[code] for code in codes])), codes


def notices(table):
    return " ".join(text for _, text in table.labels.notices)


@pytest.mark.parametrize("positive", [None, "yes"])
def test_unknown_beside_two_answers_is_left_out_and_counted(positive):
    table = read_table(with_odd("Unknown"), Reading("bought", positive))
    assert table.labels.classes == ("No", "Yes")
    assert table.labels.positive.tolist() == YES[6:].tolist()
    assert (table.left_out_rows, table.rows) == ({"the label 'unknown'": 6}, 194)


@pytest.mark.parametrize("odd", ["refused", "not known", "TBD", "None", "-", "-999", "Yse", "N0"])
def test_any_other_label_stays_a_class_with_a_notice(odd):
    table = read_table(with_odd(odd), Reading("bought"))
    assert (set(table.labels.classes), table.rows) == ({"No", "Yes", odd}, 200)
    assert repr(odd.lower()) in notices(table)
    against_rest = read_table(with_odd(odd), Reading("bought", "yes"))
    assert against_rest.labels.positive.tolist() == [False] * 6 + YES[6:].tolist()
    assert repr(odd.lower()) in notices(against_rest)


def test_a_word_that_is_one_slip_from_another_stays_a_class():
    table = read_table(labelled(["talking", "walking", "sitting"])[0], Reading("bought"))
    assert len(table.labels.classes) == 3
    assert "'talking' may be a misspelling of 'walking'" in notices(table)


@pytest.mark.parametrize(
    "classes",
    [
        ("not fire", "fire"),
        ("nonsmoker", "smoker"),
        ("tested_negative", "tested_positive"),
        (False, True),
        (0, 1),
        (-1, 1),
        (0.0, 1.0),
        ("0", "1"),
        ("+", "-", "0"),
        ("A", "A+", "A-"),
        ("classA", "classB", "classC"),
        ("atypical", "none", "typical"),
        ("high", "low", "medium", "unknown"),
        ("stage II", "stage III", "stage IV"),
        (2, 10, 11),
    ],
)
def test_distinct_values_are_classes_in_their_order(classes):
    frame, codes = labelled(classes)
    table = read_table(frame, Reading("bought"))
    assert repr(table.labels.classes) == repr(classes)
    assert table.labels.codes.tolist() == codes.tolist()
    assert not notices(table)


@pytest.mark.parametrize("pair", [(1, 2), (2, 1), ("1", "2"), ("Unknown", "known")])
def test_of_two_plain_values_the_rarer_is_positive(pair):
    assert read_table(labelled(pair)[0], Reading("bought")).labels.classes == pair[::-1]


@pytest.mark.parametrize(
    ("spelled", "classes"),
    [
        (("0.0", "1.0"), (0, 1)),
        (("False", "True"), (False, True)),
        (("FALSE", "TRUE"), (False, True)),
        (("1.5", "0.5"), (0.5, 1.5)),
        (("007", "001"), ("001", "007")),
    ],
)
def test_labels_of_a_text_file_are_typed_if_they_all_can_be(tmp_path, spelled, classes):
    path = written(tmp_path / "t.csv", labelled(spelled)[0])
    assert repr(read_table(path, Reading("bought")).labels.classes) == repr(classes)


def test_the_rest_is_named_after_the_positive_class():
    table = read_table(TABLE.assign(bought=TABLE.index % 3), Reading("bought", 2))
    assert table.labels.classes == ("not 2", 2)


@pytest.mark.parametrize(
    "values",
    [
        pd.cut([1, 50], [0, 9.5, np.inf]).tolist(),
        pd.to_datetime(["2024-01-31", "2024-02-29"]).tolist(),
        pd.to_datetime(["2024-01-31 08:00", "2024-02-29 09:30"]).tz_localize("Asia/Tokyo").tolist(),
        pd.interval_range(pd.Timestamp("2024-01-01"), periods=2).tolist(),
        pd.period_range("2024Q1", periods=2, freq="Q").tolist(),
        pd.to_timedelta([1, 36], "h").tolist(),
        [datetime.date(2024, 1, 31), datetime.date(2024, 2, 29)],
        [datetime.time(8), datetime.time(9, 30)],
        [Decimal("0.1"), Decimal("0.2")],
        [b"no", b"yes"],
        [" no", "yes "],
    ],
    ids=lambda values: type(values[0]).__name__,
)
def test_a_saved_model_answers_with_the_values_that_went_in(values, tmp_path):
    table = TABLE.assign(bought=pd.Series([values[int(each)] for each in TABLE["age"] > 50]))
    boostbound.fit(table, "bought", learner="stump").save(tmp_path / "m.json")
    model = boostbound.load(tmp_path / "m.json")
    assert set(model.classes) == set(values)
    assert (table["bought"] == model.predict(table)).mean() > 0.97


@pytest.mark.parametrize("values", [(np.inf, 1.0), (-np.inf, 0.0, 1.0), ("inf", "0", "1")])
@pytest.mark.parametrize("text", [(), "bought"])
def test_infinity_is_refused(values, text):
    with pytest.raises(UserError, match="infinite in 8 rows"):
        read_table(labelled(values)[0], Reading("bought", text=text))


def test_letter_case_is_merged_with_a_notice_and_kept_under_text():
    frame, codes = labelled(["AA", "Aa", "aa", "BB"])
    merged = read_table(frame, Reading("bought"))
    assert len(merged.labels.classes) == 2
    assert all(repr(each) in notices(merged) for each in ("AA", "Aa", "aa"))
    kept = read_table(frame, Reading("bought", text="bought")).labels
    assert kept.classes == ("AA", "Aa", "BB", "aa")
    one = read_table(frame, Reading("bought", "Aa", text="bought")).labels
    assert one.positive.tolist() == (codes == 1).tolist()


@pytest.mark.parametrize("odd", ["1,5.", "'1,5'"])
def test_a_decimal_comma_in_quotes_or_before_a_full_stop_is_that_number(odd):
    table, codes = labelled([odd, "1,5", "2,5"])
    found = read_table(table, Reading("bought", positive="2,5")).labels
    np.testing.assert_array_equal(found.codes, codes == 2)


@pytest.mark.parametrize(("rare", "common"), [("Aa", "AA"), ("AA", "Aa")])
def test_of_two_classes_that_differ_only_in_case_the_rarer_is_positive(rare, common):
    table = read_table(labelled([rare, common])[0], Reading("bought", text="bought"))
    assert table.labels.names == (common, rare)
