"""Reads new rows for a fitted model. Each row's features depend on that row alone."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boostbound.errors import UserError
from boostbound.tables.cases import read_cases
from boostbound.tables.cells import Cells, Raw, as_series, cut
from boostbound.tables.columns import NUMBER, Column, read_like
from boostbound.tables.encoding import Encoder, category_places, encode, feature_names
from boostbound.tables.formats.opening import Source, open_sheet, title_of, zeros
from boostbound.tables.formats.sheet import Sheet
from boostbound.tables.labels import match_labels
from boostbound.tables.names import Names, listed
from boostbound.tables.options import Reading
from boostbound.tables.quantities import LARGEST

_BATCH_CELLS = 4_000_000  # the most cells of a batch's encoded matrix


class Batch(NamedTuple):
    X: NDArray[np.float64]
    values: list[Any]  # the encoder's columns, before they were encoded
    kept: pd.DataFrame  # raw cells, under the names that were asked for
    unreadable: Counter[str]  # for each column, how many cells were taken as blank
    unseen: Counter[str]  # for each column, how many cells have a category that training lacked


class Labelled(NamedTuple):
    """The new rows that have one of the model's classes."""

    X: NDArray[np.float64]
    values: list[Any]
    codes: NDArray[np.int16]
    columns: dict[str, Column]  # the model's columns, and any of `more_columns` that are present
    left_out_rows: dict[str, int]
    unreadable: Counter[str]
    unseen: Counter[str]


def read_rows(
    source: Source, reading: Reading, encoder: Encoder, keep: Sequence[str] = ()
) -> Iterator[Batch]:
    """Yields every row of the source, in at least one batch. No label is needed."""
    wanted, title = [entry["name"] for entry in encoder], title_of(source)
    step = max(_BATCH_CELLS // max(len(feature_names(encoder)), 1), 1)
    with open_sheet(source, reading, wanted, whole=False) as sheet:
        names = Names(_names(sheet, reading, encoder, title))
        _check_present(wanted, names, sheet, title)
        found = {name: names.find(name, "the model") for name in (*wanted, *keep) if name in names}
        kept = [name for name in keep if name in found]
        fewest_rows = 1  # so that a source without rows still gives one batch
        for chunk in sheet.chunks:
            by_name, rows = dict(zip(names.all, chunk, strict=True)), len(chunk[0])
            whole = {name: zeros(rows) for name in wanted if name not in found}
            whole |= {name: by_name[spelling] for name, spelling in found.items()}
            for start in range(0, max(rows, fewest_rows), step):
                part = slice(start, start + step)
                raw = {name: cut(whole[name], part) for name in whole} if rows > step else whole
                yield _batch(raw, reading, encoder, kept)
            fewest_rows = 0


def read_labelled(
    source: Source,
    reading: Reading,
    encoder: Encoder,
    label_rule: Mapping[str, Any],
    more_columns: Sequence[Mapping[str, Any]] = (),
) -> Labelled:
    """`label_rule` is the model's `Labels.rule`, and `more_columns` has a `Column.rule` each.

    The source is loaded whole. Rows are left out as they are in training.
    """
    wanted, title = [entry["name"] for entry in encoder], title_of(source)
    cases = read_cases(source, reading, [reading.label, *wanted])
    if _names(cases.sheet, reading, encoder, title) != cases.sheet.names:
        raise UserError(f"{title} lacks a column. Without a header it needs all, the label too.")
    codes, left_out = match_labels(cases.label, label_rule)
    rows = np.flatnonzero(codes >= 0)
    table = {cells.name: cells.take(rows) for cells in cases.columns}
    names = Names(table)
    _check_present(wanted, names, cases.sheet, title)

    def cells_of(name: str) -> Cells:
        if name in names:
            return table[names.find(name, "the model")]
        return Cells(name, zeros(len(rows)))

    tally = _Tally(reading)
    present = [rule for rule in more_columns if rule["name"] in names]
    columns = {each["name"]: read_like(cells_of(each["name"]), each) for each in present}
    used = [tally.read(cells_of(entry["name"]), entry) for entry in encoder]
    values = [column.values for column in used]
    columns = {column.name: column for column in used} | columns
    X, left_out = encode(encoder, values), cases.left_out | left_out
    return Labelled(X, values, codes[rows], columns, left_out, tally.unreadable, tally.unseen)


def _names(sheet: Sheet, reading: Reading, encoder: Encoder, title: str) -> list[str]:
    """The columns' names. Without a header, only their count tells if the label is among them."""
    width, count = encoder[0].get("columns_in_file"), len(sheet.names)
    numbered = [str(place + 1) for place in range(count)]
    if reading.header or not width or sheet.is_sparse or sheet.names != numbered or count == width:
        return sheet.names
    if count != width - 1:
        raise UserError(
            f"{title} has {count} columns. Without a header it needs {width} like the model's "
            f"table, or {width - 1} without the label."
        )
    return [name for name in (*numbered, str(width)) if name != reading.label][:count]


def _check_present(wanted: list[str], names: Names, sheet: Sheet, title: str) -> None:
    missing = [name for name in wanted if name not in names]
    if missing and not (sheet.is_sparse and all(map(str.isdigit, missing))):
        raise UserError(
            f"{title} has no column {listed(missing)}, which the model needs. Its columns are "
            f"{listed(names.all)}."
        )


class _Tally:
    """Reads the model's columns, and counts the cells that it can make nothing of."""

    def __init__(self, reading: Reading) -> None:
        self._decimal = {"decimal": reading.decimal} if reading.decimal else {}
        self.unreadable, self.unseen = Counter[str](), Counter[str]()

    def read(self, cells: Cells, entry: Mapping[str, Any]) -> Column:
        column = read_like(cells, {**entry, **self._decimal})
        if column.kind == NUMBER:
            blanks = int(cells.counts[cells.numbers.blank].sum())
            if column.blanks > blanks:
                self.unreadable[column.name] = column.blanks - blanks
        else:
            places = category_places(entry["categories"] + entry.get("others", []), column.values)
            if unseen := int(((places < 0) & (column.values != "")).sum()):
                self.unseen[column.name] = unseen
        return column

    def values(self, raw: Raw, entry: Mapping[str, Any]) -> Any:
        if entry["kind"] == NUMBER and isinstance(raw, pd.Series) and raw.dtype.kind in "iuf":
            numbers = raw.to_numpy(np.float64, na_value=np.nan)
            if not (abs(numbers) > LARGEST).any():  # nothing to read or to count
                return numbers
        return self.read(Cells(entry["name"], raw), entry).values


def _batch(raw: dict[str, Raw], reading: Reading, encoder: Encoder, keep: list[str]) -> Batch:
    tally = _Tally(reading)
    values = [tally.values(raw[entry["name"]], entry) for entry in encoder]
    X = encode(encoder, values)
    kept = {name: as_series(raw[name]).reset_index(drop=True) for name in keep}
    cells = pd.DataFrame(kept, pd.RangeIndex(len(X)))
    return Batch(X, values, cells, tally.unreadable, tally.unseen)
