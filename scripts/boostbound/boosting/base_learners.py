"""The registry of learners. It imports none of them, so that reading the settings stays quick."""

import re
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


class Entry(NamedTuple):
    module: str  # an `interface.BaseLearnerModule`
    classifier: str  # the class that it stands for
    params: Mapping[str, Any] = {}
    takes_depth: bool = False
    standardised: bool = False  # whether a table's columns are scaled for it
    seconds: Callable[[int, int, int, int], float] = scikit_seconds
    threaded_from: float = float("inf")  # the training rows from which threads help


_TREES = "boostbound.boosting.tree.learner", "sklearn.tree.DecisionTreeClassifier"
BASE_LEARNERS = {
    "perceptron": Entry(
        "boostbound.boosting.perceptron.learner",
        "sklearn.linear_model.Perceptron",
        standardised=True,
        seconds=_perceptron_seconds,
    ),
    "stump": Entry(*_TREES, {"max_depth": 1}, seconds=_tree_seconds, threaded_from=100_000),
    "tree": Entry(*_TREES, takes_depth=True, seconds=_tree_seconds, threaded_from=100_000),
}
# These make a whole model of a table by their own method, where the others are one round's voter.
FOR_TABLES = "auto", "scorecard"


def complete_learner(given: Any) -> dict[str, Any]:
    """A `learner` setting in full, also from a short form such as tree3."""
    known = [*BASE_LEARNERS, *FOR_TABLES]
    if isinstance(given, str):
        deep = re.fullmatch(r"([a-z_]*[a-z])[:_ ]?(\d+)", given.lower())
        if deep and deep[1] in known and given.lower() not in known:
            given = {"estimator": deep[1], "depth": int(deep[2])}
        else:
            given = {"estimator": given.lower() if given.lower() in known else given}
    if not isinstance(given, Mapping) or not isinstance(name := given.get("estimator"), str):
        raise ValueError(f"expected a name such as tree3, or an import path; got {given!r}")
    learner = {"estimator": name, "depth": None, "params": {}, "vc_dimension": None, **given}
    entry = BASE_LEARNERS.get(name)
    if not re.fullmatch(r"\w+(\.\w+)*", name):
        raise ValueError(f"{name} is no learner or import path; choose from {', '.join(known)}")
    if bool(entry and entry.takes_depth) != (learner["depth"] is not None):
        raise ValueError("a tree needs a depth, as in tree3, and nothing else takes one")
    if name in FOR_TABLES and learner["params"]:
        raise ValueError(f"{name} chooses its own params")
    if name in known and "max_depth" in learner["params"]:
        raise ValueError("give the depth as in tree3, not in params")
    if name in known and learner["vc_dimension"]:
        raise ValueError(f"{name} takes no vc_dimension")
    return learner


def usual_rounds(estimator: str) -> int:
    """For a table's model. scikit-learn's own learners are too slow for more."""
    return 200 if estimator in BASE_LEARNERS else 50
