"""Says in words which rows the test rows stand for."""

import numpy as np
import pandas as pd

from boostbound.groups.clocks import is_bare_year, title_of
from boostbound.groups.comparing import Cause, Integers
from boostbound.groups.periods import Periods
from boostbound.splits.sides import Partition
from boostbound.tables.columns import Column

_TIES = {
    "runs": "runs of consecutive rows",
    "clumps": "clumps of similar rows",
    "near-copies": "clumps of similar rows",
    "copies": "equal rows",
}


def about(partition: Partition) -> str:
    """It completes "the model's error on"."""
    units, test = partition.units, partition.test
    groups = ""
    if units.largest > 1:
        ties = " and ".join(dict.fromkeys(filter(None, map(_tie, units.causes))))
        groups = f"new groups ({ties}) of up to {units.largest:,} rows each"
    if units.given_test is not None:
        rows = "rows like those of the test file"
    elif units.held_out == "periods":
        rows = _coming_period(units.clocks[0], units.periods[0])
    elif units.clocks and len(test):
        rows = f"rows like those {_span(units.clocks[0], test)}, taken as a whole"
    else:
        rows = ""
    if rows:
        phrase = f"{rows}, in {groups}" if groups else rows
    else:
        phrase = f"all the rows of {groups}" if groups else "a new row"
    return f"{phrase}, with copies counted once" if units.copied.any() else phrase


def _tie(cause: Cause) -> str | None:
    if cause["kind"] != "subject":
        return _TIES.get(cause["kind"])
    return f"by part of `{cause['column']}`" if any(cause["cut"]) else f"by `{cause['column']}`"


def _coming_period(clock: Column, periods: Periods) -> str:
    if clock.how["form"] == "order":
        return f"a coming stretch of {periods.usual_rows:,} rows"
    size = f"of about {periods.usual_rows:,} rows"
    if isinstance(periods.length, str):
        return f"a coming {periods.length} {size}"
    return f"a coming period {size}, in which {title_of(clock)} advances by {periods.length:.12g}"


def _span(clock: Column, test: Integers) -> str:
    times = pd.Series(clock.values[test])
    first, last = times.min(), times.max()
    if clock.how["form"] == "order" or np.isnan(first):
        return "of the table"
    if clock.how["form"] == "number":
        return f"with `{clock.name}` from {first:.12g} to {last:.12g}"
    start, end = (np.datetime64(int(each), "s").item() for each in (first, last))
    if is_bare_year(clock):
        return f"of {start.year} to {end.year}"
    day = "{0.day} " if (end - start).days < 60 else ""
    closing = (day + "{0:%B %Y}").format(end)
    if start.date() == end.date():
        return f"of {closing}"
    opening = (day + ("{0:%B}" if start.year == end.year else "{0:%B %Y}")).format(start)
    return f"of {opening} to {closing}"
