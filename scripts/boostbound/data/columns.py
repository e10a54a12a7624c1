"""Decides, without the label, how each column is read: as numbers, as text, or not at all."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from boostbound.data.cells import BLANK, are_dates, distinct, to_numbers
from boostbound.data.limits import check_limit
from boostbound.errors import UserError

NUMBER, TEXT, IDENTIFIER, LEFT_OUT = "number", "text", "identifier", "left out"

_FEW = 20  # distinct values up to which a column is never an identifier by its looks alone
_SUBJECTS = "patient|subject|participant|person|customer|client|user|respondent|member|account"
_SUBJECTS += "|student|employee|household|animal|speaker"
_SUBJECT_NAME = re.compile(rf"({_SUBJECTS}) ?(id|no|nr|num|nbr|number|code|key|name)?")
_ID_NAME = re.compile(r"(.* )?(id|uuid|guid|identifier|mrn|ssn|e ?mail)|id (no|number|code)")
_DATE_NAME = re.compile(r"(.* )?(date|datetime|timestamp|dob)|date (of|.*ed)( .*)?")
_EVENTS = "born|joined|created|updated|opened|closed|started|ended|registered|admitted|hired"
_EVENT_NAME = re.compile(rf"(.* )?({_EVENTS}|at|on|since)")
_DAY_NUMBERS = 10_959, 54_789  # a spreadsheet's numbers for the days of 1930 to 2049
_INDEX_NAME = re.compile(r"unnamed \d+|index level \d+|row ?names?|row (no|num|number)")
_CODE = r"[a-z]{1,8}[-_ #]?\d{2,}|[0-9a-f-]{16,}|\S+@\S+"


@dataclass
class Column:
    name: str
    kind: str
    note: str = ""
    decimal: str = "."
    blanks: int = 0
    values: Any = None  # per row: floats with NaN, or categories with "" for a blank


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def names_a_subject(name: str) -> bool:
    return bool(_SUBJECT_NAME.fullmatch(_words(name)))


class _Text:
    """A column's distinct values, each read once under either decimal mark."""

    def __init__(self, column: pd.Series) -> None:
        self.name = str(column.name)
        self.codes, self.values = distinct(column)
        self.blank = self.values.isin(BLANK).to_numpy()
        self.rows = np.bincount(self.codes) * ~self.blank
        self.numbers = {".": to_numbers(self.values, ".")}
        marked = self.values.str.contains("[.,]").any()
        self.numbers[","] = to_numbers(self.values, ",") if marked else self.numbers["."]

    def share(self, chosen: Any) -> float:
        return float(self.rows[chosen].sum() / max(self.rows.sum(), 1))

    def evident_mark(self) -> str | None:
        point, comma = (self.share(~np.isnan(self.numbers[mark])) for mark in ".,")
        return None if point == comma or max(point, comma) < 0.8 else "." if point > comma else ","

    def categories(self) -> pd.Categorical:
        merged, names = pd.factorize(self.values.mask(self.blank, ""))
        return pd.Categorical.from_codes(merged[self.codes], names)


def read_as(column: pd.Series, kind: str, decimal: str) -> Any:
    """New rows of a column whose kind is settled."""
    text = _Text(column)
    return text.numbers[decimal][text.codes] if kind == NUMBER else text.categories()


def read_columns(table: pd.DataFrame, decimal: str | None, separator: str | None) -> list[Column]:
    texts = [_Text(table[name]) for name in table]
    marks = {text.evident_mark() for text in texts} - {None}
    # Only the decimal comma makes people save with semicolons, so those files need evidence.
    usual = marks.pop() if len(marks) == 1 else None if marks or separator == ";" else "."
    return [_classify(text, decimal or text.evident_mark() or usual) for text in texts]


def _classify(text: _Text, decimal: str | None) -> Column:
    name, words = text.name, _words(text.name)
    filled, count = int(text.rows.sum()), int((~text.blank).sum())
    blanks = len(text.codes) - filled
    if _INDEX_NAME.fullmatch(words):
        return Column(name, LEFT_OUT, "a saved row index")
    if count == 0 or (count == 1 and not blanks):
        return Column(name, LEFT_OUT, "the same in every row")
    numbers = text.numbers[decimal or "."]
    parsed = ~np.isnan(numbers)
    numeric = text.share(parsed) == 1 or (text.share(parsed) >= 0.8 and parsed.sum() > 10)
    if _is_date(text, count, numbers[parsed] if numeric else None):
        return Column(name, LEFT_OUT, "a date or time")

    whole = numeric and bool((numbers[parsed] % 1 == 0).all())
    if _is_identifier(text, count, numeric, whole):
        return Column(name, IDENTIFIER, "an identifier", blanks=blanks, values=text.categories())
    if whole and count == len(text.codes) > _FEW and np.ptp(numbers[parsed]) < 1.5 * count:
        return Column(name, LEFT_OUT, "a row number")
    if numeric:
        return _numeric(text, decimal)
    if count > max(_FEW, filled / 2) and filled > blanks:
        return Column(name, LEFT_OUT, "free text or an identifier: most values are different")
    check_limit(count, "categories", f"The column {name!r}", "Leave it out with --drop.")
    return Column(name, TEXT, f"{count:,} categories", blanks=blanks, values=text.categories())


def _is_date(text: _Text, count: int, numbers: Any) -> bool:
    words = _words(text.name)
    if count > _FEW and _DATE_NAME.fullmatch(words):
        return True
    if numbers is None:
        return text.share(are_dates(text.values)) >= 0.9
    like_days = (numbers >= _DAY_NUMBERS[0]) & (numbers <= _DAY_NUMBERS[1])
    return count > _FEW and bool(like_days.all() and _EVENT_NAME.fullmatch(words))


def _is_identifier(text: _Text, count: int, numeric: bool, whole: bool) -> bool:
    if numeric and not whole:
        return False
    if names_a_subject(text.name):
        # A bare "subject" or "account" with a handful of words in it is a category.
        return count > _FEW or (count > 3 and (whole or " " in _words(text.name)))
    if _ID_NAME.fullmatch(_words(text.name)):
        return count > _FEW
    looks_coded = not numeric and text.share(text.values.str.fullmatch(_CODE).to_numpy()) >= 0.95
    return looks_coded and count > max(_FEW, len(text.codes) / 50)


def _numeric(text: _Text, decimal: str | None) -> Column:
    point, comma = text.numbers["."], text.numbers[","]
    differs = (point != comma) & ~np.isnan(point)
    # If every value differs, the mark changes only the column's unit.
    if decimal is None and differs.any() and (~differs & (np.nan_to_num(point) != 0)).any():
        raise UserError(
            f"In the column {text.name!r}, {text.values[differs].iloc[0]!r} can be read with a "
            "decimal point or a decimal comma. Say which with --decimal (the setting decimal)."
        )
    numbers = text.numbers[decimal or "."]
    if np.nanmax(np.abs(numbers)) > 1e30:
        raise UserError(f"The column {text.name!r} has values beyond 1e30; rescale or drop it.")
    notes = ["decimal comma"] if decimal == "," and differs.any() else []
    stray = np.isnan(numbers) & ~text.blank
    if stray.any():
        example = text.values[stray].iloc[0]
        notes.append(f"{text.rows[stray].sum():,} cells such as {example!r} taken as blank")
    values = numbers[text.codes]
    blanks = int(np.isnan(values).sum())
    return Column(text.name, NUMBER, "; ".join(notes), decimal or ".", blanks, values)
