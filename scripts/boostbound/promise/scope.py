"""Which new rows a promise covers, and what else a user should know about them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from boostbound.learners.base import Features
from boostbound.model.vote import Flags
from boostbound.promise.description import ModelDescription
from boostbound.promise.wording import by_column, cell_notices
from boostbound.splits.known import is_known
from boostbound.tables.new_rows import Batch

_MOST_NAMED = 8  # columns in the notice about new values


class Scope(NamedTuple):
    covered: Flags
    new_values: Counter[str]  # by column, the rows that a new value in it leaves uncovered


def scope_of(model: ModelDescription, rows: Features) -> Scope:
    covered, new_values = np.full(len(rows.X), model.promise is not None), Counter[str]()
    known = {} if model.promise is None else model.known_values
    for entry, column in zip(model.table.encoder, rows.values, strict=True):
        if entry["name"] in known:
            is_old = is_known(known[entry["name"]], column)
            covered &= is_old
            new_values[entry["name"]] = int(np.count_nonzero(~is_old))
    return Scope(covered, +new_values)  # the plus drops the counts of zero


@dataclass
class NewRowTally:
    """Counts, over the batches of new rows, the cells and rows that a user must be told of."""

    unreadable: Counter[str] = field(default_factory=Counter)
    unseen: Counter[str] = field(default_factory=Counter)
    new_values: Counter[str] = field(default_factory=Counter)
    rows: int = 0
    covered: int = 0

    def add(self, batch: Batch, scope: Scope) -> None:
        self.unreadable += batch.unreadable
        self.unseen += batch.unseen
        self.new_values += scope.new_values
        self.rows += len(scope.covered)
        self.covered += int(scope.covered.sum())

    def notices(self) -> list[str]:
        found = cell_notices(self.unreadable, self.unseen)
        if self.new_values:
            named = by_column(self.new_values, _MOST_NAMED)
            more = ", and more" if len(self.new_values) > _MOST_NAMED else ""
            found.append(
                f"The promise does not cover {self.rows - self.covered:,} of {self.rows:,} rows, "
                f"as they have a value that no training row had: {named}{more}."
            )
        return found
