"""Each kind of misreading gives the right value, or a message that names the cause."""

import gzip
import io
import os
import struct
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from boostbound.errors import UserError
from boostbound.tables import limits
from boostbound.tables.formats import delimited
from boostbound.tables.formats.source import content_digest
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table
from harness import people, written

TABLE = people(200)
YES = (TABLE["bought"] == "Yes").to_numpy()
CLEAN = TABLE.to_csv(index=False)
ROWS = TABLE.astype(object).where(TABLE.notna(), None).to_numpy().tolist()
RNG = np.random.default_rng(1)
SIZES = RNG.normal(70, 9, 200).round(1)
LATE = np.arange(200) >= 150


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", label="bought", test=None, **options):
        path = written(tmp_path / name, content)
        return read_table(path, Reading(label, **options), test)

    return read


def assert_clean(table):
    assert table.labels.positive.tolist() == YES.tolist()
    assert len(table.used) == 4
    for column, name in zip(table.used, TABLE, strict=False):
        expected = TABLE[name].str.lower() if name == "city" else TABLE[name]
        np.testing.assert_array_equal(np.asarray(column.values), expected.to_numpy())


def book(rows, merges=(), **cells):
    def write(path):
        workbook = openpyxl.Workbook()
        for row in rows:
            workbook.active.append(row)
        for merge in merges:
            workbook.active.merge_cells(merge)
        for place, value in cells.items():
            workbook.active[place] = value
        workbook.save(path)

    return write


def with_subtotals():
    parts = []
    for name, part in (("First", TABLE[:80]), ("Second", TABLE[80:])):
        parts += [part, part.sum(numeric_only=True).to_frame().T.assign(city=f"{name} total")]
    grand = TABLE.sum(numeric_only=True).to_frame().T
    return pd.concat([*parts, grand]).fillna({"bought": "No"})


ARFF = """% people
@relation people
@attribute age integer
@attribute 'income' real
@attribute share numeric
@attribute city string
@attribute day date "yyyy-MM-dd"
@attribute bought {No,Yes}
@data
""" + "".join(
    f"{a},{i},{'?' if s is None else s},'{c}',2020-01-0{a % 9 + 1},{b}\n" for a, i, s, c, b in ROWS
)
BODY = CLEAN.partition("\n")[2]
SPOILED = {
    "spaces.txt": TABLE.to_csv(index=False, sep=" "),
    "aligned.txt": TABLE.replace("New York", '"New York"').to_string(index=False),
    "r.txt": TABLE.to_csv(sep=" ", index_label=False, quoting=2, na_rep="NA"),
    "r-tabs.txt": TABLE.to_csv(sep="\t", index_label=False),
    "people.arff": ARFF,
    "arff.txt.gz": gzip.compress(ARFF.encode()),
    "people.dta": lambda path: TABLE.astype({"city": "category"}).to_stata(path, version=118),
    "subtotals.csv": with_subtotals(),
    "first-total.csv": pd.concat([TABLE.sum(numeric_only=True).to_frame().T, TABLE]).fillna(
        {"bought": "Yes"}
    ),
    "statistics.csv": CLEAN + "1,2,3,Min,No\n4,5,6,Max,Yes\n",
    "units-row.csv": "age,income,share,city,bought\nyears,EUR,%,name,yes/no\n" + BODY,
    "headings.csv": "Person,,Sales,city,bought\nage,income,share,,\n" + BODY,
    "headings.xlsx": book(
        [["Person", None, "Sales", "city", "bought"], ["age", "income", "share"], *ROWS],
        ["A1:B1", "D1:D2", "E1:E2"],
    ),
    "footnote.csv": TABLE.set_index("bought").to_csv() + "Source: a survey\n",
    "forms.csv": CLEAN.replace("Köln", "Ko\u0308ln", 30).replace("Lyon", "Ly\u200bon", 5),
    "full-stops.csv": TABLE.assign(bought=TABLE["bought"] + np.where(LATE, ".", "")),
    "synonyms.csv": CLEAN.replace("Yes", "Y", 30).replace("No", "false", 40),
    "units.csv": TABLE.assign(
        age=TABLE["age"].map("{} years".format), income=TABLE["income"].map("{}€".format)
    ),
    "named-as-date.csv": TABLE.rename(columns={"income": "paid_to_date", "age": "age_at_date"}),
    "repeating-index.csv": TABLE.set_axis(TABLE.index // 4).to_csv(),
    "unnamed.csv": CLEAN.replace("income", "", 1),
    "keys.parquet": TABLE.assign(
        key=[RNG.bytes(16) for _ in ROWS], tags=[[n] for n in SIZES]
    ).to_parquet,
}


@pytest.mark.parametrize("name", SPOILED)
def test_a_spoiled_table_gives_the_clean_values(read, name):
    assert_clean(read(SPOILED[name], name))


@pytest.mark.parametrize("separator", ",;\t ")
def test_no_header(read, separator):
    body = "| a comment\n" + TABLE.to_csv(index=False, header=False, sep=separator)
    assert_clean(read(body, label=5, header=False))
    for label in ("5", "bought", "Yes", str(ROWS[9][0])):
        with pytest.raises(UserError, match="header=False"):
            read(body, label=label)


def test_a_class_may_be_called_as_its_column_is(read):
    table = TABLE.replace({"Yes": "spam"}).set_axis([2019, 2020, 2021, "city", "spam"], axis=1)
    assert_clean(read(table, label="spam"))


def test_libsvm_with_a_narrower_test_file(read, tmp_path):
    (tmp_path / "more").write_text("-1 1:7\n+1 2:8\n")
    lines = (f"{'+1' if n % 2 else '-1'} 1:{n * n} 2:0.{n} 3:{n % 3}\n" for n in range(30))
    table = read("".join(lines), "train", "label", test=tmp_path / "more")
    assert table.labels.classes == (-1, 1)
    assert table.given_test.tolist() == [False] * 30 + [True] * 2
    assert [column.values[-2:].tolist() for column in table.used] == [[7, 0], [0, 8], [0, 0]]


def test_a_test_source_may_have_other_types_order_and_case(read):
    later = TABLE[150:].rename(columns=str.upper).iloc[:, ::-1]
    table = read(TABLE[:150], test=later)
    assert_clean(table)
    assert table.given_test.tolist() == LATE.tolist()
    with pytest.raises(UserError, match=r"no column 'age'.*test="):
        read(TABLE, test=later.drop(columns="AGE"))


@pytest.mark.parametrize(
    "frame",
    [
        TABLE,
        TABLE.astype(object),
        TABLE.astype("category"),
        TABLE.convert_dtypes(),
        TABLE.convert_dtypes(dtype_backend="pyarrow"),
        TABLE.astype({"city": pd.ArrowDtype(pa.dictionary(pa.int8(), pa.string()))}),
        TABLE.set_axis([0, 1, (2, "b"), 3.5, "bought"], axis=1).set_axis([7] * 200),
    ],
)
def test_dataframes_of_any_type(frame):
    assert_clean(read_table(frame, Reading("bought")))


def extra(values, name="extra"):
    return TABLE.assign(**{name: values})


def noted(notes, place=0):
    rows = [
        [*map(str, row[:place]), note, *map(str, row[place:])]
        for note, row in zip(notes, ROWS, strict=True)
    ]
    header = [*TABLE.columns[:place], "note", *TABLE.columns[place:]]
    return "".join(",".join(row) + "\n" for row in [header, *rows])


def notes_with(**marks):
    return [marks.get(f"at{row}", "ok") for row in range(200)]


def zipped(*names, method=0, flags=0):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, CLEAN if "." in name[-4:] else "http://purl.oclc.org/ooxml/")
    content = bytearray(packed.getvalue())
    struct.pack_into("<HH", content, content.index(b"PK\1\2") + 8, flags, method)
    return bytes(content)


MESSAGES = {
    "ditto": (noted(notes_with(at3='"', at4='"')), {}, "line 5 .*quote mark"),
    "ditto last": (noted(notes_with(at120='"', at150='"'), 5), {}, "line 122 .*quote mark"),
    "never closed": (noted(notes_with(at190='"12 pipe'), 2), {}, "line 192 .*quote mark"),
    "closed by inches": (noted(notes_with(at8='"big', at30='12"'), 1), {}, "line 10 .*quote"),
    "two in a row": (CLEAN + '",",1,Lyon,No\n', {}, "line 202 .*quote mark"),
    "short": ("a b c bought\n" + "1 2 3 No\n" * 30 + "1 3 Yes\n", {}, "line 32 .*fewer"),
    "narrow": (extra(np.where(SIZES > 70, "#####", SIZES)), {}, "'extra'.*too narrow"),
    "one pound": (extra([f"{n} kg" for n in SIZES[1:]] + ["150 lbs"]), {}, "mixes units"),
    "currencies": (extra([f"{'$€'[n % 2]}{n % 7}" for n in range(200)]), {}, "mixes units"),
    "thousands": (extra([f"{n}k" if n > 70 else n * 9 for n in SIZES]), {}, "mixes units"),
    "formulas": (book([list(TABLE), *ROWS], B9="=A9*2"), {"name": "t.xlsx"}, "'income'.*formulas"),
    "far corner": (book([list(TABLE), *ROWS], XFD1048576=1), {"name": "t.xlsx"}, "XFD1048576"),
    "strict": (zipped("_rels/.rels"), {"name": "t.xlsx"}, "Strict"),
    "no workbook": (zipped("a.csv"), {"name": "t.xlsx"}, "no xlsx workbook"),
    "two tables": (zipped("a.csv", "b.tsv"), {"name": "t.zip"}, "'a.csv', 'b.tsv'"),
    "encrypted": (zipped("a.csv", flags=1), {"name": "t.zip"}, "encrypted"),
    "deflate64": (zipped("a.csv", method=9), {"name": "t.zip"}, "Deflate64"),
    "stata": (b"nonsense", {"name": "t.dta"}, "Stata"),
    "arff": (ARFF + "1,2\n", {"name": "t.arff"}, "ARFF.*line"),
    "libsvm": ("1 900000000:1\n", {"label": "label"}, "limit of 5,000 columns"),
    "has a header": (CLEAN, {"label": 5, "header": False}, "Leave out header=False"),
    "continuous": (CLEAN, {"label": "income"}, "continuous"),
    "ages": (CLEAN, {"label": "age"}, "continuous"),
    "one class": (extra(np.where(YES, "AA", "Aa")), {"label": "extra"}, "two values.*text="),
    "infinite": (extra(np.where(LATE, np.inf, YES)), {"label": "extra"}, "infinite in 50 rows"),
    "day or month": (
        extra([f"{n % 12 + 1}/3/2024" for n in range(200)]),
        {"time": "extra"},
        "which part is the day",
    ),
    "no time": (CLEAN, {"time": "city"}, "neither dates nor numbers"),
}


@pytest.mark.parametrize("case", MESSAGES)
def test_a_message_names_the_cause(read, case):
    content, options, message = MESSAGES[case]
    with pytest.raises(UserError, match=message):
        read(content, **options)


def test_honest_line_breaks_and_quote_marks_are_kept_across_blocks(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 300)
    notes = notes_with(
        at5='a 12" pipe', at40="one, two, three\nfour, five, six", at41="a\n\nb" * 40
    )
    table = read(extra(notes), drop="extra")
    assert_clean(table)
    with pytest.raises(UserError, match="line 202 "):
        read(CLEAN + "1,2,3,4,5,6\n")


def test_an_endless_line_is_refused_early(read, tmp_path):
    part = gzip.compress(b"a" * (limits.LIMITS["bytes in a line"] + 2**21), 1)
    with pytest.raises(UserError, match="bytes in a line"):
        read(part + b"damage that is never reached", "t.csv.gz")
    with pytest.raises(UserError, match="bytes in a line"):
        content_digest(tmp_path / "t.csv.gz")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.where(SIZES < 60, "< 60", np.where(SIZES > 80, "≥80", SIZES)), SIZES.clip(60, 80)),
        ([f"{n} mg/dL" for n in SIZES], SIZES),
        ([f"{n}°C".replace(".", ",") for n in SIZES], SIZES),
        (np.where(SIZES > 70, "refused", SIZES), np.where(SIZES > 70, np.nan, SIZES)),
        (pd.to_timedelta(SIZES.round(), "h"), SIZES.round() * 3600),
    ],
)
def test_numbers_in_disguise(read, values, expected):
    np.testing.assert_array_equal(read(extra(values)).column("extra").values, expected)


@pytest.mark.parametrize(
    "values",
    [
        ["None", "Unknown", "", "-", "mild"],
        ["01234", "12345", "90210"],
        ["0", "1", "2", "3+"],
        [str(2**60), str(2**60 + 1)],
        ["<=50K", ">50K"],
        [f"{row}{seat}" for row in range(1, 7) for seat in "abg"],
        ["Total", "Partial", "Max"],
    ],
)
def test_categories_stay_apart(read, values):
    table = read(extra(np.resize(values, 200)))
    assert table.column("extra").kind == "text"
    assert list(table.column("extra").values) == [each.lower() for each in np.resize(values, 200)]


def test_text_on_request_and_identifiers_as_features(read):
    table = read(extra([f"SKU{n % 40:03}" for n in range(200)], "product_id"), text="age")
    assert table.column("age").kind == "text"
    assert table.column("product_id").kind == "identifier"
    assert table.column("product_id").as_text().describe()["note"] == "40 categories"
    codes = read(extra([f"{n // 4}_{n % 4}" for n in range(200)])).column("extra")
    assert (codes.kind, codes.values[5]) == ("left out", "1_1")


def test_merged_cells_hold_for_each_row(read):
    rows = [[None if n % 2 else f"W{n}", *row] for n, row in enumerate(ROWS)]
    merges = [f"A{n}:A{n + 1}" for n in range(2, 202, 2)]
    ward = read(book([["ward", *TABLE], *rows], merges), "t.xlsx", group="ward").column("ward")
    assert list(ward.values) == [f"w{n - n % 2}" for n in range(200)]


DAYS = pd.Timestamp("2023-01-01") + pd.to_timedelta(RNG.integers(700, size=200), "D")


@pytest.mark.parametrize(
    "written",
    [
        DAYS,
        DAYS.date,
        DAYS.tz_localize("UTC").tz_convert("Asia/Tokyo"),
        pd.array(DAYS.date, pd.ArrowDtype(pa.date32())),
        *(DAYS.strftime(form) for form in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M")),
        *(
            DAYS.strftime(form)
            for form in ("%d %b %Y", "%B %d, %Y", "%Y-%m-%dT%H:%M:%SZ", "%Y%m%d")
        ),
        np.where(LATE, DAYS.strftime("%Y-%m-%d"), DAYS.strftime("%d/%m/%Y")),
        (DAYS - pd.Timestamp("1899-12-30")).days,
        DAYS.as_unit("ms").asi8,
    ],
)
def test_dates_are_seconds_and_no_feature(written):
    column = read_table(extra(written, "order_date"), Reading("bought")).column("order_date")
    assert (column.kind, column.describe()["read_as"]) == ("date", "left out")
    np.testing.assert_array_equal(column.values, DAYS.as_unit("s").asi8)


def test_time_may_be_a_plain_number(read):
    column = read(extra(range(200)), time="extra").column("extra")
    assert (column.kind, column.values.tolist()) == ("date", list(range(200)))


@pytest.mark.parametrize(
    ("written", "start"),
    [
        ("2024Q2", "2024-04-01"),
        ("2024-q4", "2024-10-01"),
        ("Q3 2024", "2024-07-01"),
        ("2024M03", "2024-03-01"),
        ("03/2024", "2024-03-01"),
        (202403, "2024-03-01"),
        ("2021-W01", "2021-01-04"),
        ("2020W53", "2020-12-28"),
        ("Aug-62", "1962-08-01"),
        ("Mar-13", "2013-03-01"),
        ("13-Aug-41", "1941-08-13"),
        ("25/12/55 10:30", "1955-12-25 10:30"),
    ],
)
def test_parts_of_a_year_are_dates_and_no_year_is_in_the_future(written, start):
    other = 202311 if isinstance(written, int) else "2001-01-01"
    table = read_table(extra([other, *[written] * 199], "period"), Reading("bought"))
    assert table.column("period").values[1] == pd.Timestamp(start).timestamp()


def test_a_column_under_text_keeps_its_letter_case(read):
    table = extra(np.resize(["AA", "Aa", "aa"], 200))
    assert list(read(table, text="extra").column("extra").values[:3]) == ["AA", "Aa", "aa"]
    assert read(table).column("extra").merged == [["AA", "Aa", "aa"]]


@pytest.mark.parametrize(
    ("name", "label", "test", "rows", "columns", "classes"),
    [
        ("agaricus-lepiota.data", 1, None, 8124, 22, 2),
        ("tic-tac-toe.data", 10, None, 958, 9, 2),
        ("haberman.data", 4, None, 306, 3, 2),
        ("svmguide1", "label", "svmguide1.t", 3089 + 4000, 4, 2),
        ("phishing.arff", "Result", None, 11_055, 30, 2),
        ("adult.data", 15, "adult.test", 32_561 + 16_281, 14, 2),
        ("splice.arff", "Class", None, 3190, 61, 3),
        ("splice_ida.csv", 1, None, 2991, 60, 2),
        ("spambase.data", 58, None, 4601, 57, 2),
        ("banknote_authentication.csv", 5, None, 1372, 4, 2),
        ("magic04.data", 11, None, 19_020, 10, 2),
        ("letter-recognition.data", 1, None, 20_000, 16, 26),
        ("sat.trn", 37, "sat.tst", 4435 + 2000, 36, 6),
        ("pendigits.tra", 17, "pendigits.tes", 7494 + 3498, 16, 10),
    ],
)
def test_the_fields_benchmark_files(name, label, test, rows, columns, classes):
    if "BOOSTBOUND_REFERENCE" not in os.environ:
        pytest.skip("BOOSTBOUND_REFERENCE is not set")
    folder = Path(os.environ["BOOSTBOUND_REFERENCE"], "data", "benchmarks")
    reading = Reading(label, header=isinstance(label, str))
    table = read_table(folder / f"{name}.gz", reading, test and folder / f"{test}.gz")
    assert (table.rows, len(table.columns), len(table.labels.classes)) == (rows, columns, classes)
    assert len(table.used) == columns - (name in ("agaricus-lepiota.data", "splice.arff"))
