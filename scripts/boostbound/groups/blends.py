"""Rows that lie on the line between two others, as those that SMOTE makes up do."""

import numpy as np

from boostbound.groups.comparing import Integers, SearchedRows
from boostbound.groups.neighbours import fine_columns, nearest_rows

_FEWEST_AXES, _PROBED, _NEIGHBOURS = 4, 100, 25
_STRAIGHT = -0.9999  # the cosine between a row's ways to the two others
_MANY = 5  # of the probed rows


def has_blends(rows: SearchedRows, kept: Integers) -> bool:
    columns = [rows.compared[place] for place in fine_columns(rows, kept)]
    if len(columns) < _FEWEST_AXES:
        return False
    values = np.column_stack([column.values[kept] for column in columns])
    values = values[~np.isnan(values).any(1)]
    if len(values) <= 2 * _NEIGHBOURS:
        return False
    # Whitening keeps lines straight, and keeps correlated columns from making all rows a line.
    values = (values - values.mean(0)) / (values.std(0) + 1e-300)
    variances, axes = np.linalg.eigh(values.T @ values / len(values))
    real = variances > 1e-3
    if real.sum() < _FEWEST_AXES:
        return False
    points = (values @ (axes[:, real] / np.sqrt(variances[real]))).astype(np.float32)
    probed = rows.some(np.arange(len(points)), _PROBED)
    distances, nearest = nearest_rows(points, probed, _NEIGHBOURS)
    ways = (points[nearest] - points[probed, None]) / distances[..., None]
    # On a grid, rows are in line along one column.
    ways *= (values[nearest] != values[probed, None]).mean(2, keepdims=True) > 0.75
    return bool(((ways @ ways.transpose(0, 2, 1)).min((1, 2)) < _STRAIGHT).sum() >= _MANY)
