"""From a file to two encoded halves, and a description of how it was read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boostbound.data import columns as kinds
from boostbound.data.columns import Column, names_a_subject, read_as, read_columns
from boostbound.data.encoding import Encoder, encode, feature_names, learn_encoder, learnt_parts
from boostbound.data.labels import Labels, read_labels
from boostbound.data.limits import check_size
from boostbound.data.reading import find_column, read_cells
from boostbound.data.split import Split
from boostbound.errors import UserError

FEWEST_ROWS = 20


class Table(NamedTuple):
    columns: list[Column]  # all but the label
    label: str
    labels: Labels
    group: Column | None
    subjects: Any  # a number for each row, if there is a group
    train: Any  # row numbers, shuffled
    test: Any
    encoder: Encoder

    @property
    def used(self) -> list[Column]:
        return _usable(self.columns)

    def halves(self) -> Split:
        X_train, X_test = (
            encode(self.encoder, [column.values[rows] for column in self.used])
            for rows in (self.train, self.test)
        )
        return Split(
            X_train, self.labels.positive[self.train], X_test, self.labels.positive[self.test]
        )

    def independent_test_rows(self) -> Any:
        """Places in the test half: one random row of each subject."""
        if self.group is None:
            return np.empty(0, np.intp)
        return np.sort(np.unique(self.subjects[self.test], return_index=True)[1])

    def describe(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "classes": self.labels.classes,
            "positives": int(self.labels.positive.sum()),
            "missing_labels": int((~self.labels.known).sum()),
            "train_rows": len(self.train),
            "test_rows": len(self.test),
            "group": self.group and self.group.name,
            "subjects": self.group and int(self.subjects.max() + 1),
            "features": feature_names(self.encoder),
            "encoder": self.encoder,
            "learnt": learnt_parts(self.encoder),
            "columns": [
                {
                    "column": each.name,
                    "read_as": each.kind,
                    "blanks": each.blanks,
                    "note": each.note,
                }
                for each in self.columns
            ],
        }


def _usable(columns: list[Column]) -> list[Column]:
    return [column for column in columns if column.kind in (kinds.NUMBER, kinds.TEXT)]


def load_table(path: Path | None, options: Mapping[str, Any], seed: int) -> Table:
    cells, separator = read_cells(path, options)
    label = find_column(options["label"], cells, "label")
    labels = read_labels(cells[label], options["positive"])
    if len(labels.positive) < FEWEST_ROWS:
        raise UserError(f"{path} has {len(labels.positive)} labelled rows; it needs {FEWEST_ROWS}.")
    cells = cells[labels.known].drop(columns=label)

    settled = {}
    for wanted in options["drop"]:
        name = find_column(wanted, cells, "--drop")
        settled[name] = Column(name, kinds.LEFT_OUT, "dropped on request")
    group = None
    if options["group"]:
        name = find_column(options["group"], cells, "--group")
        values = read_as(cells[name], kinds.TEXT, ".")
        group = settled[name] = Column(name, kinds.IDENTIFIER, "an identifier", values=values)
    read = read_columns(cells.drop(columns=list(settled)), options["decimal"], separator)
    by_name = settled | {column.name: column for column in read}
    columns = [by_name[name] for name in cells]
    if not _usable(columns):
        reasons = "; ".join(f"{column.name!r} is {column.note}" for column in columns[:10])
        raise UserError(f"{path} has no column to learn from: {reasons}.")

    group = _repeating([group] if group else columns)
    subjects = _subject_numbers(group) if group else np.arange(len(cells))
    if group:
        group.note = "names the subject; no subject is in both halves"
    train, test = _halve(subjects, seed)
    for rows, half in ((train, "training"), (test, "test")):
        if len(np.unique(labels.positive[rows])) < 2:
            raise UserError(
                f"The {half} half has only one class of {label!r}: the table has too few "
                f"{'subjects' if group else 'rows'} of the other."
            )
    encoder = learn_encoder(_usable(columns), train)
    check_size(len(cells), len(feature_names(encoder)), "With its categories encoded, the table")
    return Table(columns, label, labels, group, subjects, train, test, encoder)


def _subject_numbers(column: Column) -> Any:
    """A row without an identifier is a subject of its own."""
    codes = column.values.codes.astype(np.int64)
    return pd.factorize(np.where(column.values == "", -1 - np.arange(len(codes)), codes))[0]


def _repeating(columns: list[Column]) -> Column | None:
    """Of the identifiers that repeat, one named like a subject, or else the finest."""
    identifiers = [column for column in columns if column.kind == kinds.IDENTIFIER]
    counted = [(column, _subject_numbers(column).max() + 1) for column in identifiers]
    repeating = [(column, count) for column, count in counted if count < len(column.values)]
    if not repeating:
        return None
    return max(repeating, key=lambda pair: (names_a_subject(pair[0].name), pair[1]))[0]


def _halve(subjects: Any, seed: int) -> tuple[Any, Any]:
    """Without groups, this is scikit-learn's `train_test_split(test_size=0.5)`."""
    stream = np.random.RandomState(seed)
    order = stream.permutation(subjects.max() + 1)
    test, train = np.split(order, [(len(order) + 1) // 2])
    if len(order) == len(subjects):
        return train, test
    rows = stream.permutation(len(subjects))
    in_test = np.isin(subjects[rows], test)
    return rows[~in_test], rows[in_test]
