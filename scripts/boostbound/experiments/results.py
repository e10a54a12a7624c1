"""An experiment's finished tables, as the later stages read them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from boostbound.bounds import PAPER_CURVES
from boostbound.config import axes
from boostbound.experiments.tables import point_keys


def read_table(path: Path) -> pd.DataFrame:
    # Only an empty cell is missing: a data set may well be called NA.
    names = {"dataset": "str", "learner": "str"}
    columns = pd.read_csv(path, nrows=0).columns
    varied = [name for name in columns if axes.is_varied(name.removeprefix("last_"))]
    texts = names | dict.fromkeys([*varied, "informative_at"], "str")
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=texts)
    return table.assign(**{name: _as_configured(table[name]) for name in varied})


def _as_configured(cells: pd.Series) -> pd.Series:
    """A setting's exact values, without the apostrophe that `write_csv` puts before a formula.

    They are read as text, because pandas would lose last digits and make `true` a boolean.
    """
    for kind in (int, float):
        with suppress(ValueError):
            return cells.map(kind)
    return cells.str.replace(r"^'(?=[=+\-@])", "", regex=True)


def valued(bounds: pd.DataFrame) -> pd.DataFrame:
    """The rows in which a certificate, or a bound of the user's own, has a value."""
    return bounds[bounds["value"].notna() & ~bounds["bound"].isin(PAPER_CURVES)]


class Results:
    """`settings` has the experiment's name and those of its settings that shape its display."""

    def __init__(self, settings: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
        self.settings, self.tables = settings, tables
        self.name, self.sweep = settings["name"], settings["sweep"]

    @classmethod
    def load(cls, settings: Mapping[str, Any], tables: list[Path]) -> Self:
        own = (path for path in tables if path.parent.name == settings["name"])
        return cls(settings, {path.stem: read_table(path) for path in own})

    def series(self, table: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """A table's rows for each series, in the order of the settings, under a short label."""
        rows = self.tables[table]
        for label, values in self.labelled_series():
            own = rows[(rows[list(values)] == pd.Series(values)).all(axis=1)] if len(rows) else rows
            yield label, own

    @cached_property
    def points(self) -> list[Any]:
        """The values along the sweep."""
        table, column = ("curves", "round") if self.sweep == "rounds" else ("fits", self.sweep)
        return sorted(set(self.tables[table][column]))

    def point(self, value: Any) -> str:
        return axes.point(self.sweep, value)

    def labelled_series(self) -> list[tuple[str, Mapping[str, Any]]]:
        """Each series' settings, with a label that names only those in which the series differ."""
        series = self.settings["series"]
        keys = [key for key in point_keys(series[0]) if key in series[0]]
        varying = [key for key in keys if len({values[key] for values in series}) > 1]
        if {"dataset", "d"} <= set(varying):
            d_of = {values["dataset"]: values["d"] for values in series}
            if all(values["d"] == d_of[values["dataset"]] for values in series):
                varying.remove("d")  # the data set's name already tells it
        shown = varying or [key for key in keys if key != "learning_rate"]
        return [(", ".join(_name(key, values[key]) for key in shown), values) for values in series]


def by_role(roles: Mapping[str, Any], tables: list[Path]) -> dict[str, Results]:
    return {role: Results.load(settings, tables) for role, settings in roles.items()}


def _name(key: str, value: Any) -> str:
    if key == "learning_rate":
        return f"learning rate {value:g}"
    return value if key in ("dataset", "learner") else axes.point(key, value)
