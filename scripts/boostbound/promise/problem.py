"""The training rows as a learner sees them. It never sees the test rows."""

from typing import Any, NamedTuple

import numpy as np

from boostbound.groups import split
from boostbound.model.vote import Array, Floats
from boostbound.splits.dividing import Divided


class Problem(NamedTuple):
    X: Floats
    labels: Array  # class numbers
    weights: Floats
    divided: Divided
    seed: int
    threads: int

    @property
    def classes(self) -> int:
        return len(self.divided.table.labels.classes)

    @property
    def units(self) -> Array:
        return self.divided.partition.units.ids[self.divided.partition.train]

    def validation(self, share: float, repeat: int) -> tuple[Any, Any]:
        """Places in X to fit on and to validate on, divided as the test rows were."""
        train, units = self.divided.partition.train, self.divided.partition.units
        inner = split(units, share, self.seed, repeat + 1, rows=train)
        places = np.empty(len(units.ids), np.intp)
        places[train] = np.arange(len(train))
        return places[inner.train], places[inner.test]

    def folds(self, count: int) -> list[tuple[Array, Array]]:
        """Such pairs of places, which validate on each unit once. By time there is only one."""
        if self.divided.partition.units.time is not None:
            pairs = [self.validation(1 / count, 0)]
        else:
            distinct, units = np.unique(self.units, return_inverse=True)
            fold = np.random.default_rng(self.seed).permutation(len(distinct))[units] % count
            pairs = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(count)]
        # A single unit can only be judged by itself.
        everything = np.arange(len(self.X))
        return [pair for pair in pairs if all(map(len, pair))] or [(everything, everything)]
