"""Decides, without the label, how each column is read: as numbers, as text, or not at all.

The values decide. A name counts only where they cannot tell, as for whole numbers under `user_id`.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from boostbound.errors import UserError, option
from boostbound.tables.cells import Cells
from boostbound.tables.dates import are_years, date_form, to_seconds
from boostbound.tables.limits import check_limit
from boostbound.tables.names import Names, words_of
from boostbound.tables.options import Reading
from boostbound.tables.quantities import LARGEST, Quantity, to_numbers

NUMBER, TEXT, IDENTIFIER, DATE, LEFT_OUT = "number", "text", "identifier", "date", "left out"

_FEW = 20  # distinct values up to which a column is never an identifier by its looks alone
_INDIVIDUALS = "patient|subject|participant|person|customer|client|user|respondent|member|account"
_INDIVIDUALS += "|student|employee|household|animal|speaker"
_INDIVIDUAL_NAME = re.compile(rf"({_INDIVIDUALS}) ?(id|no|nr|num|nbr|number|code|key|name)?")
_ID_NAME = re.compile(r"(.* )?(id|uuid|guid|identifier|mrn|ssn|e ?mail)|id (no|number|code)")
_INDEX_NAME = re.compile(r"unnamed \d+|index level \d+|row ?names?|row (no|num|number)")
_CODE = r"(?i)[a-z]{1,8}[-_ #]?\d{2,}|[0-9a-f-]{16,}|\S+@\S+"  # AB-123, a hash or an e-mail address
_INDEX, _ROW_NUMBER = "a saved row index", "a row number"
_DISTINCT = "free text or an identifier: most values are different"
_CONSTANT, _DROPPED = "the same in every row", "dropped on request"


@dataclass
class Column:
    name: str
    kind: str
    note: str = ""
    blanks: int = 0
    # Numbers and dates (in seconds since 1970) are floats, with NaN for a blank. Text and
    # identifiers are a Categorical, with "" for a blank. A column that is left out may have None.
    values: Any = None
    how: dict[str, Any] = field(default_factory=dict)  # what `read_like` needs to read new rows
    dropped: bool = False  # then it is no feature, but still shows which rows belong together
    merged: list[list[str]] = field(default_factory=list)  # spellings that were read as one

    @property
    def is_feature(self) -> bool:
        return self.kind in (NUMBER, TEXT) and not self.dropped

    @property
    def names_rows(self) -> bool:
        """Whether a reader could use this column to look a row up."""
        is_name = self.kind == IDENTIFIER or self.note in (_INDEX, _ROW_NUMBER, _DISTINCT)
        return is_name and not self.dropped

    def as_text(self) -> "Column":
        """This column as a text feature, for one that only looked like an identifier."""
        return replace(self, kind=TEXT, note=f"{_count(self.values):,} categories")

    def rule(self) -> dict[str, Any]:
        """Plain data, from which `read_like` reads the same column of new rows."""
        return {"name": self.name, "kind": self.kind, **self.how}

    def describe(self) -> dict[str, Any]:
        """A row of columns.csv."""
        read_as = LEFT_OUT if self.kind == DATE or self.dropped else self.kind
        blanks = 0 if read_as == LEFT_OUT else self.blanks
        note = _DROPPED if self.dropped else self.note
        return {"column": self.name, "read_as": read_as, "blanks": blanks, "note": note}


def names_an_individual(name: str) -> bool:
    return bool(_INDIVIDUAL_NAME.fullmatch(words_of(name)))


def read_like(cells: Cells, rule: Mapping[str, Any]) -> Column:
    """Reads new rows of a column in the way that was settled for the training table."""
    cells.check_saved()
    name, kind = rule["name"], rule["kind"]
    how = {key: value for key, value in rule.items() if key not in ("name", "kind")}
    if kind == NUMBER or (kind == LEFT_OUT and "decimal" in how):
        values = to_numbers(cells, how)
        values[abs(values) > LARGEST] = np.nan
        return _filled(name, kind, "", values[cells.codes], how)
    if kind == DATE:
        return _filled(name, kind, "", to_seconds(cells, how), how)
    return _filled(name, kind, "", cells.categories(how.get("code", False), "cased" in how), how)


def read_columns(table: list[Cells], reading: Reading, separator: str | None) -> list[Column]:
    asked = _asked_for(Names(cells.name for cells in table), reading)
    undecided = [cells for cells in table if asked.get(cells.name) in (None, DATE)]
    quantities = {cells.name: Quantity(cells) for cells in undecided}
    evident = {name: quantity.evident_mark() for name, quantity in quantities.items()}
    # A column that does not show its decimal mark takes the one on which the others agree.
    marks = set(evident.values()) - {None}
    if not marks and separator != ";":  # a file with semicolons may well use the decimal comma
        marks = {"."}
    usual = marks.pop() if len(marks) == 1 else None

    def read(cells: Cells) -> Column:
        kind, decimal = asked.get(cells.name), reading.decimal or evident.get(cells.name) or usual
        if kind is None:
            return _classify(quantities.pop(cells.name), decimal)
        if kind == DATE:
            return _time(quantities.pop(cells.name), decimal)
        if kind == LEFT_OUT:
            return _dropped(cells, decimal)
        cells.check_saved()
        if kind == IDENTIFIER:
            return _identifier(cells)
        return replace(_text(cells.name, cells.categories(cased=True)), how={"cased": True})

    return [read(cells) for cells in table]


def _asked_for(names: Names, reading: Reading) -> dict[str, str]:
    """The kind of each column that an option names. The group and time options win over drop."""
    asked = {names.find(name, option("text")): TEXT for name in reading.text}
    asked |= {names.find(name, option("drop")): LEFT_OUT for name in reading.drop}
    if reading.group:
        asked[names.find(reading.group, option("group"))] = IDENTIFIER
    if reading.time:
        time = names.find(reading.time, option("time"))
        if asked.get(time) == IDENTIFIER:
            both = f"{option('group')} and {option('time')}"
            raise UserError(f"Both {both} name the column {time!r}. Give it to only one of them.")
        asked[time] = DATE
    return asked


def _dropped(cells: Cells, decimal: str | None) -> Column:
    """Never raises, because dropping a column is the remedy for whatever is wrong with it."""
    with suppress(UserError):
        return replace(_classify(Quantity(cells), decimal), dropped=True, merged=[])
    return Column(cells.name, LEFT_OUT, "", 0, cells.categories(code=True), {"code": True}, True)


def _classify(column: Quantity, decimal: str | None) -> Column:
    cells = column.cells
    name, rows = cells.name, len(cells.codes)
    if how := date_form(column):
        return _filled(name, DATE, "a date or time", to_seconds(cells, how), how)
    column.check()
    if not column.is_numeric or _has_leading_zeros(column) or _has_long_codes(column):
        return _words(cells)

    numbers = cells.numbers.under(decimal or ".")
    distinct = np.unique(numbers[column.readable])
    if len(distinct) == 1 and not column.stray.any() and column.filled == rows:
        if are_years(distinct):  # the year is kept, since with a month column it dates the rows
            return Column(name, LEFT_OUT, _CONSTANT, 0, numbers[cells.codes], {"decimal": "."})
        return Column(name, LEFT_OUT, _CONSTANT)
    if not column.unit and not (distinct % 1).any():
        count, words = len(distinct), words_of(name)
        counts_up = count > _FEW and np.mean(np.diff(numbers[cells.codes]) == 1) > 0.9
        from_start = count > _FEW and distinct[0] in (0, 1)
        if _INDEX_NAME.fullmatch(words) and (counts_up or from_start or count > rows / 2):
            return Column(name, LEFT_OUT, _INDEX)
        if _named_as_identifier(name, count, whole=True):
            return _identifier(cells)
        few_gaps = count == rows > _FEW and np.ptp(distinct) < 1.5 * count
        if few_gaps or (counts_up and count >= rows / 2):  # two joined files repeat their numbers
            return Column(name, LEFT_OUT, _ROW_NUMBER)
    values, how, note = column.read(decimal)
    return _filled(name, NUMBER, note, values, how)


def _has_leading_zeros(column: Quantity) -> bool:
    """Whether the numbers are padded codes, such as postcodes. One stray 07 is not enough."""
    cells = column.cells
    if not cells.may_hold_text or (cells.numbers.with_point[column.readable] % 1).any():
        return False
    padded = cells.matching(r"0\d+") & column.readable
    if not padded.any():
        return False
    lengths = {len(cells.keys[place]) for place in np.flatnonzero(column.readable)}
    return column.share(padded) >= 0.05 or (len(lengths) == 1 and min(lengths) > 2)


def _has_long_codes(column: Quantity) -> bool:
    """Whether all values are whole numbers with more digits than a float keeps."""
    cells = column.cells
    if cells.numbers.under(".")[column.readable].min() < 2**53:
        return False
    return cells.type in "iu" or bool(cells.matching(r"\d+")[column.readable].all())


def _words(cells: Cells) -> Column:
    name, values = cells.name, cells.categories()
    count, blanks = _count(values), _blanks(values)
    filled = len(values) - blanks
    if count == 0 or (count == 1 and not blanks):
        return Column(name, LEFT_OUT, _CONSTANT, merged=cells.spellings())
    if count == len(values) and _INDEX_NAME.fullmatch(words_of(name)):
        return Column(name, LEFT_OUT, _INDEX, 0, values)
    if count == len(values) and isinstance(cells.values[cells.codes[0]], bytes):
        return Column(name, LEFT_OUT, "a binary key")
    many = count > max(_FEW, len(values) / 50)
    look_like_codes = many and cells.counts[cells.matching(_CODE)].sum() >= 0.95 * filled
    if look_like_codes or _named_as_identifier(name, count, whole=False):
        return _identifier(cells)
    if count > max(_FEW, filled / 2) and filled > blanks:
        return _filled(name, LEFT_OUT, _DISTINCT, cells.categories(code=True), {"code": True})
    return replace(_text(name, values), merged=cells.spellings())


def _named_as_identifier(name: str, count: int, whole: bool) -> bool:
    if names_an_individual(name):
        # A bare "subject" or "account" with a handful of words in it is a category.
        return count > _FEW or (count > 3 and (whole or " " in words_of(name)))
    return count > _FEW and bool(_ID_NAME.fullmatch(words_of(name)))


def _identifier(cells: Cells) -> Column:
    values = cells.categories(code=True)
    return _filled(cells.name, IDENTIFIER, "an identifier", values, {"code": True})


def _text(name: str, values: pd.Categorical) -> Column:
    remedy = f"Use {option('drop')} to leave it out."
    check_limit(_count(values), "categories", f"The column {name!r}", remedy)
    return _filled(name, TEXT, f"{_count(values):,} categories", values, {})


def _time(column: Quantity, decimal: str | None) -> Column:
    """Reads the column that the time option names, which may hold dates or plain numbers."""
    name, how = column.cells.name, date_form(column)
    values = to_seconds(column.cells, how) if how else None
    if values is None and column.is_numeric:
        values, how, _ = column.read(decimal)
        how["form"] = "number"
    title = f"The column {name!r}, which {option('time')} names,"
    if how is None:
        raise UserError(f"{title} holds neither dates nor numbers.")
    if values is None:
        raise UserError(f"{title} does not show which part is the day. Write dates as 2024-01-31.")
    return _filled(name, DATE, "the time of each row", values, how)


def _filled(name: str, kind: str, note: str, values: Any, how: dict[str, Any]) -> Column:
    return Column(name, kind, note, 0 if values is None else _blanks(values), values, how)


def _blanks(values: Any) -> int:
    if not isinstance(values, pd.Categorical):
        return int(np.isnan(values).sum())
    names = values.categories.tolist()
    return int((values.codes == names.index("")).sum()) if "" in names else 0


def _count(values: pd.Categorical) -> int:
    return len(values.categories) - ("" in values.categories.tolist())
