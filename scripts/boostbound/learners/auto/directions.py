"""Weighted sums of features, on which a tree can cut across the axes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from boostbound.boosting.stored import numbers, reading_model
from boostbound.boosting.tree.gentle import GentleVote
from boostbound.model.vote import Array, Floats

_MOST_CELLS = 2**22  # the directions of a larger table are learnt from a sample
_MOST_FEATURES, _MOST_CLASSES, _MOST_PAIRS = 128, 10, 24
_FEW_VALUES = 4  # a feature with at most this many is like a category, and gets no differences
_LARGEST = float(np.finfo(np.float32).max)


def learn_directions(X: Floats, labels: Array) -> Floats:
    """[direction, feature]: linear discriminants, and differences of correlated features."""
    step = int(np.ceil(X.size / _MOST_CELLS))
    sample, labels = X[::step].astype(np.float32).astype(np.float64), labels[::step]
    varying = np.flatnonzero(np.ptp(sample, axis=0))
    spread = sample[:, varying].std(axis=0)
    standard = (sample[:, varying] - sample[:, varying].mean(axis=0)) / spread

    counts = np.bincount(labels)
    commonest = np.argsort(-counts, kind="stable")[: 1 if len(counts) == 2 else _MOST_CLASSES]
    sums = standard.T @ (labels[:, None] == commonest)
    kept = np.argsort(-np.square(sums).sum(axis=1), kind="stable")[:_MOST_FEATURES]
    standard = standard[:, kept]
    products = standard.T @ standard
    discriminants = np.linalg.solve(products + len(kept) * np.eye(len(kept)), sums[kept]).T

    many_valued = np.array([len(np.unique(each)) > _FEW_VALUES for each in standard.T], bool)
    found = np.vstack([discriminants, _differences(products, np.flatnonzero(many_valued))])
    directions = np.zeros((len(found), X.shape[1]))
    directions[:, varying[kept]] = found / spread[kept]
    return directions


def _differences(products: Floats, features: Array) -> Floats:
    """The difference within each of the most correlated pairs, which neither feature shows."""
    first, second = (features[each] for each in np.triu_indices(len(features), 1))
    order = np.argsort(-np.abs(products[first, second]), kind="stable")
    best = order[: min(_MOST_PAIRS, 2 * len(features))]
    first, second = first[best], second[best]
    axes = np.eye(len(products))
    return axes[first] - np.copysign(1, products[first, second])[:, None] * axes[second]


def widened(X: Floats, directions: Floats) -> Array:
    """X with a column for each direction. It loops, as a matrix product may vary with the batch."""
    if not len(directions):
        return X
    wide = np.empty((len(X), X.shape[1] + len(directions)), np.float32, order="F")
    wide[:, : X.shape[1]] = X
    for place, direction in enumerate(directions, X.shape[1]):
        total = np.zeros(len(X))
        for feature in np.flatnonzero(direction):
            total += direction[feature] * wide[:, feature].astype(np.float64)
        wide[:, place] = total.clip(-_LARGEST, _LARGEST)
    return wide


@dataclass
class SlantedVote(GentleVote):
    """Its trees read the features and then the `directions`, and `features` counts both."""

    directions: Floats = field(default_factory=lambda: np.empty((0, 0)))

    def _tallies(self, X: Any, staged: bool) -> Iterator[Floats]:
        return super()._tallies(widened(X, self.directions), staged)

    def to_data(self) -> dict[str, Any]:
        return super().to_data() | {"directions": self.directions.tolist()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        vote = super().from_data(data)
        with reading_model():
            width = vote.features - len(data["directions"])
            rows = [numbers(direction, width) for direction in data["directions"]]
            return replace(vote, directions=np.reshape(rows, (len(rows), width)))
