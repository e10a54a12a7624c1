"""Reads a file or a DataFrame into labelled rows, and settles the kind of each column."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from boostbound.errors import UserError, option
from boostbound.tables.cases import read_cases
from boostbound.tables.columns import Column, read_columns
from boostbound.tables.formats.opening import Source, title_of
from boostbound.tables.labels import Labels, read_labels
from boostbound.tables.names import find_column, folded
from boostbound.tables.options import Reading

FEWEST_ROWS = 20


class Table(NamedTuple):
    """The labelled rows, in the order of the source."""

    columns: list[Column]  # all but the label
    label: str
    labels: Labels
    given_test: NDArray[np.bool_]  # flags the rows of the second source, which come last
    left_out_rows: dict[str, int]  # by reason

    @property
    def rows(self) -> int:
        return len(self.labels.codes)

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.is_feature]

    def column(self, name: str, setting: str = "the model") -> Column:
        by_name = {column.name: column for column in self.columns}
        return by_name[find_column(name, by_name, setting)]

    def testing_last(self, count: int) -> Self:
        """The table with its last `count` rows as test rows, as if they came in a second file."""
        if self.rows - count < FEWEST_ROWS:
            raise UserError(
                f"test_last: {count:,} of {self.rows:,} labelled rows would leave fewer than "
                f"{FEWEST_ROWS} to train on."
            )
        return self._replace(given_test=np.arange(self.rows) >= self.rows - count)


def read_table(source: Source, reading: Reading, test: Source | None = None) -> Table:
    cases, title = read_cases(source, reading, [reading.label], test), title_of(source)
    text = tuple(name for name in reading.text if folded(name) != folded(cases.label.name))
    labels, matched = read_labels(
        cases.label, reading.positive, cases.sheet.is_text, literal=text != reading.text
    )
    labelled = matched.codes >= 0
    given_test = cases.given_test[labelled]
    if (own := int((~given_test).sum())) < FEWEST_ROWS:
        raise UserError(f"{title} has {own} labelled rows; it needs {FEWEST_ROWS}.")
    if test is not None and not given_test.any():
        raise UserError(f"{title_of(test)}, given as {option('test')}, has no labelled rows.")

    cells = cases.columns if labelled.all() else [each.take(labelled) for each in cases.columns]
    columns = read_columns(cells, replace(reading, text=text), cases.sheet.separator)
    if not reading.header:  # to tell whether a new file has the label's column
        for column in columns:
            column.how["columns_in_file"] = len(cases.sheet.names)
    table = Table(columns, cases.label.name, labels, given_test, cases.left_out | matched.left_out)
    if not table.used:
        reasons = "; ".join(f"{column.name!r} is {column.note}" for column in columns[:10])
        raise UserError(
            f"{title} has no column to learn from: {reasons or 'there is only the label'}. "
            f"To take a column as categories, give it to {option('text')}."
        )
    return table
