"""The compiled base learners, by name. None is imported here, so that settings load quickly."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


def scikit_seconds(rounds: int, m: int, d: int, depth: int) -> float:
    """A rough cost on one core. It sizes and orders jobs, and never affects a result."""
    return rounds * (2e-3 + m * d * depth * 1.5e-7)


def _tree_seconds(rounds: int, m: int, d: int, depth: int) -> float:
    return 2e-3 + rounds * (2e-4 + m * (6 + d) * depth * 1e-9)


def _perceptron_seconds(rounds: int, m: int, d: int, depth: int) -> float:
    # Most stop early. Wide data runs more rounds, and more epochs in each.
    return 2e-3 + min(rounds, 100) * (5e-5 + m * d * min(0.5 + d / 150, 5.0) * 1e-9)


class BaseEntry(NamedTuple):
    module: str  # an `interface.BaseLearnerModule`
    classifier: str  # the class that it stands for
    params: Mapping[str, Any] = {}
    takes_depth: bool = False
    standardised: bool = False  # whether a table's columns are scaled for it
    seconds: Callable[[int, int, int, int], float] = scikit_seconds  # estimates a fit's cost
    threaded_from: float = float("inf")  # the training rows from which threads help


_TREES = "boostbound.boosting.tree.learner", "sklearn.tree.DecisionTreeClassifier"
BASE_LEARNERS = {
    "perceptron": BaseEntry(
        "boostbound.boosting.perceptron.learner",
        "sklearn.linear_model.Perceptron",
        standardised=True,
        seconds=_perceptron_seconds,
    ),
    "stump": BaseEntry(*_TREES, {"max_depth": 1}, seconds=_tree_seconds, threaded_from=100_000),
    "tree": BaseEntry(*_TREES, takes_depth=True, seconds=_tree_seconds, threaded_from=100_000),
}
