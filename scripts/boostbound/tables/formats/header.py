"""Finds the header among the first rows of a text file or a sheet."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from boostbound.errors import UserError
from boostbound.tables.names import folded, listed
from boostbound.tables.spelling import NO_VALUE, canonical, read_number

HEADER_WITHIN = 100  # rows
_SAMPLE = 30  # columns that are enough to tell a row of names from a row of values

Rows = list[list[str]]


class Header(NamedTuple):
    names: list[str]
    end: int  # the number of the first row below it
    found: int = 0  # how many of the wanted names it has


def find_header(rows: Rows, wanted: Sequence[str], label: str) -> Header | None:
    """The first row with the most wanted names. It must be as full as a header, unlike a title."""
    sought, filled = set(map(folded, wanted)), [sum(map(_is_filled, row)) for row in rows]
    best, fewest = None, max(max(filled, default=0) / 2, 2 if label in wanted else 1)

    def found(names: list[str]) -> int:
        return len(sought.intersection(map(folded, names)))

    for number, row in enumerate(rows):
        if filled[number] < fewest:
            continue
        header = Header(row, number + 1, found(row))
        if names := _with_second_row(row, rows[number + 1 :]):
            if found(names) > header.found or (found(names) == header.found and label in wanted):
                header = Header(names, number + 2, found(names))
            elif label in wanted:  # Among rows to predict, none is skipped on suspicion.
                header = header._replace(end=number + 2)
        if header.found > (best.found if best else 0):
            best = header
        if header.found == len(sought):
            break
    return best


def _is_filled(cell: str) -> bool:
    return bool(cell.strip())


def _is_number(cell: str) -> bool:
    return read_number(canonical(cell)) is not None


def _column(rows: Rows, place: int) -> list[str]:
    return [canonical(row[place]) for row in rows if place < len(row) and _is_filled(row[place])]


def names_above_numbers(row: list[str], below: Rows) -> bool:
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
    if not below or not names_above_numbers(below[0], below[1:]):
        return None
    words = enumerate(map(canonical, below[0][:_SAMPLE]))
    if any(word in _column(below[1:], place) for place, word in words if word not in NO_VALUE):
        return None
    pairs = list(zip_longest(first, below[0], fillvalue=""))
    headings = [upper.strip() for upper, lower in pairs if _is_filled(lower)]
    if "" in headings or len(set(headings)) < len(headings):
        return [lower.strip() or upper for upper, lower in pairs]
    return first


def usual_width(rows: Rows) -> tuple[int, float]:
    """The commonest number of cells in a row, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if any(map(_is_filled, row)) or len(row) > 1)
    width = max(widths, key=lambda each: (widths[each], each), default=0)
    return width, widths[width] / max(widths.total(), 1)


def no_header(rows: Rows, width: int) -> Header:
    """Comments and titles above the rows are skipped."""

    def is_row(row: list[str]) -> bool:
        return len(row) == width or (len(row) > width / 2 and row[0][:1] not in ("#", "%", "|"))

    first = next((number for number, row in enumerate(rows) if is_row(row)), 0)
    return Header([str(place + 1) for place in range(width)], first)


def check_header(header: Header, rows: Rows, label: str, has_header: bool, title: str) -> None:
    """A row of values may hold the label's name by chance, and a row of names is no row."""
    below = rows[header.end :]
    if not has_header:
        place = int(label) - 1 if label in header.names else 0
        is_class = set(_column(below[:1], place)) & set(_column(below[1:], place))
        if below and not is_class and names_above_numbers(below[0], below[1:]):
            raise UserError(f"{title} starts with a row of names. Leave out --no-header.")
        return
    names = [canonical(name) for name in header.names]
    numbered = [[str(first + place) for place in range(len(names))] for first in (0, 1)]
    if names in numbered or canonical(label) not in names:
        return
    others = [row for row in below if list(map(canonical, row[:2])) != names[:2]]
    # A class may be called as its column is, so one name that recurs below is not enough.
    recurring = {
        name for place, name in enumerate(names[:_SAMPLE]) if name in _column(others, place)
    }
    numbers = [name for name in names if _is_number(name)]
    whole = [int(number) for number in numbers if number.isdecimal()]
    if len(whole) == len(numbers) > 2 and whole == list(range(whole[0], whole[0] + len(whole))):
        numbers = []  # years, or columns that are numbered
    recurs = canonical(label) in _column(others, names.index(canonical(label)))
    above = any(len(row) == len(names) and all(row) for row in rows[: header.end - 1])
    measured = above or any("." in number for number in numbers)
    if (recurs and (numbers or len(recurring) > 2)) or (_is_number(label) and measured):
        raise missing_header(title, [label], [header.names])


def missing_header(title: str, wanted: Sequence[str], rows: Rows) -> UserError:
    fullest = max(rows, key=lambda row: sum(map(_is_filled, row)), default=[])
    if len(fullest) < 2 and len(wanted) == 1:
        return UserError(
            f"{title} is no table with the column {wanted[0]!r} and at least one other."
        )
    return UserError(
        f"{title} has no column {listed(list(wanted))}. Its first full row is {listed(fullest)}. "
        "If it has no header, give --no-header (the setting header: false); the columns are then "
        "called 1, 2, ..."
    )
