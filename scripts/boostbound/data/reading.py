"""Reads a file's cells as text, from its header row on. `columns` decides what they mean."""

import csv
import io
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from boostbound.data.limits import check_size
from boostbound.data.source import open_table
from boostbound.errors import UserError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 100  # rows
_CHUNK_CELLS = 2_000_000


class Cells(NamedTuple):
    table: pd.DataFrame  # stripped text, with "" for an empty cell
    separator: str | None


def folded(text: str) -> str:
    """The form in which names are compared."""
    return " ".join(text.split()).casefold()


def find_column(wanted: str, names: Iterable[str], setting: str) -> str:
    names = list(names)
    matches = [name for name in names if name == wanted]
    matches = matches or [name for name in names if folded(name) == folded(wanted)]
    if not matches:
        raise UserError(f"{setting}: there is no column {wanted!r}. {_listed(names)}")
    if len(matches) > 1:
        raise UserError(f"{setting}: {len(matches)} columns are called {wanted!r}; rename one.")
    return matches[0]


def _listed(names: list[str]) -> str:
    more = ", ..." if len(names) > 40 else "."
    return f"The columns are {', '.join(repr(name[:40]) for name in names[:40])}{more}"


def read_cells(path: Path | None, options: Mapping[str, Any]) -> Cells:
    """`path` is None for a bundled table."""
    separator = None
    if path is None:
        header, body = _breast_cancer()
    else:
        with open_table(path) as (stream, suffix):
            if suffix in (".parquet", ".pq"):
                header, body = _parquet(stream, path)
            elif suffix in (".xlsx", ".xlsm"):
                header, body = _workbook(stream, path, options)
            elif suffix in (".xls", ".ods", ".numbers", ".json"):
                raise UserError(f"{path} is not CSV, TSV, Parquet or xlsx; save it as one of them.")
            else:
                header, body, separator = _delimited(stream, path, options)
    return Cells(_tidy(header, body, options["label"]), separator)


def as_text(column: pd.Series) -> pd.Series:
    return column.astype("str").fillna("").str.strip()


def _tidy(header: list[str], body: pd.DataFrame, label: str) -> pd.DataFrame:
    header = [name.strip() for name in header] + [""] * (body.shape[1] - len(header))
    columns = [as_text(body.iloc[:, place]) for place in range(body.shape[1])]
    label_place = header.index(find_column(label, header, "label"))
    filled = pd.Series(False, index=body.index)
    repeats_header = columns[label_place] == header[label_place]  # as where files were joined
    table: dict[str, pd.Series] = {}
    for place, (name, column) in enumerate(zip(header, columns, strict=True)):
        used = column != ""
        if name or used.any():
            filled |= used
            repeats_header &= column == name
            name = name or f"Unnamed: {place}"
            table[name if name not in table else f"{name} (column {place + 1})"] = column
    return pd.DataFrame(table)[filled & ~repeats_header].reset_index(drop=True)


def _header_row(rows: list[list[str]], label: str) -> int | None:
    """The first row that names the label and is as full as a header, which a title is not."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    for number, row in enumerate(rows):
        if filled[number] >= max(2, max(filled) / 2) and folded(label) in map(folded, row):
            return number
    return None


def _no_header(path: Path, label: str, rows: list[list[str]]) -> UserError:
    fullest = max(rows, key=lambda row: sum(map(bool, row)), default=[])
    if len(fullest) < 2:
        return UserError(f"{path} is no table with a label column and at least one other.")
    return UserError(f"label: {path} has no column {label!r}. {_listed(fullest)}")


def _delimited(
    stream: IO[bytes], path: Path, options: Mapping[str, Any]
) -> tuple[list[str], pd.DataFrame, str]:
    encoding, label = options["encoding"], options["label"]
    try:
        text = io.TextIOWrapper(stream, encoding)
        lines = list(islice(_without_mark(text), _HEADER_WITHIN))
        if any("\0" in line for line in lines):
            raise UserError(
                f"{path} holds NUL characters. If it is UTF-16 text, say so with --encoding utf-16."
            )
        readings = {mark: list(_csv_rows(lines, mark)) for mark in _SEPARATORS}
        headers = {
            mark: (number, rows[number])
            for mark, rows in readings.items()
            if (number := _header_row(rows, label)) is not None
        }
        if not headers:
            raise _no_header(path, label, [row for rows in readings.values() for row in rows])
        separator = max(headers, key=lambda mark: len(headers[mark][1]))
        number, header = headers[separator]
        width = max(len(row) for row in readings[separator][number:])

        text.seek(0)
        line_count = 0
        while part := text.read(2**22):
            line_count += part.count("\n")
            check_size(line_count - number - 1, width, str(path))
        text.seek(0)
        list(islice(_csv_rows(_without_mark(text), separator), number + 1))
        chunks = pd.read_csv(
            text,
            sep=separator,
            names=range(width),
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
            chunksize=_CHUNK_CELLS // width,
        )
        body = pd.concat(chunks, ignore_index=True)
        _check_no_spill(path, body, len(header), separator)
        return header, body, separator
    except UnicodeError:
        raise UserError(
            f"{path} is not {encoding} text. Name its encoding with --encoding (the setting "
            "encoding), such as cp1252 or utf-16."
        ) from None
    except LookupError:
        raise UserError(f"--encoding: there is no encoding called {encoding!r}.") from None
    except (csv.Error, pd.errors.ParserError) as error:
        raise UserError(f"{path} is not a regular table below its header: {error}") from None


def _without_mark(lines: Iterable[str]) -> Iterable[str]:
    return (line.removeprefix("\ufeff") for line in lines)


def _csv_rows(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _check_no_spill(path: Path, body: pd.DataFrame, named: int, separator: str) -> None:
    """A cell beyond the header means that the columns have shifted, so their names are wrong."""
    for place in range(named, body.shape[1]):
        for row in body[as_text(body[place]) != ""].head(1).to_numpy():
            raise UserError(
                f"{path} has {named} names in its header but more cells in the row "
                f"{separator.join(row)[:60]!r}. Quote cells that contain {separator!r}, or name "
                "every column."
            )


def _parquet(stream: IO[bytes], path: Path) -> tuple[list[str], pd.DataFrame]:
    try:
        file = pq.ParquetFile(stream)
        check_size(file.metadata.num_rows, file.metadata.num_columns, str(path))
        table = file.read()
        columns = [
            column.to_pandas()
            if pa.types.is_nested(column.type)
            else column.cast(pa.large_string()).to_pandas()
            for column in table.columns
        ]
    except pa.ArrowException as error:
        raise UserError(f"{path} cannot be read as Parquet: {error}") from None
    return table.column_names, pd.DataFrame(dict(enumerate(columns)))


def _workbook(
    stream: IO[bytes], path: Path, options: Mapping[str, Any]
) -> tuple[list[str], pd.DataFrame]:
    book, label = pd.ExcelFile(stream, engine="openpyxl"), options["label"]

    def cells(sheet: str, rows: int | None) -> pd.DataFrame:
        return pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False, nrows=rows)

    sheets = [str(name) for name in book.sheet_names]
    if options["sheet"]:
        sheets = [name for name in sheets if folded(name) == folded(options["sheet"])]
        if not sheets:
            raise UserError(f"--sheet: {path} has only the sheets {book.sheet_names}.")
    tops = {name: cells(name, _HEADER_WITHIN).apply(as_text).to_numpy().tolist() for name in sheets}
    headers = {name: _header_row(rows, label) for name, rows in tops.items()}
    found = {name: number for name, number in headers.items() if number is not None}
    if not found:
        raise _no_header(path, label, [row for rows in tops.values() for row in rows])
    if len(found) > 1:
        raise UserError(f"{path} has {label!r} on the sheets {list(found)}; pick one with --sheet.")
    ((sheet, number),) = found.items()
    return tops[sheet][number], cells(sheet, None).iloc[number + 1 :]


def _breast_cancer() -> tuple[list[str], pd.DataFrame]:
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    table = pd.DataFrame(data.data).assign(label=data.target_names[data.target])
    return [*map(str, data.feature_names), "diagnosis"], table
