"""Rows that lie on the line between two others, as those that SMOTE makes up do."""

import numpy as np

from boostbound.groups.comparing import Integers, SearchedRows
from boostbound.groups.neighbours import fine_columns, nearest_rows

_FEWEST_AXES, _PROBED, _NEIGHBOURS = 4, 100, 25
_STRAIGHT = -0.9999  # the cosine between the directions from a blended row to the two others
_FEWEST_BLENDS = 5  # among the probed rows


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
    varying = variances > 1e-3
    if varying.sum() < _FEWEST_AXES:
        return False
    points = (values @ (axes[:, varying] / np.sqrt(variances[varying]))).astype(np.float32)
    probed = rows.sample(np.arange(len(points)), _PROBED)
    distances, nearest = nearest_rows(points, probed, _NEIGHBOURS)
    directions = (points[nearest] - points[probed, None]) / distances[..., None]
    # Rows on a grid line up along one column, so a neighbour must differ in most columns.
    directions[(values[nearest] != values[probed, None]).mean(2) <= 0.75] = 0
    cosines = directions @ directions.transpose(0, 2, 1)
    return bool((cosines.min((1, 2)) < _STRAIGHT).sum() >= _FEWEST_BLENDS)
