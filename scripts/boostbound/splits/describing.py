"""Describes a split table, and says in words which rows its test rows stand for."""

import numpy as np
import pandas as pd

from boostbound.groups.clocks import is_bare_year, title_of
from boostbound.groups.comparing import Integers
from boostbound.groups.periods import Periods
from boostbound.splits.description import ColumnDescription, TableDescription
from boostbound.splits.dividing import TableSplit
from boostbound.splits.leaks import find_leaks
from boostbound.splits.table_rows import TableRows
from boostbound.tables.columns import Column
from boostbound.tables.encoding import feature_names


def describe(split: TableSplit) -> TableDescription:
    table, training, test = split.table, split.training, split.test
    groups, labels = training.groups, table.labels
    copies = int(groups.copied.sum())
    placed = len(training) + len(test) + copies + split.rows_outside
    return TableDescription(
        label=table.label,
        classes=list(labels.names),
        positives=int(labels.positive.sum()),
        label_notices=[(topic, text) for topic, text in labels.notices],
        columns=[ColumnDescription(**column.describe()) for column in table.columns],
        merged={each.name: each.merged[0] for each in table.columns if each.merged},
        leaks=find_leaks(table.used, labels.codes, training.numbers, test.numbers),
        encoder=list(map(dict, training.encoder)),
        features=feature_names(training.encoder),
        train_rows=len(training),
        test_rows=len(test),
        left_out_rows=table.left_out_rows,
        copied_rows=copies,
        rows_on_neither_side=table.rows - placed,
        rows_outside=split.rows_outside,
        train_groups=training.group_count,
        test_groups=test.group_count,
        largest_group=groups.largest,
        causes=groups.causes,
        about=about(test),
    )


def about(test: TableRows) -> str:
    """The words that complete the sentence "The promise is about ..."."""
    groups = test.groups
    if groups.given_test is not None:
        rows = "rows like those of the test file"
    elif groups.held_out == "periods":
        rows = _coming_period(groups.clocks[0], groups.periods[0])
    elif groups.clocks and len(test):
        rows = f"rows like those {_span(groups.clocks[0], test.numbers)}, taken as a whole"
    else:
        rows = ""
    if groups.largest == 1:
        return rows or "new rows like those of the table"
    first, *others = [cause for cause in groups.causes if cause.kind != "drift"]
    is_one_column = first.kind == "column" and not any(first.cut) and not others
    new = f"with a new {first.column!r}" if is_one_column else "from new groups"
    return f"{rows}, {new}" if rows else f"rows {new}"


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
        return f"with {clock.name!r} from {first:.12g} to {last:.12g}"
    start, end = (np.datetime64(int(each), "s").item() for each in (first, last))
    if is_bare_year(clock):
        return f"of {start.year} to {end.year}" if start.year < end.year else f"of {end.year}"
    opening = f"{start:%B}" if start.year == end.year else f"{start:%B %Y}"
    closing = f"{end:%B %Y}"
    if (end - start).days < 60:
        opening, closing = f"{start.day} {opening}", f"{end.day} {closing}"
    return f"of {closing}" if start.date() == end.date() else f"of {opening} to {closing}"
