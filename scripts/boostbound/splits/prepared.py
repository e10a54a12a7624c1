"""A table with its units as the workflow stores it, so that it is read and searched only once."""

import json
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from boostbound.groups import Groups
from boostbound.splits.dividing import Divided, divide
from boostbound.tables.columns import Column
from boostbound.tables.labels import Labels
from boostbound.tables.table import Table

_PLAIN_FIELDS = "causes", "held_out", "refusal", "doubtful", "labels_searched"  # of the units


class Prepared(NamedTuple):
    table: Table
    units: Groups
    test_share: float
    seed: int
    description: dict[str, Any]  # of the sweeps' first split

    def for_sweeps(self, repeat: int = 0) -> Divided:
        """They need test rows, even where the model does without."""
        return divide(self.table, self.units, self.test_share or 0.5, self.seed, repeat)

    def for_model(self) -> Divided:
        return divide(self.table, self.units, self.test_share, self.seed)

    def save(self, path: Path) -> None:
        """As arrays and JSON. Folders are passed around, so nothing in them may be a pickle."""
        table, units = self.table, self.units
        arrays = {"labels": table.labels.codes, "given_test": table.given_test, "ids": units.ids}
        arrays["copied"] = units.copied
        columns, numbers = [], []
        for column in (*units.columns, *units.clocks):
            stored: dict[str, Any] = {}
            if (values := column.values) is not None:
                is_text = isinstance(values, pd.Categorical)
                numbers.append(_narrowed(values.codes if is_text else values))
                stored["values"] = values.categories.tolist() if is_text else "numbers"
            columns.append(vars(column) | stored)
        plain = {
            "table": [
                table.label,
                table.labels[1:],
                table.left_out_rows,
                self.test_share,
                self.seed,
            ],
            "columns": columns,
            "types": [each.dtype.str for each in numbers],
            "width": len(units.columns),
            "units": {name: getattr(units, name) for name in _PLAIN_FIELDS},
        }
        arrays["cells"] = np.concatenate([each.view(np.uint8) for each in numbers])
        for name, content in (("plain", plain), ("description", self.description)):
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
                    column.values = pd.Categorical.from_codes(
                        values.copy(), pd.Index(column.values)
                    )
            columns.append(column)
        columns, clocks = columns[: plain["width"]], columns[plain["width"] :]
        label, (classes, names, *rest), left_out, share, seed = plain["table"]
        labels = Labels(codes, tuple(classes), tuple(names), *rest)
        table = Table(columns, label, labels, given_test, left_out)
        second = given_test if given_test.any() else None
        units = Groups(ids, copied, columns, clocks=clocks, given_test=second, **plain["units"])
        return cls(table, units, share, seed, load_description(path))


def load_description(path: Path) -> dict[str, Any]:
    with np.load(path) as stored:
        return json.loads(stored["description"].tobytes())


def _narrowed(array: Any) -> Any:
    """Every training job reads and checks this file, so it pays to keep it small."""
    if array.dtype.kind == "f":
        for dtype in (np.int8, np.float32):
            with np.errstate(invalid="ignore", over="ignore"):
                narrow = array.astype(dtype)
            if np.array_equal(narrow, array, equal_nan=True):
                return narrow
    return np.ascontiguousarray(array)
