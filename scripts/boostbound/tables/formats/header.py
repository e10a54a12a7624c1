"""Finds the header among the first rows of a text file or a sheet."""

from collections.abc import Sequence
from itertools import zip_longest

from boostbound.errors import UserError, option
from boostbound.tables.formats.sheet import Header, Request, Rows
from boostbound.tables.names import folded, listed
from boostbound.tables.spelling import NO_VALUE, canonical, read_number

_SAMPLE = 30  # columns that are enough to tell a row of names from a row of values


def find_header(rows: Rows, request: Request) -> Header | None:
    """The first row with the most wanted names. A mostly empty row is a title and is skipped."""
    sought, filled = set(map(folded, request.wanted)), list(map(_count_filled, rows))
    best, fewest = None, max(max(filled, default=0) / 2, 2 if request.needs_label else 1)

    def found(names: list[str]) -> int:
        return len(sought.intersection(map(folded, names)))

    for number, row in enumerate(rows):
        if filled[number] < fewest:
            continue
        header = Header(row, number + 1, found(row))
        if names := _with_second_row(row, rows[number + 1 :]):
            gain = found(names) - header.found
            if gain > 0 or (gain == 0 and request.needs_label):
                header = Header(names, number + 2, found(names))
            elif request.needs_label:  # a row to predict is never skipped as a possible header
                header = header._replace(end=number + 2)
        if header.found > (best.found if best else 0):
            best = header
        if header.found == len(sought):
            break
    return best


def _count_filled(row: list[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_number(cell: str) -> bool:
    return read_number(canonical(cell)) is not None


def _column(rows: Rows, place: int) -> list[str]:
    return [canonical(row[place]) for row in rows if place < len(row) and row[place].strip()]


def _names_above_numbers(row: list[str], below: Rows) -> bool:
    """Whether the row has no number, and a word above a column of numbers."""
    if any(map(_is_number, row[:_SAMPLE])):
        return False
    for place, cell in enumerate(row[:_SAMPLE]):
        if canonical(cell) not in NO_VALUE:
            column = _column(below[:10], place)
            if sum(map(_is_number, column)) > len(column) / 2:
                return True
    return False


def _with_second_row(first: list[str], below: Rows) -> list[str] | None:
    """The names, if the header goes on in a row of units, or in names under a row of headings."""
    if not below or not _names_above_numbers(below[0], below[1:]):
        return None
    words = enumerate(map(canonical, below[0][:_SAMPLE]))
    if any(word in _column(below[1:], place) for place, word in words if word not in NO_VALUE):
        return None  # a word that recurs in its column is a value
    pairs = list(zip_longest(first, below[0], fillvalue=""))
    headings = [upper.strip() for upper, lower in pairs if lower.strip()]
    if "" in headings or len(set(headings)) < len(headings):  # a heading spans several columns
        return [lower.strip() or upper for upper, lower in pairs]
    return first


def no_header(rows: Rows, width: int) -> Header:
    """Numbers the columns of a table without a header, and skips comments and titles above it."""

    def is_row(row: list[str]) -> bool:
        return len(row) == width or (len(row) > width / 2 and row[0][:1] not in ("#", "%", "|"))

    first = next((number for number, row in enumerate(rows) if is_row(row)), 0)
    return Header([str(place + 1) for place in range(width)], first)


def check_header(header: Header, rows: Rows, request: Request) -> None:
    """Refuses a row of values that was taken for the header, and a header taken for values."""
    if not request.needs_label:
        return
    below, label = rows[header.end :], request.reading.label
    if not request.reading.header:
        place = int(label) - 1 if label in header.names else 0
        is_class = set(_column(below[:1], place)) & set(_column(below[1:], place))
        if below and not is_class and _names_above_numbers(below[0], below[1:]):
            remedy = f"Leave out {option('header', False)} to use them."
            raise UserError(f"{request.title} starts with a row of names. {remedy}")
        return
    names = [canonical(name) for name in header.names]
    numbered = [[str(first + place) for place in range(len(names))] for first in (0, 1)]
    if names in numbered or canonical(label) not in names:
        return
    others = [row for row in below if list(map(canonical, row[:2])) != names[:2]]
    # A class may have the name of its column, so one name that recurs below is not enough.
    sample = enumerate(names[:_SAMPLE])
    recurring = {name for place, name in sample if name in _column(others, place)}
    numbers = [name for name in names if _is_number(name)]
    whole = [int(number) for number in numbers if number.isdecimal()]
    if len(whole) == len(numbers) > 2 and whole == list(range(whole[0], whole[0] + len(whole))):
        numbers = []  # years, or columns that are numbered
    label_recurs = canonical(label) in _column(others, names.index(canonical(label)))
    full_row_above = any(len(row) == len(names) and all(row) for row in rows[: header.end - 1])
    like_values = full_row_above or any("." in number for number in numbers)
    if (label_recurs and (numbers or len(recurring) > 2)) or (_is_number(label) and like_values):
        raise missing_header(request.title, [label], rows)


def missing_header(title: str, wanted: Sequence[str], rows: Rows) -> UserError:
    fullest = max(rows, key=_count_filled, default=[])
    if len(fullest) < 2 and len(wanted) == 1:
        return UserError(f"{title} is no table with the column {wanted[0]!r} and another one.")
    return UserError(
        f"{title} has no column {listed(list(wanted))}. Its first full row is {listed(fullest)}. "
        f"If it has no header, use {option('header', False)} to call its columns 1, 2 and so on."
    )
