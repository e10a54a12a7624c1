"""A table with its groups as the workflow stores it, so that it is read and searched only once."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from boostbound.groups.causes import Cause
from boostbound.groups.search import Groups, find_groups
from boostbound.splits.describing import describe
from boostbound.splits.dividing import TableSplit, divide
from boostbound.tables.columns import Column
from boostbound.tables.formats.opening import Source, breast_cancer
from boostbound.tables.labels import Labels
from boostbound.tables.options import Reading
from boostbound.tables.table import Table, read_table

_PLAIN_FIELDS = "held_out", "refusal", "doubtful", "labels_searched"  # `Groups` fields kept as JSON


def prepare(
    source: Source | None, options: Mapping[str, Any], seed: int, second: Source | None = None
) -> "Prepared":
    """Reads a table and finds its groups, as `fit` does. No source means the bundled table."""
    reading = Reading.from_dict(options)
    table = read_table(breast_cancer() if source is None else source, reading, second)
    if last := options.get("test_last"):
        table = table.testing_last(last)
    groups = find_groups(table, reading.group, reading.time, bool(options.get("independent")), seed)
    # A sweep needs test rows, even where the table's model does without.
    return Prepared(table, groups, options["test"] or 0.5, seed)


class Prepared(NamedTuple):
    table: Table
    groups: Groups
    sweep_share: float | str  # the share of the groups that the sweeps hold out
    seed: int

    def divide(self, test_share: float | str | None = None, repeat: int = 0) -> TableSplit:
        """Without a share, this is the split of the sweeps."""
        share = self.sweep_share if test_share is None else test_share
        return divide(self.table, self.groups, share, self.seed, repeat)

    def save(self, path: Path) -> None:
        """Writes arrays and JSON. Folders are passed around, so nothing in them may be a pickle."""
        split = self.divide()
        split.training.require_two_classes()
        description = describe(split).model_dump()
        table, groups = self.table, self.groups
        arrays = {"labels": table.labels.codes, "given_test": table.given_test, "ids": groups.ids}
        arrays["copied"] = groups.copied
        columns, numbers = [], []
        for column in (*groups.columns, *groups.clocks):
            stored: dict[str, Any] = {}
            if (values := column.values) is not None:
                is_text = isinstance(values, pd.Categorical)
                numbers.append(_narrowed(values.codes if is_text else values))
                stored["values"] = values.categories.tolist() if is_text else "numbers"
            columns.append(vars(column) | stored)
        plain = {
            "table": [table.label, table.labels[1:], table.left_out_rows],
            "split": [self.sweep_share, self.seed],
            "causes": list(map(vars, groups.causes)),
            "columns": columns,
            "types": [each.dtype.str for each in numbers],
            "width": len(groups.columns),
            "groups": {name: getattr(groups, name) for name in _PLAIN_FIELDS},
        }
        arrays["cells"] = np.concatenate([each.view(np.uint8) for each in numbers])
        for name, content in (("plain", plain), ("description", description)):
            arrays[name] = np.frombuffer(json.dumps(content).encode(), np.uint8)
        np.savez(path, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            plain, cells = json.loads(stored["plain"].tobytes()), stored["cells"]
            codes, given_test, ids = stored["labels"], stored["given_test"], stored["ids"]
            copied = stored["copied"]
        columns, types, start = [], iter(plain["types"]), 0
        for column in (Column(**each) for each in plain["columns"]):
            if column.values is not None:
                values = np.frombuffer(cells, next(types), len(ids), start)
                start += values.nbytes
                if column.values == "numbers":
                    column.values = values.astype(np.float64)
                else:
                    categories = pd.Index(column.values)
                    column.values = pd.Categorical.from_codes(values.copy(), categories)
            columns.append(column)
        columns, clocks = columns[: plain["width"]], columns[plain["width"] :]
        label, (classes, names, *rest), left_out = plain["table"]
        labels = Labels(codes, tuple(classes), tuple(names), *rest)
        table = Table(columns, label, labels, given_test, left_out)
        second = given_test if given_test.any() else None
        causes = [Cause(**each) for each in plain["causes"]]
        groups = Groups(ids, copied, columns, causes, clocks, given_test=second, **plain["groups"])
        return cls(table, groups, *plain["split"])


def _narrowed(array: Any) -> Any:
    """The array in a smaller type if that loses nothing, as every training job reads the file."""
    if array.dtype.kind == "f":
        for dtype in (np.int8, np.float32):
            with np.errstate(invalid="ignore", over="ignore"):
                narrow = array.astype(dtype)
            if np.array_equal(narrow, array, equal_nan=True):
                return narrow
    return np.ascontiguousarray(array)
