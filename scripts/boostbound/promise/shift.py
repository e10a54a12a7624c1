"""How far the columns of new rows have moved from those that a model was fitted on."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from boostbound.tables.columns import Column
from boostbound.tables.encoding import category_places

_BINS, _MOST_ROWS = 10, 50_000  # a longer column is sampled
_NOISE_LEVELS = 3  # how far a shift must exceed the one that chance gives on average


def profile(columns: list[Column]) -> dict[str, dict[str, Any]]:
    """Each column's bins, and the share of the rows in each."""
    found = {}
    for column in columns:
        values = column.values[:: math.ceil(len(column.values) / _MOST_ROWS)]
        if isinstance(values, pd.Categorical):
            counts = np.bincount(values.codes, minlength=len(values.categories))
            bins = {"categories": values.categories[np.argsort(-counts)[: 2 * _BINS]].tolist()}
        else:
            known = np.sort(values[~np.isnan(values)])
            edges = known[np.arange(1, _BINS) * len(known) // _BINS] if len(known) else known
            bins = {"edges": np.unique(edges).tolist()}
        found[column.name] = bins | {"shares": _shares(values, bins).round(5).tolist()}
    return found


def _shares(values: Any, bins: Mapping[str, Any]) -> Any:
    """The share of the values in each bin. The last bin, -1, has blanks or other categories."""
    if "categories" in bins:
        count, places = len(bins["categories"]) + 1, category_places(bins["categories"], values)
    else:
        count = len(bins["edges"]) + 2
        places = np.where(np.isnan(values), -1, np.searchsorted(bins["edges"], values))
    return np.bincount(places % count, minlength=count) / len(values)


def shifts(
    fitted: Mapping[str, Mapping[str, Any]], columns: Mapping[str, Column], rows: float
) -> dict[str, float]:
    """The share of rows that would have to move, for the columns where chance does not explain it.

    `rows` counts the independent rows of the smaller table. The largest shift comes first.
    """
    found = {}
    for name, bins in fitted.items():
        shares = np.array(bins["shares"])
        moved = float(np.abs(_shares(columns[name].values, bins) - shares).sum() / 2)
        if moved > (np.sqrt(shares * (1 - shares)).sum() + _NOISE_LEVELS) / np.sqrt(2 * rows):
            found[name] = moved
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))
