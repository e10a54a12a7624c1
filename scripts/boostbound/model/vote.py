"""AdaBoost's weighted vote, as far as the certificates need to know it."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from boostbound.model.evidence import BaseClass, Missing

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Array = NDArray[Any]


class Stump(NamedTuple):
    feature: int
    threshold: float  # infinite for a tree without a split
    left: bool  # the vote at or below the threshold
    right: bool


class Vote(Protocol):
    @property
    def steps(self) -> Floats:
        """Each voter's weight."""

    def base_class(self, features: int) -> BaseClass | Missing: ...

    def stumps(self) -> list[Stump] | None:
        """The voters, if all are stumps for two classes. Only such a vote has a short code."""
