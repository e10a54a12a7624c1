"""Rows that are nearly equal, in a table where neither a column nor the order says so.

Among independent rows, j ln(d[j + 1] / d[j]) over a row's sorted distances d is about exponential.
A group shows as an outlier among these spacings: its edge, where the distance jumps.
"""

from typing import Any

import numpy as np
from scipy.spatial import KDTree

from boostbound.bounds.conditions import FALSE_ALARM
from boostbound.groups.causes import Cause
from boostbound.groups.comparing import Finding, Integers, SearchedRows, chance_of

_FEWEST_ROWS, _FEWEST_COLUMNS = 60, 4
_PROBED, _LARGEST_GROUP = 250, 100
_BY_CHANCE = 0.02  # the share of independent rows that seem to have an edge around them
_MOST = 0.6  # unless this share of the rows have an edge, the labels must confirm it
_SEARCHED_AXES, _LINKS = 8, 6


def find_neighbours(rows: SearchedRows, kept: Integers) -> Finding | None:
    points = _points(rows, kept)
    if len(kept) < _FEWEST_ROWS or points.shape[1] < _FEWEST_COLUMNS:
        return None
    probed = rows.sample(np.arange(len(kept)), _PROBED)
    # Columns in which even the nearest rows differ would only blur an edge.
    closest = nearest_rows(points, probed[:100], 1)[1][:, 0]
    gaps = np.abs(points[closest] - points[probed[:100]]).mean(0)
    telling = gaps < 1.7 * np.quantile(gaps, 0.25)
    if telling.sum() >= _FEWEST_COLUMNS:
        points = points[:, telling]
    largest = int(np.clip(len(kept) / 12, 12, _LARGEST_GROUP))
    distances, nearest = nearest_rows(points, probed, largest)
    sizes = np.arange(1, distances.shape[1])
    jumps = np.diff(np.log(distances), axis=1)
    spacings = sizes * jumps / max(np.median(sizes * jumps) / np.log(2), 1e-9)
    # Each row has about one chance in a hundred to pass at some size.
    excess = np.where(jumps > 0.2, spacings - np.log(100 * sizes * (sizes + 1)), 0)
    enclosed = np.flatnonzero(excess.max(1) > 0)
    if chance_of(len(enclosed), len(probed), _BY_CHANCE) > FALSE_ALARM:
        return None

    edges = excess[enclosed].argmax(1)
    labels = rows.labels[kept]
    own = labels[probed[enclosed]]
    inside = (labels[nearest[enclosed, edges]] != own).sum()  # other labels just inside the edge
    outside = (labels[nearest[enclosed, edges + 1]] != own).sum()
    if len(enclosed) / len(probed) < _MOST and chance_of(outside, inside + outside, 0.5) > 0.01:
        return None
    radius = np.median(0.6 * distances[enclosed, edges] + 0.4 * distances[enclosed, edges + 1])
    these, those = _pairs_within(points, radius)
    return Finding(Cause("neighbours"), rows.link(kept[these], kept[those]))


def fine_columns(rows: SearchedRows, kept: Integers) -> list[int]:
    """The places in `rows.compared` of the number columns that seldom tie and are seldom blank."""
    fine = []
    for place in np.flatnonzero(rows.is_number).tolist():
        shares = np.bincount(rows.codes(rows.compared[place])[kept] + 1) / len(kept)
        if np.square(shares[1:]).sum() < 0.05 and shares[0] < 0.2:
            fine.append(place)
    return fine


def _points(rows: SearchedRows, kept: Integers) -> Any:
    """The ranks of the fine columns. Ties are spread out, or a grid would seem to have edges."""
    axes = []
    for place in fine_columns(rows, kept):
        codes = rows.codes(rows.compared[place])[kept] + 1
        spread = np.bincount(codes)[codes] / len(kept) * (rows.stream.random(len(kept)) - 0.5)
        axes.append(rows.places[kept, place] - 0.5 + spread)
    return np.array(axes, np.float32).reshape(-1, len(kept)).T


def nearest_rows(points: Any, probed: Integers, count: int) -> tuple[Any, Any]:
    """For each probed row, the distances to its nearest others and their places, in order."""
    lengths, nearest = np.square(points).sum(1), np.empty((len(probed), count + 1), np.intp)
    for found, row in zip(nearest, probed, strict=True):
        found[:] = np.argpartition(lengths - points @ (2 * points[row]), count)[: count + 1]
    distances = np.linalg.norm(points[nearest] - points[probed, None], axis=2)
    order = distances.argsort(1)[:, 1:]  # the first is the row itself
    return np.take_along_axis(distances, order, 1) + 1e-6, np.take_along_axis(nearest, order, 1)


def _pairs_within(points: Any, radius: float) -> tuple[Any, Any]:
    """A tree is quick in few dimensions only, so it proposes pairs by the main axes."""
    axes = np.linalg.eigh(points.T @ points)[1][:, -_SEARCHED_AXES:]
    shadows = points @ axes
    nearest = KDTree(shadows).query(shadows, _LINKS + 1, eps=1, distance_upper_bound=2 * radius)[1]
    these, those = [], []
    for others in nearest.T:
        found = np.flatnonzero(others < len(points))
        found = found[np.linalg.norm(points[found] - points[others[found]], axis=1) < radius]
        these.append(found)
        those.append(others[found])
    return np.concatenate(these), np.concatenate(those)
