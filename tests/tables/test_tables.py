"""Tables as people save them give a clean file's result, or a message that names the cause."""

import gzip
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from boostbound.config.datasets import Dataset
from boostbound.errors import UserError
from boostbound.splits.description import load_description
from boostbound.splits.prepared import Prepared, prepare
from boostbound.tables import limits
from harness import people, written

TABLE = people(200)
CLEAN = TABLE.to_csv(index=False)


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", label="bought", **options):
        path = written(tmp_path / name, content)
        prepared = prepare(path, Dataset(path=name, label=label, **options).reading(), 42)
        prepared.save(tmp_path / "stored.npz")
        halves = Prepared.load(tmp_path / "stored.npz").divide()
        description = load_description(tmp_path / "stored.npz").model_dump()
        arrays = [each for rows in (halves.training, halves.test) for each in (rows.X, rows.labels)]
        return SimpleNamespace(halves=halves, arrays=arrays, description=description)

    return read


def kinds(prepared):
    return {
        each["column"]: (each["read_as"], each["note"]) for each in prepared.description["columns"]
    }


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("folder/table.csv", CLEAN)
        archive.writestr("__MACOSX/folder/._table.csv", "")
        archive.writestr("README.txt", "")


def workbook(path, sheets=("Data",)):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["nothing"]}).to_excel(book, sheet_name="Notes")
        for sheet in sheets:
            TABLE.to_excel(book, sheet_name=sheet, index=False, startrow=2, startcol=1)


def with_column(name, write):
    return TABLE.assign(**{name: TABLE[name].map(write, na_action="ignore")})


VARIANTS = {
    "tabs.tsv": TABLE.to_csv(index=False, sep="\t"),
    "decimal-commas.csv": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted-decimal-commas.csv": TABLE.to_csv(index=False, decimal=","),
    "mark.csv": "\ufeff" + CLEAN,
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "blank-rows.csv": "\n" + CLEAN.replace("\n", "\n\n,,,,\n", 9),
    "title.csv": "Bought,,,,\nSales of 2024, by customer\n\n" + CLEAN,
    "hint.csv": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "spaces.csv": CLEAN.replace(",", " , "),
    "trailing-separators.csv": CLEAN.replace("\n", ",,\n"),
    "upper.csv": CLEAN.upper(),
    "mixed-labels.csv": CLEAN.replace("Yes", " YES", 20).replace("Yes", "yes", 20),
    "numeric-labels.csv": CLEAN.replace("Yes", "1.0", 20).replace("Yes", "1").replace("No", "0"),
    "full-width.csv": with_column(
        "age", lambda age: "".join(chr(ord(digit) + 0xFEE0) for digit in str(age))
    ).to_csv(index=False),
    "day-numbers.csv": TABLE.assign(joined=45_000 + np.arange(200) * 7 % 90).to_csv(index=False),
    "index.csv": TABLE.to_csv(),
    "row-numbers.csv": TABLE.assign(n=range(1, 201)).to_csv(index=False),
    "joined.csv": TABLE[:90].to_csv(index=False) + TABLE[90:].to_csv(index=False),
    "not-available.csv": TABLE.to_csv(index=False, na_rep="N/A"),
    "currency.csv": with_column("income", "${:,.2f}".format),
    "euros.csv": with_column("income", lambda x: f"{x:_.2f} €".replace(".", ",").replace("_", ".")),
    "percent.csv": with_column("share", "{}%".format),
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "packed.zip": zipped,
    "table.parquet": TABLE.astype({"city": "category"})
    .set_axis(np.arange(200) * 7 % 200)
    .to_parquet,
    "table.xlsx": workbook,
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_result(read, name):
    for ours, clean in zip(read(VARIANTS[name], name).arrays, read(CLEAN).arrays, strict=True):
        np.testing.assert_array_equal(ours, clean)


def test_the_halves_are_scikit_learns_and_the_encoding_is_the_training_halfs(read):
    train, test = train_test_split(TABLE, test_size=0.5, random_state=42)
    prepared = read(TABLE)
    features = pd.DataFrame(prepared.halves.test.X, columns=prepared.description["features"])
    np.testing.assert_array_equal(prepared.halves.training.labels, train["bought"] == "Yes")
    np.testing.assert_array_equal(features["income"], test["income"])
    np.testing.assert_allclose(
        features["share"], test["share"].fillna(train["share"].median()), 1e-6
    )
    np.testing.assert_array_equal(features["share is blank"], test["share"].isna())
    np.testing.assert_array_equal(features["city is köln"], test["city"] == "Köln")

    changed = TABLE.copy()
    changed.loc[test.index, ["share", "city"]] = 99.5, "Oslo"
    assert read(changed).description["encoder"] == prepared.description["encoder"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN.encode("cp1252"), {}, "encoding="),
        (CLEAN.encode("utf-16"), {}, "encoding="),
        (CLEAN, {"encoding": "klingon"}, "encoding="),
        (CLEAN, {"label": "sold"}, "no column 'sold'.*'bought'"),
        (CLEAN, {"label": "Yes"}, "no column 'Yes'.*'bought'"),
        (TABLE.assign(note="was sold out"), {"label": "sold"}, "no column 'sold'.*'bought'"),
        (CLEAN, {"drop": ["town"]}, "no column 'town' for drop="),
        (CLEAN, {"positive": "maybe"}, "never 'maybe'"),
        (CLEAN.replace("Yes", "No"), {}, "needs two values"),
        (CLEAN.replace("age", "Bought", 1), {"label": "BOUGHT"}, "2 columns are called"),
        (CLEAN.replace("New York", "York, New", 1), {}, "more cells"),
        (CLEAN + "1,2,3,York, New,Yes\n", {}, "line 202.*more cells"),
        ("", {}, "no table"),
        (CLEAN.splitlines()[0], {}, "needs two values"),
        (TABLE[:12], {}, "12 labelled rows"),
        (TABLE[["bought"]].assign(id=range(200)), {}, "no column to learn from"),
        (b"PK nonsense", {"name": "table.zip"}, "damaged"),
        (b"nonsense", {"name": "table.xlsx"}, "damaged"),
        (b"nonsense", {"name": "table.parquet"}, "Parquet"),
        (gzip.compress(CLEAN.encode())[:-40], {"name": "table.csv.gz"}, "damaged"),
        (lambda path: workbook(path, "AB"), {"name": "table.xlsx"}, "sheet="),
        ("x;bought\n" + "1.250;Yes\n980;No\n" * 20, {}, "decimal="),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_message_names_the_cause(read, content, options, message):
    with pytest.raises(UserError, match=message):
        read(content, **options)


def test_options_settle_what_is_ambiguous(read):
    clean = read(CLEAN).halves.training.X
    for encoding in ("cp1252", "utf-16"):
        np.testing.assert_array_equal(
            read(CLEAN.encode(encoding), encoding=encoding).halves.training.X, clean
        )
    two_sheets = read(lambda path: workbook(path, "AB"), "table.xlsx", sheet="b")
    np.testing.assert_array_equal(two_sheets.halves.training.X, clean)
    thousands = read("x;bought\n" + "1.250;Yes\n980;No\n" * 20, decimal=",")
    assert set(thousands.halves.training.X.flat) == {1250, 980}
    assert read(CLEAN, label="city", positive="LYON").description["classes"] == ["not Lyon", "Lyon"]


def test_labels(read):
    gaps = read(TABLE.assign(bought=TABLE["bought"].mask(TABLE.index < 7, "N/A"))).description
    assert (gaps["left_out_rows"]["no label"], gaps["train_rows"] + gaps["test_rows"]) == (7, 193)
    for classes in (("-", "+"), ("None", "Apnea"), ("-1", "1")):
        relabelled = TABLE.replace({"No": classes[0], "Yes": classes[1]})
        assert read(relabelled).description["classes"] == list(classes)
    ordered = read(TABLE.sort_values("bought")).halves
    assert 0.2 < ordered.training.labels[:40].mean() < 0.7


@pytest.mark.parametrize("value", ["Straße", "ΝΑΙΣ", "是（确诊）", "5 m²"])
def test_the_positive_value_is_matched_as_the_cells_are(read, value):
    table = read(TABLE.replace({"Yes": value}), positive=f" {value}").description
    assert table["classes"] == ["No", value]
    assert table["positives"] == (TABLE["bought"] == "Yes").sum()


def test_a_footnote_mark_is_no_digit(read):
    table = TABLE.astype({"age": "str"})
    table.loc[0, "age"] = "45²"
    assert kinds(read(table))["age"] == ("number", "1 cells such as '45²' taken as blank")


@pytest.mark.parametrize("name", ["finish_time", "steps per day"])
def test_amounts_in_the_range_of_day_numbers_are_no_dates(read, name):
    amounts = np.random.default_rng(0).integers(11_000, 25_000, 200)
    assert kinds(read(TABLE.assign(**{name: amounts})))[name] == ("number", "")


def test_columns_that_are_left_out_or_leak(read):
    rng, yes = np.random.default_rng(0), TABLE["bought"] == "Yes"
    prepared = read(
        TABLE.assign(
            OrderID=rng.choice(10**6, 200, replace=False),
            reference=[f"AB-{n:05}" for n in rng.permutation(200)],
            comment=[f"called on day {n}" for n in range(200)],
            seen=pd.date_range("2020-01-01", periods=200).strftime("%d/%m/%Y"),
            constant=1,
            paid=rng.integers(50, size=200),
            rooms=rng.choice(["1", "2", "3", "4+"], 200),
            level=np.where(TABLE.index == 3, "<0.5", rng.random(200).round(2).astype(str)),
            receipt=np.where(yes, rng.random(200), np.nan),
            stage=np.where(yes, rng.choice(["won", "signed"], 200), "lost"),
            points=yes * 10 + rng.random(200),
        )
    )
    read_as = {name: kind for name, (kind, _) in kinds(prepared).items()}
    unused = {name for name, kind in read_as.items() if kind in ("left out", "identifier")}
    assert unused == {"OrderID", "reference", "comment", "seen", "constant"}
    assert (read_as["rooms"], read_as["level"]) == ("text", "number")
    assert "'<0.5' taken at their limit" in kinds(prepared)["level"][1]
    assert prepared.description["leaks"] == {
        "receipt": "emptiness",
        "stage": "value",
        "points": "value",
    }
    assert prepared.description["causes"] == []


@pytest.mark.parametrize(("name", "options"), [("Patient ID", {}), ("ward", {"group": "WARD"})])
def test_no_group_is_in_both_halves(read, name, options):
    subjects = np.random.default_rng(0).integers(40, size=200)
    prepared = read(TABLE.assign(**{name: subjects, "age": subjects}), **options)
    train, test = prepared.halves.training.X[:, 0], prepared.halves.test.X[:, 0]
    assert prepared.description["causes"][-1]["column"] == name
    assert not set(train) & set(test)
    assert sorted(test[prepared.halves.test.picks]) == sorted(set(test))


@pytest.mark.parametrize(
    ("unit", "limit"), [("rows", 150), ("columns", 4), ("cells", 900), ("categories", 2)]
)
def test_limits(read, monkeypatch, unit, limit):
    monkeypatch.setitem(limits.LIMITS, unit, limit)
    with pytest.raises(UserError, match=f"limit of {limit} {unit}"):
        read(CLEAN)


def test_the_heart_file_is_read_whole(heart):
    (X, y), (X_test, y_test) = heart
    assert X.shape == X_test.shape == (126_840, 21)
    assert y.sum() + y_test.sum() == 23_893
