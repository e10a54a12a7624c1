"""A new row's features depend on that row alone, however it arrives."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from boostbound.errors import UserError
from boostbound.tables import new_rows
from boostbound.tables.encoding import encode, feature_names, learn_encoder
from boostbound.tables.formats import delimited
from boostbound.tables.new_rows import read_labelled, read_rows
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table
from harness import people

READING = Reading("bought")


def awkward(seed):
    rng = np.random.default_rng(seed)
    level = rng.uniform(0, 9, 120).round(2)
    return people(120, seed).assign(
        rooms=rng.choice(["0", "1", "2", "3+"], 120),
        member=rng.random(120) < 0.4,
        postcode=rng.choice(["01234", "00501", "90210"], 120),
        garage=rng.choice(["None", "single", "double"], 120),
        wait=pd.to_timedelta(rng.integers(1, 6, 120) * 43_200, "s"),
        weight=[f"{n} kg" for n in rng.normal(70, 9, 120).round(1)],
        level=np.where(level < 1, "<1", level),
        price=[f"{n:_.2f}".replace(".", ",").replace("_", ".") for n in rng.uniform(0, 3000, 120)],
        day=pd.date_range("2024-01-01", periods=120).strftime("%d/%m/%Y"),
    )


def fitted(source, reading=READING):
    table = read_table(source, reading)
    encoder = json.loads(json.dumps(learn_encoder(table.used, np.arange(table.rows))))
    return table, encoder, encode(encoder, [column.values for column in table.used])


def features(source, encoder, reading=READING):
    return np.concatenate([batch.X for batch in read_rows(source, reading, encoder)])


@pytest.mark.parametrize("trained_on_text", [False, True])
def test_type_batch_and_order_make_no_difference(tmp_path, trained_on_text):
    frame, path = awkward(int(trained_on_text)), tmp_path / "rows.csv"
    frame.to_csv(path, index=False)
    table, encoder, X = fitted(path if trained_on_text else frame)
    assert len(table.used) == 12
    new = frame.drop(columns="bought")
    new.to_parquet(tmp_path / "rows.parquet")
    new.astype({"wait": "str"}).to_excel(tmp_path / "rows.xlsx", index=False)
    shuffled = new.rename(columns=str.upper).iloc[:, ::-1].convert_dtypes(dtype_backend="pyarrow")
    for source in (*tmp_path.iterdir(), new, new.astype(object), pd.read_csv(path), shuffled):
        np.testing.assert_array_equal(features(source, encoder), X)
    for row in range(25):
        alone = new.iloc[[row]]
        alone.to_csv(path, index=False)
        parsed = pd.read_csv(io.StringIO(alone.to_csv()))
        for source in (alone, path, parsed):
            np.testing.assert_array_equal(features(source, encoder), X[[row]])


def test_codes_that_are_one_number_stay_apart():
    _, encoder, X = fitted(people(40).assign(code=["01", "1"] * 20)[["code", "bought"]])
    assert X[0].tolist() != X[1].tolist()
    typed = pd.DataFrame({"code": [1, "01", 1.0]})
    np.testing.assert_array_equal(features(typed, encoder), X[[1, 0, 1]])


def test_every_row_gets_features_and_odd_cells_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(new_rows, "_BATCH_CELLS", 20)
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 2000)
    _, encoder, _ = fitted(people(100))
    new = pd.DataFrame({
        "ID": ["007", None, "c", "d"],
        "age": ["old", None, 30, "4 kg"],
        "income": ["much", None, 1e40, 5],
        "share": [None, None, 1, 2],
        "city": ["Oslo", None, "LYON", "Rome"],
        "bought": None,
    })  # fmt: skip
    new.to_csv(tmp_path / "new.csv", index=False)
    new.to_excel(tmp_path / "new.xlsx", index=False)
    for source in (new, *tmp_path.iterdir()):
        batches = list(read_rows(source, READING, encoder, keep=["id", "absent"]))
        X = pd.DataFrame(
            np.concatenate([each.X for each in batches]), columns=feature_names(encoder)
        )
        assert X["age"].tolist() == [encoder[0]["fill"]] * 2 + [30, encoder[0]["fill"]]
        assert X["city is lyon"].tolist() == [0, 0, 1, 0]
        kept = pd.concat(each.kept for each in batches).fillna("")
        assert kept.to_dict("list") == {"id": ["007", "", "c", "d"]}
        assert batches[0].unreadable + batches[1].unreadable == {"age": 2, "income": 2}
        assert batches[0].unseen + batches[1].unseen == {"city": 2}
        with pytest.raises(UserError, match="no column 'weight'"):
            features(source, [*encoder, encoder[0] | {"name": "weight"}])
    assert features(new[:0], encoder).shape == (0, len(feature_names(encoder)))


@pytest.mark.parametrize("place", [0, 2, 4])
def test_a_file_without_a_header_may_lack_the_label(tmp_path, place):
    frame, path, reading = people(60), tmp_path / "rows", Reading(place + 1, header=False)
    frame.insert(place, "bought", frame.pop("bought"))
    frame.to_csv(path, index=False, header=False)
    _, encoder, X = fitted(path, reading)
    for new in (frame, frame.drop(columns="bought")):
        new.to_csv(path, index=False, header=False)
        for source in (path, pd.read_csv(path, header=None)):
            np.testing.assert_array_equal(features(source, encoder, reading), X)
    frame.iloc[:, :3].to_csv(path, index=False, header=False)
    with pytest.raises(UserError, match="has 3 columns"):
        features(path, encoder, reading)


def test_new_labelled_rows_are_read_as_the_training_rows_were():
    frame = awkward(2)
    table, encoder, X = fitted(frame)
    # On their own, the first ten dates do not show which part is the day.
    new = frame[:10].assign(bought=["Unknown", None, "NA", *(frame["bought"][3:10] == "Yes")])
    got = read_labelled(new, READING, encoder, table.labels.rule, [table.column("day").rule()])
    np.testing.assert_array_equal(got.X, X[3:10])
    np.testing.assert_array_equal(got.codes, table.labels.codes[3:10])
    np.testing.assert_array_equal(got.columns["day"].values, table.column("day").values[3:10])
    assert list(got.left_out_rows.values()) == [1, 2]
    with pytest.raises(UserError, match="'maybe' in 10 rows"):
        read_labelled(new.assign(bought="maybe"), READING, encoder, table.labels.rule)


def test_a_new_value_joins_the_rest():
    reading = Reading("city", "Lyon")
    table, encoder, _ = fitted(people(60), reading)
    new = people(4).assign(city=["Oslo", "lyon", "unknown", "Köln"])
    assert read_labelled(new, reading, encoder, table.labels.rule).codes.tolist() == [0, 1, 0]
