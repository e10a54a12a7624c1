"""Recognises dates, and reads them as seconds since 1970."""

import datetime
import re
import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from boostbound.tables.cells import Cells
from boostbound.tables.names import words_of
from boostbound.tables.quantities import Quantity, to_numbers

MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
_YEAR = r"(?:19|20)\d\d"
_TIME = r"\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d{2}:?\d{0,2})?"
_YEAR_LAST = r"(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?(?:\d{4}|\d{2})"
_BEFORE_YEAR = rf"(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?)?{_MONTH}[- /,]*"
# A quarter, a month or a week of a year: 2024Q1, Q1 2024, 2024M03, 03/2024 or 2024-W11.
_PART = r"q[1-4]|m(?:0?[1-9]|1[0-2])|w(?:0?[1-9]|[1-4]\d|5[0-3])"
_YEAR_THEN_PART = rf"(?:fy ?)?({_YEAR})[-/ ]?({_PART})"
_PART_THEN_YEAR = rf"(q[1-4]|0?[1-9]|1[0-2])[-/ ](?:fy ?)?({_YEAR})"
_DAY = "|".join([
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    _YEAR_LAST,
    rf"{_YEAR}[-/](?:0[1-9]|1[0-2])",
    rf"{_BEFORE_YEAR}\d{{2,4}}",
    rf"{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?,? \d{{4}}",
])  # fmt: skip
_DATE = rf"(?i)(?:[a-z]{{3,9}}, )?(?:{_DAY})(?:[t ,]+{_TIME})?"
_PART_OF_YEAR = f"(?i:{_YEAR_THEN_PART}|{_PART_THEN_YEAR})"
_DATE_OR_TIME = re.compile(f"{_DATE}|{_TIME}|{_PART_OF_YEAR}")
_SHORT_YEAR = re.compile(
    rf"(?i)((?:[a-z]{{3,9}}, )?(?:\d{{1,2}}[-/.] ?\d{{1,2}}[-/.] ?|{_BEFORE_YEAR}))"
    rf"(\d\d)((?:[t ,]+{_TIME})?)"
)

_EVENTS = "born|joined|created|updated|opened|closed|started|ended|registered|admitted|hired"
_DATE_NAME = re.compile(
    rf"(?!.*to date)((.* )?(date|datetime|timestamp|dob|{_EVENTS}|at|on|since)|date .*)"
)
_MONTH_NAME = re.compile(r"(?i)month|period|date|yymm|^ym$")
# Ways to count time: the range of likely values, the value for 1970, and the seconds in a step.
_COUNTS = {
    "days": (10_959, 54_789, 25_569, 86_400),  # a spreadsheet's day numbers, from 1930 to 2050
    "seconds": (3e8, 2.6e9, 0, 1),
    "milliseconds": (3e11, 2.6e12, 0, 1e-3),
    "microseconds": (3e14, 2.6e15, 0, 1e-6),
    "nanoseconds": (3e17, 2.6e18, 0, 1e-9),
}
_FEW = 20  # so few distinct numbers may look like dates by chance


def date_form(column: Quantity) -> dict[str, Any] | None:
    """How the column's dates are written, if it has dates or times of day."""
    cells = column.cells
    if cells.type == "M":
        return {"form": "text", "day_first": None}
    if column.is_numeric and not column.unit:
        form = _counted_form(cells.name, cells.numbers.under(".")[column.readable])
        return {"form": form} if form else None
    if not cells.may_hold_text:
        return None
    # The five commonest values rule out most columns of words, which saves matching the rest.
    commonest = np.argsort(-column.rows, kind="stable")[:5]
    if not any(_DATE_OR_TIME.fullmatch(cells.keys[place]) for place in commonest):
        return None
    if column.share(cells.matching(_DATE_OR_TIME.pattern)) < 0.9:
        return None
    return {"form": "text", "day_first": _day_first(cells)}


def are_years(values: Any) -> bool:
    if not isinstance(values, np.ndarray):
        return False
    return bool(np.isin(values[~np.isnan(values)], np.arange(1900, 2101)).all())


def _counted_form(name: str, numbers: NDArray[np.float64]) -> str | None:
    """How these numbers stand for dates, if they do: as digits like 20240131, or as a count."""
    low, high = numbers.min(), numbers.max()
    if low < _COUNTS["days"][0]:
        return None
    named = bool(_DATE_NAME.fullmatch(words_of(name)))
    eight_digits = low >= 1900_01_01 and high <= 2100_01_01
    if eight_digits and (named or len(numbers) > _FEW) and not np.isnan(_packed(numbers)).any():
        return "yyyymmdd"
    six_digits = low >= 1900_01 and high <= 2100_01
    months = six_digits and not np.isnan(_packed(100 * numbers + 1)).any()
    if months and (len(numbers) > _FEW or _MONTH_NAME.search(name)):
        return "yyyymm"
    # Such numbers could be amounts just as well, so only the name can tell.
    forms = (form for form, (first, last, *_) in _COUNTS.items() if first <= low and high <= last)
    return next(forms, None) if named and len(numbers) > _FEW else None


def _day_first(cells: Cells) -> bool | None:
    """Whether 01/02/2024 is in February. None if the dates do not tell, or disagree."""
    dates = _year_last(cells)
    day_first, month_first = (any(int(date[part]) > 12 for date in dates) for part in (1, 3))
    if day_first != month_first:
        return day_first
    dotted = dates and all(date[2] == "." for date in dates)  # by custom, 1.2.2024 is in February
    return True if dotted and not day_first else None


def _year_last(cells: Cells) -> list[re.Match[str]]:
    """The dates like 31/01/2024. Each match captures a number, the separator and a number."""
    pattern = rf"(?:[A-Za-z]{{3,9}}, )?{_YEAR_LAST}"
    places = np.flatnonzero(cells.matching(f"{pattern}.*") & (cells.counts > 0))
    return [date for place in places if (date := re.match(pattern, cells.keys[place]))]


def to_seconds(cells: Cells, how: Mapping[str, Any]) -> NDArray[np.float64] | None:
    """Each row's time, with NaN for a blank. None if the cells do not tell their dates."""
    form = how["form"]
    if cells.type == "M":
        seconds = _since_1970(cells.moments())
    elif form == "text":
        day_first = _day_first(cells) if how["day_first"] is None else how["day_first"]
        if day_first is None and any(int(date[1]) != int(date[3]) for date in _year_last(cells)):
            return None
        seconds = _written(cells, bool(day_first))
    elif form == "yyyymmdd":
        seconds = _packed(cells.numbers.under("."))
    elif form == "yyyymm":
        seconds = _packed(100 * cells.numbers.under(".") + 1)
    elif form == "number":
        seconds = to_numbers(cells, how)
    else:
        _, _, start, step = _COUNTS[form]
        seconds = (cells.numbers.under(".") - start) * step
    return None if np.isnan(seconds[cells.counts > 0]).all() else seconds[cells.codes]


def _since_1970(moments: Any) -> NDArray[np.float64]:
    naive = pd.DatetimeIndex(moments).tz_localize(None).to_numpy()
    return (naive - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _packed(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    digits = [f"{number:.0f}" if number % 1 == 0 else "" for number in numbers.tolist()]
    return _since_1970(pd.to_datetime(digits, format="%Y%m%d", errors="coerce"))


def _start_of_part(text: str) -> float:
    first, second = filter(None, re.findall(f"^{_PART_OF_YEAR}$", text)[0])
    year, part = (first, second) if re.fullmatch(_YEAR, first) else (second, first)
    number = int(part.lstrip("qmw"))
    if part[0] == "w":  # the first week is that of 4 January
        fourth = datetime.date(int(year), 1, 4)
        start = np.datetime64(fourth) + 7 * (number - 1) - fourth.weekday()
    else:
        start = np.datetime64(year, "M") + (number - 1) * (3 if part[0] == "q" else 1)
    return float(start.astype("M8[s]").astype(float))


def _with_century(text: str) -> str:
    """Completes a year of two digits. A table is about the past, so it is next year at most."""
    latest = datetime.date.today().year + 1
    date = _SHORT_YEAR.fullmatch(text)
    return f"{date[1]}{latest - (latest - int(date[2])) % 100}{date[3]}" if date else text


def _written(cells: Cells, day_first: bool) -> NDArray[np.float64]:
    text = cells.text.to_numpy(zero_copy_only=False)
    seconds, dated = np.full(cells.size, np.nan), cells.matching(_DATE)
    for place in np.flatnonzero(cells.matching(_PART_OF_YEAR)):
        seconds[place] = _start_of_part(text[place].lower())
    for place in np.flatnonzero(cells.matching(_SHORT_YEAR.pattern)):
        text[place] = _with_century(text[place])
    year_first = cells.matching(r"\d{4}[-/.].*")
    for chosen, order in ((dated & year_first, False), (dated & ~year_first, day_first)):
        if not chosen.any():
            continue
        with warnings.catch_warnings(action="ignore"):  # pandas warns where it overrules dayfirst
            guess = guess_datetime_format(text[chosen.argmax()], dayfirst=order)
            to_moments = partial(pd.to_datetime, errors="coerce", dayfirst=order, utc=True)
            # One format for all dates is quick. Those that it misses are then read one by one.
            for layout in filter(None, (guess, "mixed")):
                left = chosen & np.isnan(seconds)
                seconds[left] = _since_1970(to_moments(text[left], format=layout))
    return seconds
