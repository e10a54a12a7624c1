"""What the boosting loop asks of a learner."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Array = NDArray[Any]
Index = int | np.integer[Any]  # kernels pick the width


class NotCovered(Exception):
    """A compiled learner cannot match scikit-learn on this data."""


class Voters(Protocol):
    """The base classifiers of an ensemble, in round order. They hold no training data."""

    def append(self, voter: Any) -> None: ...

    def votes(self, X: Any) -> Iterator[Flags]:
        """For each voter, which rows it assigns to the second class."""

    def as_estimators(self, template: Any, classes: Array) -> list[Any]:
        """The voters as fitted scikit-learn estimators."""


class Learner(Protocol):
    """Fits one voter a round, to a sample that it has prepared once."""

    voters: Voters
    needs_exact_weights: bool
    """Whether the last bit of an example's weight can change the voter."""

    def fit(self, weights: Floats) -> tuple[Any, Flags]:
        """A voter, and the training rows that it gets wrong."""
