"""The samples that a sweep's fits take from a table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boostbound.files import read_json
from boostbound.model.vote import Array
from boostbound.splits.description import load_description
from boostbound.splits.prepared import Prepared
from boostbound.splits.ranking import rank_features
from boostbound.splits.rows import Split
from boostbound.splits.table_rows import TableRows


class Sampler:
    """Takes the first groups of each side of the split, with the best-ranked features.

    Later repeats reshuffle each side or, with `resplit`, draw a split, encoder and ranking anew.
    """

    def __init__(self, settings: Mapping[str, Any], inputs: Mapping[str, list[Path]]) -> None:
        self._settings, self._seed = settings, settings["learner"]["seed"]
        self._prepared = Prepared.load(inputs["table"][0])
        self._first_split = load_description(inputs["table"][0])
        self._ranking = read_json(inputs["ranking"][0])["place"] if inputs["ranking"] else None
        self.labels_searched = self._prepared.groups.labels_searched
        self._divided_for: int | None = None  # the repeat of the current split
        self._ordered_for: tuple[int, int] | None = None  # the d and repeat of the current order

    def draw(self, m: int, d: int, repeat: int, test_size: int) -> Split:
        """Where groups have several rows, the sizes are met on average."""
        if self._divided_for != (wanted := repeat if self._settings["resplit"] else 0):
            self._divide(wanted)
        if self._ordered_for != (d, repeat):
            self._sides: list[tuple[TableRows, Array]] = []  # frees the old rows first
            stream, split = np.random.RandomState([self._seed, repeat]), self._split
            for rows in (split.training, split.test):
                kept = rows if self._places is None else rows.with_features(self._places[: d - 1])
                self._sides.append(_shuffled(kept, stream, repeat))
            self._ordered_for = d, repeat
        training = _first_groups(*self._sides[0], m / self._first_split.train_rows)
        test = _first_groups(*self._sides[1], test_size / self._first_split.test_rows)
        return Split(training, test)

    def _divide(self, repeat: int) -> None:
        self._divided_for, self._split = repeat, self._prepared.divide(repeat=repeat)
        self._places = self._ranking
        if self._ranking is not None and repeat:
            forest = self._settings["ranking"]
            self._places, _ = rank_features(self._split.training, **forest, seed=self._seed)


def _shuffled(rows: TableRows, stream: Any, repeat: int) -> tuple[TableRows, Array]:
    """The rows group by group in a random order, and the place at which each group ends."""
    order: Any = stream.permutation(len(rows)) if repeat else slice(None)
    ends = np.arange(1, len(rows) + 1)
    if rows.groups.largest > 1:
        # A large group tends to come early among shuffled rows, so the groups are shuffled.
        ranks = stream.permutation(rows.groups.count)[rows.group_ids]
        order = np.argsort(ranks, kind="stable")
        ends = np.cumsum(np.unique(ranks, return_counts=True)[1])
    shuffled = rows.take(order)
    return replace(shuffled, X=np.ascontiguousarray(shuffled.X)), ends


def _first_groups(rows: TableRows, ends: Array, share: float) -> TableRows:
    count = min(max(1, round(share * len(ends))), len(ends))
    return rows.take(slice(ends[count - 1]))
