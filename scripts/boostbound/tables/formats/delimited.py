"""Reads text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from boostbound.errors import UserError
from boostbound.tables.cells import Raw
from boostbound.tables.formats.header import check_header, find_header, missing_header, no_header
from boostbound.tables.formats.sheet import CHUNK_CELLS, HEADER_WITHIN, Header, Request, Rows, Sheet
from boostbound.tables.limits import LIMITS, check_line, check_size

_SEPARATORS = "\t;|, "  # in a tie the first wins, so those that are rare within a cell lead
_BLOCK_CHARACTERS = 10_000_000


def lines_of(text: IO[str], title: str) -> Iterator[str]:
    longest = LIMITS["bytes in a line"]
    while line := text.readline(longest + 1):
        if len(line) > longest:
            check_line(len(line), title)
        yield line.removeprefix("\ufeff")  # joined files have a byte order mark in the middle too


def head_of(lines: Iterator[str]) -> list[str]:
    """The lines in which the header is sought: 12, and more while they are short enough."""
    head = _take(lines, 12, _BLOCK_CHARACTERS)
    return head + _take(lines, HEADER_WITHIN - len(head), _BLOCK_CHARACTERS // 40)


def _take(lines: Iterator[str], count: int, characters: int) -> list[str]:
    taken = []
    for line in islice(lines, count):
        taken.append(line)
        if (characters := characters - len(line)) < 0:
            break
    return taken


def read_delimited(head: list[str], rest: Iterator[str], request: Request) -> Sheet:
    parsed = {separator: _head_rows(head, separator) for separator in _SEPARATORS}
    separator, header = _layout(parsed, request)
    rows, names = parsed[separator], header.names
    check_size(0, len(names), request.title)
    check_header(header, rows, request)
    quoted = head[-1].startswith('"')  # as R quotes its row names
    if (separator in "\t " or quoted) and _has_row_names(rows[header.end :], len(names)):
        names = ["", *names]
    body = _Body(chain(head, rest), separator, len(names), request.title)
    return Sheet(names, body.chunks(header.end), is_text=True, separator=separator)


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _head_rows(head: list[str], separator: str) -> Rows:
    rows: Rows = []
    with suppress(csv.Error):  # the wrong separator, or a fault that the body will report
        rows.extend(row[: LIMITS["columns"] + 1] for row in _reader(head, separator))
    return rows


def _usual_width(rows: Rows) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if any(map(str.strip, row)) or len(row) > 1)
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    return width, widths[width] / max(widths.total(), 1)


def _layout(parsed: dict[str, Rows], request: Request) -> tuple[str, Header]:
    """The separator and the header. Cells hold spaces too, so the space is the last resort."""
    widths = {separator: _usual_width(rows) for separator, rows in parsed.items()}
    regular = [each for each, (width, share) in widths.items() if width > 1 and share >= 0.5]
    regular = [each for each in regular if each != " "] or regular
    likeliest = max(regular, key=lambda each: round(widths[each][1], 1), default=",")
    width, width_by_spaces = widths[likeliest][0], widths[" "][0]
    check_size(0, width, request.title)
    if not request.reading.header:
        if not width:
            raise UserError(f"{request.title} has no rows.")
        return likeliest, no_header(parsed[likeliest], width)
    found = [(each, header) for each in ",;\t|" if (header := find_header(parsed[each], request))]
    if found:
        return max(found, key=lambda pair: (pair[1].found, len(pair[1].names)))
    header = find_header(parsed[" "], request) if width_by_spaces > 1 else None
    if header and abs(len(header.names) - width_by_spaces) <= 1:
        # If that line is a row of a table with another separator, a word in a cell has matched.
        line = parsed[likeliest][header.end - 1 : header.end]
        if likeliest == " " or header.end == 1 or list(map(len, line)) != [width]:
            return " ", header
    raise missing_header(request.title, request.wanted, parsed[likeliest])


def _has_row_names(rows: Rows, named: int) -> bool:
    """R writes row names as a first column, for which the header has no cell."""
    rows = [row for row in rows if row]
    wider = all(len(row) == named + 1 for row in rows) and any(row[-1] for row in rows)
    return wider and len({row[0] for row in rows}) == len(rows)


class _Body:
    """The rows below the header, each with one cell for each name."""

    def __init__(self, lines: Iterator[str], separator: str, width: int, title: str) -> None:
        self._source, self._separator, self._width, self._title = lines, separator, width, title
        self._lines: list[str] = []  # the lines of the row that is being read
        self._passed = 0  # the number of lines above that row

    def chunks(self, start: int) -> Iterator[list[Raw]]:
        above = _reader(self._source, self._separator)
        list(islice(above, start))  # skips the header and whatever is above it
        self._passed, most = above.line_num, max(CHUNK_CELLS // self._width, 200)
        block = _take(self._source, most, _BLOCK_CHARACTERS)
        while True:
            yield self._at_once(block) or self._row_by_row(block)
            if not (block := _take(self._source, most, _BLOCK_CHARACTERS)):
                return

    def _at_once(self, block: list[str]) -> list[Raw] | None:
        """Arrow is several times quicker, but only for full rows without quote marks."""
        text, names = "".join(block).encode(), list(map(str, range(self._width)))
        if self._separator == " " or b'"' in text:
            return None
        read = ReadOptions(use_threads=False, block_size=len(text) + 1, column_names=names)
        parse = ParseOptions(delimiter=self._separator)
        convert = ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()))
        try:
            table = read_csv(pa.BufferReader(text), read, parse, convert)
        except pa.ArrowInvalid:
            return None
        self._passed += len(block)
        return [column.combine_chunks() for column in table.columns]

    def _row_by_row(self, block: list[str]) -> list[Raw]:
        cells = pa.array(list(chain.from_iterable(self._rows(block))), pa.large_string())
        count, width = len(cells) // self._width, self._width
        by_column = cells.take(np.arange(len(cells)).reshape(count, width).T.ravel())
        return [by_column.slice(place * count, count) for place in range(width)]

    def _noted(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self._lines.append(line)
            yield line

    def _rows(self, block: list[str]) -> Iterator[list[str]]:
        """The rows that start in this block. A quoted cell may carry the last one beyond it."""
        lines, end = self._lines, self._passed + len(block)
        try:
            for row in _reader(self._noted(chain(block, self._source)), self._separator):
                if len(lines) > 1 and self._swallows_rows(row):
                    raise self._stray_quote()
                if len(row) == self._width:
                    yield row
                elif lines[0].strip():
                    yield self._fitted(row)
                self._passed += len(lines)
                lines.clear()
                if self._passed >= end:
                    return
        except csv.Error:
            if len(lines) > 1:
                raise self._stray_quote() from None
            limit = csv.field_size_limit()
            raise self._fault(f"has a cell of over {limit:,} characters. Shorten it.") from None

    def _fault(self, what: str) -> UserError:
        line = self._lines[0].strip()[:60]
        return UserError(f"{self._title}: line {self._passed + 1} ({line!r}) {what}")

    def _stray_quote(self) -> UserError:
        return self._fault(
            'has a quote mark (") that would swallow the cells after it. Remove it, or write it '
            'twice within a quoted cell, as in "12"" pipe".'
        )

    def _swallows_rows(self, row: list[str]) -> bool:
        """Tells a stray quote mark from a quoted cell with line breaks."""
        separator, per_row = self._separator, self._width - 1
        lines = [re.sub(r'" +', '"', line) for line in self._lines if line.strip()]
        try:
            list(_reader(lines, separator, strict=True))
        except csv.Error:
            return True
        if separator == " " or len(row) != self._width:
            return True
        counts = np.array([line.count(separator) for line in lines])
        inside = "".join(cell for cell in row if "\n" in cell)
        # Swallowed rows bring a row's worth of separators for each line break.
        quoted = inside.count(separator)
        all_rows = (counts >= per_row).all() and quoted == (len(lines) - 1) * per_row > 0
        mostly_rows = per_row > 2 and len(lines) > 2 and np.mean(counts == per_row) > 0.6
        # Prose has a space after its commas. Rows have none, or one after all of them.
        spaced = [line.count(f"{separator} ") for line in self._lines if line.strip()]
        prose = 2 * inside.count(f"{separator} ") >= quoted and (counts != spaced).any()
        return bool((all_rows or mostly_rows) and not prose)

    def _fitted(self, row: list[str]) -> list[str]:
        width, separator = self._width, self._separator
        if separator == " " and 1 < len(row) < width:
            # Two spaces in a row may enclose a blank. Otherwise nothing says which cell is missing.
            row = next(csv.reader([self._lines[0].rstrip("\n")], delimiter=" "))
            if len(row) != width:
                raise self._fault(f"has fewer than {width} cells. Write NA for a missing one.")
        if len(row) < width and self._lines[0].count(separator) == width - 1:
            raise self._stray_quote()  # the line is full, so two quote marks have merged cells
        if any(cell.strip() for cell in row[width:]):
            raise self._fault(
                f"has more cells than the {width} columns of the table. Quote cells that contain "
                f"{separator!r}, or name every column."
            )
        return row[:width] + [""] * (width - len(row))
