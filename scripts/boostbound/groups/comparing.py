"""The rows of a table in the form that every check compares them in."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtrc

from boostbound.groups.causes import Cause
from boostbound.tables.columns import NUMBER, Column

Integers = NDArray[np.intp]

CLOSE = 0.05  # two rows are close if nearer than all but this share of unrelated pairs
NEARER = 0.87  # related rows are nearer than this times the distance of any two of their class
_COMPARED = 100  # distances use at most so many columns, so that wide tables stay cheap
_FARTHEST = 0.6  # the gap between two categories, and the most that one column can add


class Finding(NamedTuple):
    cause: Cause
    groups: Integers  # a number for every row of the table, equal for rows that belong together
    certain: bool = True  # whether it is sure enough to refuse a promise if too few groups remain


class SearchedRows:
    def __init__(self, columns: list[Column], labels: Any, seed: int) -> None:
        self.columns, self.labels = columns, labels
        self.count = len(labels)
        self.features = [column for column in columns if column.is_feature]
        self.stream = np.random.default_rng(seed)
        self.labels_searched = False  # whether a check read the labels and so risked a false alarm
        self._codes: dict[str, Any] = {}
        chosen = self.stream.permutation(len(self.features))[:_COMPARED]
        self.compared = [self.features[place] for place in np.sort(chosen)]
        self.is_number = np.array([column.kind == NUMBER for column in self.compared], bool)

    def codes(self, column: Column) -> Any:
        if column.name not in self._codes:
            self._codes[column.name] = codes_of(column.values)
        return self._codes[column.name]

    @cached_property
    def places(self) -> Any:
        """Numbers as ranks from 0 to 1, with blanks in the middle, and categories as codes."""
        places = np.empty((len(self.compared), self.count), np.float32)
        for place, column in zip(places, self.compared, strict=True):
            codes = self.codes(column)
            if column.kind == NUMBER:
                counts = np.bincount(codes[codes >= 0])
                ranks = (np.cumsum(counts) - counts / 2) / max(counts.sum(), 1)
                place[:] = np.append(ranks, 0.5)[codes]
            else:
                place[:] = codes
        return np.ascontiguousarray(places.T)

    def gaps(self, these: Integers, those: Integers) -> Any:
        """How far apart each pair of rows is in each compared column."""
        return np.minimum(np.abs(self.places[these] - self.places[those]), _FARTHEST)

    def classmates(self, these: Integers) -> Integers:
        """For each of these rows, a random row of the same class."""
        counts, classes = np.bincount(self.labels), self.labels[these]
        places = (np.cumsum(counts) - counts)[classes] + self.stream.integers(counts[classes])
        return np.argsort(self.labels, kind="stable")[places]

    def salts(self, count: int) -> Any:
        """Random odd factors that hash a row's codes into one number."""
        return self.stream.integers(2**63, size=count, dtype=np.uint64) * 2 + 1

    def sample(self, rows: Any, most: int) -> Any:
        return rows if len(rows) <= most else self.stream.choice(rows, most, replace=False)

    def one_of_each(self, groups: Integers) -> Integers:
        """One random row of each group, in the order of the table."""
        shuffled = self.stream.permutation(self.count)
        return np.sort(shuffled[firsts(groups[shuffled])])

    def link(self, these: Any, those: Any) -> Integers:
        """Each row's group once these rows are linked to those, numbered by their first rows."""
        graph = coo_array((np.ones(len(these), bool), (these, those)), (self.count, self.count))
        return pd.factorize(connected_components(graph, directed=False)[1])[0]

    def join(self, groups: Any, others: Any) -> Integers:
        """Each row's group, if rows belong together that do so in either grouping."""
        every_row_twice = np.tile(np.arange(self.count), 2)
        return self.link(every_row_twice, np.concatenate([leaders(groups), leaders(others)]))


def codes_of(values: Any) -> Any:
    """An integer for each value, or -1 for a blank. Larger numbers get larger codes."""
    if isinstance(values, pd.Categorical):
        return np.where(values == "", -1, values.codes).astype(np.int32)
    return pd.factorize(values, sort=True)[0].astype(np.int32)


def groups_of(codes: Any) -> Integers:
    """A blank is no shared value, so each row with one is a group of its own."""
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def leaders(groups: Any) -> Integers:
    """For each row, the first row of its group."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return first[inverse]


def firsts(groups: Any) -> Integers:
    """The place at which each group first occurs, in ascending order."""
    return np.flatnonzero(~pd.Index(groups).duplicated())


def chance_of(hits: int, trials: int, rate: float) -> float:
    """The binomial probability of at least this many hits."""
    return float(bdtrc(int(hits) - 1, int(trials), rate)) if hits else 1.0
