"""A table divided by its units, with an encoder that is learnt from the training side."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from boostbound.errors import UserError
from boostbound.groups import Groups, Partition, objection, split
from boostbound.splits.about import about
from boostbound.splits.known import without_new_values
from boostbound.splits.leaks import find_leaks
from boostbound.splits.rows import Split
from boostbound.tables.columns import Column
from boostbound.tables.encoding import Encoder, encode, feature_names, learn_encoder, learnt_parts
from boostbound.tables.limits import check_size
from boostbound.tables.table import Table


class Divided(NamedTuple):
    table: Table  # with its columns as finally used
    partition: Partition
    encoder: Encoder

    @property
    def features(self) -> list[Column]:
        return self.table.used

    def values(self, rows: Any) -> list[Any]:
        return [column.values[rows] for column in self.features]

    def encoded(self) -> Split:
        parts, codes = self.partition, self.table.labels.codes
        X_train, X_test = (encode(self.encoder, self.values(r)) for r in (parts.train, parts.test))
        return as_split(parts, X_train, codes[parts.train], X_test, codes[parts.test])

    def upstream(self) -> tuple[int, dict[str, int], str]:
        """What certificates from the training rows must account for: see `Upstream`."""
        return len(feature_names(self.encoder)), learnt_parts(self.encoder), self.dependence

    @property
    def dependence(self) -> str:
        """Why no bound from the training rows says anything of new rows."""
        by_time = self.partition.units.time is not None
        return "the training rows are of other periods than new rows will be" if by_time else ""

    def describe(self) -> dict[str, Any]:
        parts, units = self.partition, self.partition.units
        subjects = [cause["column"] for cause in units.causes if cause["kind"] == "subject"]
        return self.table.describe() | {
            "train_rows": len(parts.train),
            "test_rows": len(parts.test),
            "train_units": len(parts.train_picks),
            "test_units": len(parts.test_picks),
            "rows_on_neither_side": parts.left_out,
            "rows_outside": parts.outside,
            "copied_rows": int(units.copied.sum()),
            "largest_group": units.largest,
            "group": subjects[-1] if subjects else None,
            "subjects": units.count if subjects else None,
            "causes": units.causes,
            "about": about(parts),
            "leaks": find_leaks(self.features, self.table.labels.codes, parts.train, parts.test),
            "features": feature_names(self.encoder),
            "encoder": self.encoder,
            "learnt": learnt_parts(self.encoder),
        }


def as_split(parts: Partition, X_train: Any, y_train: Any, X_test: Any, y_test: Any) -> Split:
    rows = Split(
        X_train, y_train, X_test, y_test, parts.held_out, objection=partial(objection, parts)
    )
    if parts.units.largest == 1:  # to pick every row would copy them
        return rows
    return rows._replace(train_picks=parts.train_picks, test_picks=parts.test_picks)


def divide(table: Table, units: Groups, test_share: float, seed: int, repeat: int = 0) -> Divided:
    table = table._replace(columns=units.columns)
    if not table.used:
        raise UserError(
            "Every column that could be learnt from names a subject, and a new subject has a new "
            "name. If new rows have the same values as these, use --independent."
        )
    partition = _with_two_classes(split(units, test_share, seed, repeat), table.labels.codes)
    partition = without_new_values(table.used, partition)
    encoder = learn_encoder(table.used, partition.train)
    check_size(table.rows, len(feature_names(encoder)), "With its categories encoded, the table")
    return Divided(table, partition, encoder)


def _with_two_classes(parts: Partition, labels: Any) -> Partition:
    """A few groups may all be of one class by chance. One more gives a model, but no promise."""
    units = parts.units
    if units.largest == 1 or units.given_test is not None or np.ptp(labels[parts.train]):
        return parts
    others = parts.test[labels[parts.test] != labels[parts.train[0]]]
    moved = np.isin(units.ids[parts.test], units.ids[others[:1]])
    train, test = np.append(parts.train, parts.test[moved]), parts.test[~moved]
    refusal = (
        f"The table has only {units.count:,} groups, and all that were drawn for training had one "
        "class. Add more groups of the other."
    )
    return replace(parts, units=replace(units, refusal=refusal), train=train, test=test)


def require_two_classes(divided: Divided) -> None:
    table, units = divided.table, divided.partition.units
    if len(pd.unique(table.labels.codes[divided.partition.train])) < 2:
        raise UserError(
            f"The training rows have only one class of {table.label!r}: the table has too few "
            f"{'rows' if units.count == table.rows else 'groups'} of the other."
        )


class Scaling(NamedTuple):
    """Standardises the features, for a learner that depends on their scale."""

    centre: Any
    spread: Any

    @classmethod
    def of(cls, X: Any) -> Self:
        centre = np.array([column.mean(dtype=np.float64) for column in X.T])
        spread = np.array([column.std(dtype=np.float64) for column in X.T])
        return cls(centre, np.where(np.ptp(X.astype(np.float32), axis=0) > 0, spread, 1.0))

    def apply(self, X: Any) -> Any:
        X = np.array(X, np.float64, order="C")
        X -= self.centre
        X /= self.spread
        return X
