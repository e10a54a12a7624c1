"""The samples that a sweep's fits take from a table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from boostbound.files import read_json
from boostbound.splits.dividing import Scaling, as_split
from boostbound.splits.prepared import Prepared
from boostbound.splits.ranking import rank_features
from boostbound.splits.rows import Split


class _Side(NamedTuple):
    """Rows in a random order of their units, so that the first ones are a sample of units."""

    X: Any
    y: Any
    rows: Any  # in the table
    ends: Any  # of each unit's rows, the first of which is its pick

    def first(self, share: float) -> "_Side":
        ends = self.ends[: max(1, round(share * len(self.ends)))]
        return _Side(self.X[: ends[-1]], self.y[: ends[-1]], self.rows[: ends[-1]], ends)


class Sampler:
    """The first units of each side, on the best-ranked features.

    Later repeats reshuffle each side or, with `resplit`, draw a split, encoder and ranking anew.
    """

    def __init__(
        self, settings: Mapping[str, Any], inputs: Mapping[str, list[Path]], scale: bool
    ) -> None:
        self._settings, self._scale = settings, scale
        self._prepared = Prepared.load(inputs["table"][0])
        self._ranking = read_json(inputs["ranking"][0])["place"] if inputs["ranking"] else None
        self.classes = len(self._prepared.table.labels.classes)
        self._split: int | None = None
        self._ordered: tuple[int, int] | None = None

    def draw(self, m: int, d: int, repeat: int, test_size: int) -> Split:
        """Where units have several rows, the sizes are met on average."""
        if self._split != (wanted := repeat * self._settings["resplit"]):
            self._divide(wanted)
        if self._ordered != (d, repeat):
            self._sides: list[_Side] = []  # frees the old rows first
            self._sides, self._ordered = self._order(d, repeat), (d, repeat)
        table = self._prepared.description
        train = self._sides[0].first(m / table["train_rows"])
        test = self._sides[1].first(test_size / table["test_rows"])
        parts = replace(self.divided.partition, train=train.rows, test=test.rows)
        return as_split(parts, train.X, train.y, test.X, test.y)

    def is_unseen(self, repeat: int) -> bool:
        """Whether this repeat's test rows are held out from the table's model too."""
        return bool(self._prepared.test_share) and not repeat * self._settings["resplit"]

    def _divide(self, repeat: int) -> None:
        self._split, self.divided = repeat, self._prepared.for_sweeps(repeat)
        self._whole = self.divided.encoded()
        self._scaling = Scaling.of(self._whole.X_train) if self._scale else None
        self._places = self._ranking
        if self._ranking is not None and repeat:
            forest = self._settings["ranking"] | {"seed": self._settings["seed"]}
            self._places = rank_features(self.divided, **forest)["place"]

    def _order(self, d: int, repeat: int) -> list[_Side]:
        stream, parts = (
            np.random.RandomState([self._settings["seed"], repeat]),
            self.divided.partition,
        )
        kept = slice(None) if self._places is None else self._places[: d - 1]
        sides = []
        for X, y, rows in ((*self._whole[:2], parts.train), (*self._whole[2:4], parts.test)):
            order: Any = stream.permutation(len(y)) if repeat else slice(None)
            ends = np.arange(1, len(y) + 1)
            if parts.units.largest > 1:
                # A large unit tends to come early among shuffled rows, so the units are shuffled.
                ranks = stream.permutation(parts.units.count)[parts.units.ids[rows]]
                order = np.argsort(ranks, kind="stable")
                ends = np.cumsum(np.unique(ranks, return_counts=True)[1])
            X = np.ascontiguousarray(X[:, kept][order])
            if self._scaling:
                X = Scaling(*(each[kept] for each in self._scaling)).apply(X)
            sides.append(_Side(X, y[order], rows[order], ends))
        return sides
