"""Finds what tells each row's time. A clock is a column of the kind DATE, read or put together.

A number that only might be a time, such as a customer's `month` or a `model_year`, is none. It
stays a feature, and a later value of it lies outside the promise.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from boostbound.tables.columns import DATE, NUMBER, Column
from boostbound.tables.dates import MONTHS, are_years
from boostbound.tables.names import words_of

FILE_ORDER = "the order of the rows"
_BIRTH = re.compile(r"birth|born|\bdob\b")
_YEAR = re.compile(r"(.* )?(?:year|yr|fy)")
_PLAINLY_TIME = re.compile(r"((fiscal|financial|calendar|.*\bdate) )?")  # before "year"
_COUNTER = re.compile(r"(day|week|period|time ?step|time ?stamp)( index| no| number)?")
_MANY_STEPS = 100
_NO_AGE = 10_000  # a count that starts this high is no age or duration, but a spreadsheet's date


def find_clocks(columns: list[Column]) -> list[Column]:
    """Dates come first. A date of birth says how old someone is, so it is no clock."""
    by_words = {
        words_of(each.name): each
        for each in columns
        if each.values is not None and not _BIRTH.search(words_of(each.name))
    }
    clocks = [each for each in by_words.values() if each.kind == DATE]
    for words, column in by_words.items():
        if parts := _calendar_parts(words, by_words):
            clocks.append(_from_calendar(parts))
        elif _counts_time(words, column):
            clocks.append(Column(column.name, DATE, values=column.values, how={"form": "number"}))
    return [each for each in clocks if pd.Series(each.values).nunique() > 1]


def file_order(rows: int) -> Column:
    return Column(FILE_ORDER, DATE, values=np.arange(rows, dtype=float), how={"form": "order"})


def sources_of(clock: Column) -> list[str]:
    """The names of the table's columns that the clock is read from."""
    return [] if clock.how["form"] == "order" else clock.how.get("parts", [clock.name])


def ever_new(clocks: Sequence[Column]) -> set[str]:
    """The names of the clocks' columns whose values never recur: the year, but not the month."""
    return {name for clock in clocks for name in sources_of(clock)[:1]}


def is_bare_year(clock: Column) -> bool:
    return clock.how.get("parts") == [clock.name]


def clock_like(rule: Mapping[str, Any], columns: Mapping[str, Column], rows: int) -> Column:
    """The same clock for new rows. All their times are blank if a column of it is missing."""
    if rule["form"] == "order":
        return file_order(rows)
    clock = Column(rule["name"], DATE, values=np.full(rows, np.nan), how=dict(rule))
    parts = [columns.get(name) for name in sources_of(clock)]
    present = [each for each in parts if each is not None and each.values is not None]
    if len(present) == len(parts):
        clock.values = (_from_calendar(present) if "parts" in rule else present[0]).values
    return clock


def title_of(clock: Column) -> str:
    *others, last = [repr(name) for name in sources_of(clock)] or [FILE_ORDER]
    return f"the date in {', '.join(others)} and {last}" if others else last


def _counts_time(words: str, column: Column) -> bool:
    """Whether a number counts time, like a `day` from 1 to 700 but not the day of the month."""
    if column.kind != NUMBER or not _COUNTER.fullmatch(words) or np.nanmax(column.values) <= 31:
        return False
    steps = pd.Series(column.values).dropna()
    return steps.is_monotonic_increasing or steps.nunique() > _MANY_STEPS or steps.min() > _NO_AGE


def _calendar_parts(words: str, by_words: Mapping[str, Column]) -> list[Column]:
    """If `words` names a year, its column and those of any month or quarter and day to match."""
    named, year = _YEAR.fullmatch(words), by_words[words]
    if not named or year.kind == DATE or not are_years(year.values):
        return []
    start, parts = named[1] or "", [year]
    for endings in (("month", "quarter"), ("day", "day of month")):
        part = next(filter(None, (by_words.get(start + ending) for ending in endings)), None)
        if part is None or np.isnan(_steps_into(part)).mean() > 0.5:
            break
        parts.append(part)
    return parts if len(parts) > 1 or _PLAINLY_TIME.fullmatch(start) else []


def _steps_into(part: Column) -> Any:
    """How many months a month or a quarter is into its year, or days a day is into its month."""
    numbers = part.values
    if isinstance(numbers, pd.Categorical):
        by_name = {name: float(number) for number, name in enumerate(MONTHS, 1)}
        names = pd.Series(numbers.categories)
        digits = pd.to_numeric(names.str.removeprefix("q"), errors="coerce")
        numbers = names.str[:3].map(by_name).fillna(digits).to_numpy(float)[numbers.codes]
    words = words_of(part.name)
    last, step = (31, 1) if "day" in words.split() else (12, 1)
    if "quarter" in words:
        last, step = 4, 3
    return np.where(np.isin(numbers, np.arange(1, last + 1)), step * (numbers - 1), np.nan)


def _from_calendar(parts: list[Column]) -> Column:
    months = 12 * (parts[0].values - 1970) + (_steps_into(parts[1]) if len(parts) > 1 else 0)
    days = _steps_into(parts[2]) if len(parts) > 2 else 0
    known = np.abs(months) < 12_000  # neither blank nor a thousand years away
    starts = np.where(known, months, 0).astype("M8[M]").astype("M8[s]").astype(float)
    seconds = np.where(known, starts + 86_400 * days, np.nan)
    how = {"form": "calendar", "parts": [each.name for each in parts]}
    return Column(parts[0].name, DATE, values=seconds, how=how)
