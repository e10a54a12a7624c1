"""Reads the cells of an xlsx workbook. Only cells with a value cost time or memory."""

import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import openpyxl
import pandas as pd
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from boostbound.errors import UserError, option
from boostbound.tables.formats.header import check_header, find_header, missing_header, no_header
from boostbound.tables.formats.sheet import HEADER_WITHIN, Header, Request, Rows, Sheet
from boostbound.tables.limits import LIMITS, check_bytes, check_limit, check_size
from boostbound.tables.names import completed, folded
from boostbound.tables.spelling import UNSAVED_FORMULA, spelled

Row = dict[int, Any]  # the cells that have a value, by column number from 1


class _Parser(WorkSheetParser):
    """Replaces openpyxl's public readers, which fill every gap and hide unsaved formulas."""

    def __init__(self, book: Any, sheet: Any) -> None:
        super().__init__(
            sheet._get_source(),
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        self.formulas: list[tuple[int, int]] = []

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            if cell["value"] is None and element.get("t") != "str":
                cell["value"] = UNSAVED_FORMULA
            if cell["value"] is not None:
                self.formulas.append((cell["row"], cell["column"]))
        return cell

    def rows(self) -> Iterator[tuple[int, Row]]:
        for number, cells in self.parse():
            filled = (cell for cell in cells if cell["value"] not in (None, ""))
            if row := {cell["column"]: cell["value"] for cell in filled}:
                yield number, row


def read_workbook(stream: IO[bytes], request: Request) -> Sheet:
    try:
        _check_archive(stream, request.title)
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns of the styles that it skips
            book = openpyxl.load_workbook(stream, read_only=True, keep_links=False)
            rows = _all_rows(_Parser(book, _chosen_sheet(book, request)), request.title)
    except UserError:
        raise
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, ParseError) as error:
        raise UserError(
            f"{request.title} is damaged, has a password, or is no xlsx workbook ({error}). Save "
            "it again as xlsx or CSV."
        ) from None

    top = _top_as_text(rows.items())
    header = _header(top, request)
    if header is None:
        raise missing_header(request.title, request.wanted, top)
    check_header(header, top, request)
    numbers = list(rows)[header.end :]
    if numbers and not request.whole:  # a blank row keeps its place among predictions
        numbers = list(range(numbers[0], numbers[-1] + 1))
    body = [rows.get(number, {}) for number in numbers]
    used = {place + 1 for place, name in enumerate(header.names) if name}.union(*body)
    names = completed(header.names + [""] * (max(used) - len(header.names)))
    columns = [pd.Series([row.get(place) for row in body], dtype=object) for place in sorted(used)]
    return Sheet([names[place - 1] for place in sorted(used)], [columns])


def _check_archive(stream: IO[bytes], title: str) -> None:
    with zipfile.ZipFile(stream) as archive:
        check_bytes(sum(entry.file_size for entry in archive.infolist()), title)
        parts = [name for name in ("_rels/.rels", "xl/workbook.xml") if name in archive.namelist()]
        if any(b"purl.oclc.org/ooxml" in archive.open(name).read(10_000) for name in parts):
            raise UserError(
                f"{title} is saved as Strict Open XML (OOXML). Save it as an ordinary Excel "
                "workbook, or as CSV."
            )


def _top_as_text(numbered: Iterable[tuple[int, Row]]) -> Rows:
    rows = (row for _, row in islice(numbered, HEADER_WITHIN))
    return [[spelled(row.get(place, "")) for place in range(1, max(row) + 1)] for row in rows]


def _header(top: Rows, request: Request) -> Header | None:
    if request.reading.header:
        return find_header(top, request)
    width = max(map(len, top), default=0)
    return no_header(top, width) if width else None


def _chosen_sheet(book: Any, request: Request) -> Any:
    sheets, wanted = book.worksheets, request.reading.sheet
    if wanted:
        sheets = [sheet for sheet in sheets if folded(sheet.title) == folded(wanted)]
        if not sheets:
            fault = f"{request.title} has no sheet {wanted!r}, which {option('sheet')} names"
            raise UserError(f"{fault}. It has only the sheets {book.sheetnames}.")
    if len(sheets) == 1:
        return sheets[0]
    tops = {sheet.title: _top_as_text(_Parser(book, sheet).rows()) for sheet in sheets}
    found = {name: each.found for name, top in tops.items() if (each := _header(top, request))}
    best = [name for name in found if found[name] == max(found.values())]
    if not best:
        rows = [row for top in tops.values() for row in top]
        raise missing_header(request.title, request.wanted, rows)
    if len(best) > 1:
        remedy = f"Use {option('sheet')} to pick one."
        raise UserError(f"{request.title} has such a table on the sheets {best}. {remedy}")
    return book[best[0]]


def _all_rows(parser: _Parser, title: str) -> dict[int, Row]:
    rows, width = {}, 0
    for number, row in parser.rows():
        rows[number], width = row, max(width, *row)
        if width > LIMITS["columns"]:
            cell = f"{get_column_letter(width)}{number}"
            check_limit(width, "columns", title, f"It reaches to the cell {cell}; clear that.")
        check_size(number, width, title)
    # Some programs that cannot calculate save a 0 for every formula.
    if len(parser.formulas) > 10 and all(rows[row][place] == 0 for row, place in parser.formulas):
        for number, place in parser.formulas:
            rows[number][place] = UNSAVED_FORMULA
    # A cell that is merged over several rows holds for each of them.
    numbers = sorted(rows)
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        if (value := rows.get(merged.min_row, {}).get(merged.min_col)) is not None:
            first, last = (bisect_right(numbers, end) for end in (merged.min_row, merged.max_row))
            for number in numbers[first:last]:
                rows[number][merged.min_col] = value
    return rows
