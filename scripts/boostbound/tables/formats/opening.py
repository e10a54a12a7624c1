"""Opens a file of any format, or a DataFrame, as named columns of raw cells."""

import io
import os
import re
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from boostbound.errors import UserError, option
from boostbound.tables.cells import Raw, joined
from boostbound.tables.formats.delimited import head_of, lines_of, read_delimited
from boostbound.tables.formats.sheet import CHUNK_CELLS, Request, Sheet
from boostbound.tables.formats.source import PARQUET, STATA, WORKBOOK, count_lines, open_table
from boostbound.tables.limits import check_bytes, check_size
from boostbound.tables.names import completed, find_column
from boostbound.tables.options import Reading, as_name

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_UNSUPPORTED = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".sav", ".feather", ".rds")
_LIBSVM_LINE = re.compile(r"[-+.\deE]+(\s+(qid|\d+):[-+.\w]+)*\s*(#.*)?")
_ARFF_DATE = re.compile(r"""(?i)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""")


def title_of(source: Source) -> str:
    return "The table" if isinstance(source, pd.DataFrame) else os.fspath(source)


@contextmanager
def open_sheet(
    source: Source, reading: Reading, wanted: Sequence[str], whole: bool
) -> Iterator[Sheet]:
    """Opens a source to be read in chunks. `Request` explains the other arguments."""
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise UserError(f"A table is a DataFrame or a file's path, not a {type(source).__name__}.")
    request = Request(title_of(source), reading, wanted, whole)
    if isinstance(source, pd.DataFrame):
        yield _named(_frame(source, request), request)
        return
    lines = count_lines(Path(source)) if whole else 0
    with open_table(Path(source)) as (stream, suffix):
        try:
            sheet = _by_format(stream, suffix, request)
            if sheet.separator:
                check_size(lines - 1, len(sheet.names), request.title)
            yield _named(sheet, request)
        except UnicodeError:
            raise UserError(
                f"{source} is not {reading.encoding} text. Use {option('encoding')} to name its "
                "encoding, such as cp1252 or utf-16."
            ) from None


def load_sheet(
    source: Source, reading: Reading, wanted: Sequence[str]
) -> tuple[Sheet, dict[str, Raw]]:
    """All rows at once, by column."""
    with open_sheet(source, reading, wanted, whole=True) as sheet:
        parts = [list(column) for column in zip(*sheet.chunks, strict=True)][::-1]
    # Each column's parts are freed as soon as they are joined.
    return sheet._replace(chunks=()), {name: joined(parts.pop()) for name in sheet.names}


def _named(sheet: Sheet, request: Request) -> Sheet:
    names, label = [name.strip() for name in sheet.names], request.reading.label
    if request.needs_label and label in names:
        find_column(label, names, option("label"))  # refuses a label that two columns share
    # Without a header, columns are numbered from 1, unless the wanted ones are so numbered already.
    numbered = "0" not in names and set(request.wanted) <= set(names) and not sheet.is_sparse
    if not request.reading.header and not numbered:
        names = [str(place + 1) for place in range(len(names))]
    return sheet._replace(names=completed(names))


def _by_format(stream: IO[bytes], suffix: str, request: Request) -> Sheet:
    if suffix in PARQUET:
        return _parquet(stream, request)
    if suffix in STATA:
        return _stata(stream, request)
    if suffix in WORKBOOK:
        from boostbound.tables.formats.workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(stream, request)
    if suffix in _UNSUPPORTED:
        remedy = "That format is not read, so save it as CSV, Parquet or xlsx."
        raise UserError(f"{request.title} is a {suffix} file. {remedy}")
    encoding = request.reading.encoding
    try:
        lines = lines_of(io.TextIOWrapper(stream, encoding), request.title)
    except LookupError:
        raise UserError(f"The name {encoding!r} in {option('encoding')} is no encoding.") from None
    head = head_of(lines)
    if any("\0" in line for line in head):
        remedy = f"If it is UTF-16 text, use {option('encoding', 'utf-16')} to read it."
        raise UserError(f"{request.title} holds NUL characters. {remedy}")
    content = [line for line in map(str.strip, head) if line and not line.startswith(("#", "%"))]
    if suffix == ".arff" or (content and content[0].lower().startswith("@relation")):
        return _arff(chain(head, lines), request)
    sparse = any(":" in line for line in content) and all(map(_LIBSVM_LINE.fullmatch, content))
    if sparse or suffix == ".libsvm":
        return _libsvm(chain(head, lines), request)
    return read_delimited(head, lines, request)


@contextmanager
def _parsed_as(form: str, title: str, *errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except (UserError, UnicodeError):
        raise
    except errors as error:
        raise UserError(f"{title} cannot be read as {form}: {error}") from None


def _frame(frame: pd.DataFrame, request: Request) -> Sheet:
    # An index with a name, such as patient_id, is a column like any other.
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    columns = list(frame.items())
    columns += [(name, frame.index.get_level_values(name).to_series()) for name in levels]
    if request.whole:
        check_size(len(frame), len(columns), request.title)
    return Sheet([as_name(name) for name, _ in columns], [[column for _, column in columns]])


def _parquet(stream: IO[bytes], request: Request) -> Sheet:
    import pyarrow.parquet as pq

    with _parsed_as("Parquet", request.title, pa.ArrowException, OSError):
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**16)
    names, facts = file.schema_arrow.names, file.metadata
    check_size(facts.num_rows if request.whole else 0, len(names), request.title)
    if request.whole:
        parts = map(facts.row_group, range(facts.num_row_groups))
        check_bytes(sum(part.total_byte_size for part in parts), request.title)

    def chunks() -> Iterator[list[Raw]]:
        with _parsed_as("Parquet", request.title, pa.ArrowException, OSError):
            at_once = request.whole or not facts.num_rows
            rows = max(CHUNK_CELLS // max(len(names), 1), 200)
            for batch in [file.read()] if at_once else file.iter_batches(rows):
                yield [_from_arrow(column) for column in batch.columns]

    return Sheet(names, chunks())


def _from_arrow(column: Any) -> pd.Series:
    """Whole numbers with a null among them keep Arrow's type, as NumPy would make them floats."""
    whole = pa.types.is_integer(column.type) and column.null_count
    return column.to_pandas(types_mapper=pd.ArrowDtype if whole else None)


def _stata(stream: IO[bytes], request: Request) -> Sheet:
    errors = ValueError, LookupError, struct.error
    with _parsed_as("Stata", request.title, *errors), warnings.catch_warnings(action="ignore"):
        return _frame(pd.read_stata(stream), request)


def _arff(lines: Iterator[str], request: Request) -> Sheet:
    # SciPy's reader knows neither strings nor sparse rows. This one lacks only dates, read as text.
    from sklearn.externals import _arff

    with _parsed_as("ARFF", request.title, _arff.ArffException, ValueError, LookupError):
        declared = (_ARFF_DATE.sub(r"\1string", line).replace("\t", " ") for line in lines)
        content = _arff.load(declared, return_type=_arff.DENSE_GEN)
        names, rows = [name for name, _ in content["attributes"]], []
        check_size(0, len(names), request.title)
        for row in content["data"]:
            rows.append(row)
            check_size(len(rows), len(names), request.title)
    return _frame(pd.DataFrame(rows, columns=names), request)._replace(is_text=True)


def _libsvm(lines: Iterator[str], request: Request) -> Sheet:
    from sklearn.datasets import load_svmlight_file

    with _parsed_as("LIBSVM", request.title, ValueError, OverflowError):
        X, y = load_svmlight_file(io.BytesIO("".join(lines).encode()), zero_based=True)
    first = 0 if (X.indices == 0).any() else 1  # files number their features from 0 or from 1
    check_size(len(y) if request.whole else 0, X.shape[1] - first + 1, request.title)
    names = ["label", *map(str, range(first, X.shape[1]))]
    step = max(len(y) if request.whole else CHUNK_CELLS // len(names), 1)

    def chunks() -> Iterator[list[Raw]]:
        for start in range(0, max(len(y), 1), step):
            dense = X[start : start + step, first:].T.toarray(order="C")
            yield [pd.Series(column, copy=False) for column in (y[start : start + step], *dense)]

    return Sheet(names, chunks(), is_text=True, is_sparse=True)


def zeros(rows: int) -> Raw:
    """A column that a sparse file does not mention."""
    return pd.Series(np.zeros(rows))


def breast_cancer() -> pd.DataFrame:
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer(as_frame=True)
    return data.data.assign(diagnosis=data.target_names[data.target])
