"""Loads a labelled source and any test source, without rows that are no cases, such as totals."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boostbound.errors import UserError, option
from boostbound.tables.cells import Cells, Raw, joined
from boostbound.tables.formats.opening import Source, load_sheet, title_of
from boostbound.tables.formats.sheet import Sheet
from boostbound.tables.limits import check_size
from boostbound.tables.names import Names, folded, listed
from boostbound.tables.options import Reading
from boostbound.tables.summaries import blank_rows, is_empty, other_rows


class Cases(NamedTuple):
    sheet: Sheet
    label: Cells
    columns: list[Cells]  # all but the label
    given_test: NDArray[np.bool_]  # marks the rows of the test source, which come last
    left_out: dict[str, int]  # rows by reason


class _Part:
    """One source, and which of its rows are cases."""

    def __init__(self, source: Source, reading: Reading, wanted: Sequence[str]) -> None:
        self.sheet, self.raw = load_sheet(source, reading, wanted)
        self.names = Names(self.raw)
        name = self.names.find(reading.label, option("label"))
        self.label = Cells(name, self.raw[name])
        others = (Cells(each, raw) for each, raw in self.raw.items() if each != name)
        self.columns = [cells for cells in others if not _is_filler(cells)]

        self.kept = np.ones(len(self.label.codes), bool)
        if not isinstance(source, pd.DataFrame):
            self.kept[blank_rows(self.columns, self.label)] = False
        rows = np.flatnonzero(self.kept)
        self.left_out = Counter[str]()
        label, *columns = _taken([self.label, *self.columns], self.kept)
        for reason, places in other_rows(columns, label).items():
            self.left_out[reason] += int(self.kept[rows[places]].sum())
            self.kept[rows[places]] = False

    def column(self, name: str) -> Raw:
        """A column that the source lacks is 0 in a sparse file, and otherwise blank."""
        if name in self.names:
            return self.raw[self.names.find(name, option("test"))]
        return pd.Series(np.full(len(self.kept), 0.0 if self.sheet.is_sparse else np.nan))


def _is_filler(cells: Cells) -> bool:
    """A separator at the end of each line makes a column with neither a name nor a value."""
    return cells.name.startswith("Unnamed: ") and not cells.counts[~is_empty(cells)].any()


def _taken(table: list[Cells], rows: NDArray[np.bool_]) -> list[Cells]:
    return table if rows.all() else [cells.take(rows) for cells in table]


def read_cases(
    source: Source, reading: Reading, wanted: Sequence[str], test: Source | None = None
) -> Cases:
    first = _Part(source, reading, wanted)
    table, kept, left_out = [first.label, *first.columns], first.kept, first.left_out
    if test is not None:
        second = _Part(test, reading, wanted)
        names = _shared_names(first, second, reading, title_of(test))
        kept, left_out = np.append(kept, second.kept), left_out + second.left_out
        check_size(len(kept), len(names), "With its test rows, the table")
        table = [Cells(name, joined([first.column(name), second.column(name)])) for name in names]
    label, *columns = _taken(table, kept)
    given_test = np.flatnonzero(kept) >= len(first.kept)
    reasons = {reason: count for reason, count in left_out.items() if count}
    return Cases(first.sheet, label, columns, given_test, reasons)


def _shared_names(first: _Part, second: _Part, reading: Reading, title: str) -> list[str]:
    names = [cells.name for cells in (first.label, *first.columns)]
    if second.sheet.is_sparse:
        extra = [name for name in second.raw if name not in first.names]
        return names + extra if first.sheet.is_sparse else names
    need = f"A table given with {option('test')} needs every column of the first"
    if not reading.header and len(first.raw) != len(second.raw):
        raise UserError(f"{title} has {len(second.raw)} columns, not {len(first.raw)}. {need}.")
    dropped = set(map(folded, reading.drop))
    missing = [name for name in names if name not in second.names and folded(name) not in dropped]
    if missing:
        remedy = f"{need}, unless {option('drop')} leaves it out."
        raise UserError(f"{title} has no column {listed(missing)}. {remedy}")
    return names
