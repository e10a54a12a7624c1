"""Chooses the learner for a scikit-learn classifier: a compiled one where that matches it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import Perceptron
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import has_fit_parameter

from boostbound.boosting.interface import Array, Flags, Floats, Learner, NotCovered, Voters
from boostbound.boosting.perceptron.learner import PerceptronLearner
from boostbound.boosting.randomness import SEED_LIMIT
from boostbound.boosting.stump.learner import StumpLearner

_DEFAULTS = {kind: kind().get_params() for kind in (Perceptron, DecisionTreeClassifier)}


def choose_learner(
    template: Any, X: Any, y: Array, classes: Array, weights: Floats, stream: np.random.RandomState
) -> Learner:
    """`y` holds the two `classes`, and `stream` seeds each round."""
    if type(template) in _DEFAULTS and isinstance(X, np.ndarray) and X.dtype.kind in "biuf":
        template._validate_params()
        defaults, positive = _DEFAULTS[type(template)], np.asarray(y == classes[1])
        changed = {name for name, usual in defaults.items() if getattr(template, name) != usual}
        if type(template) is Perceptron:
            if changed <= PerceptronLearner.covered_options:
                with suppress(NotCovered):
                    return PerceptronLearner(template, X, positive, stream)
        elif template.max_depth == 1 and changed <= StumpLearner.covered_options:
            return StumpLearner(X, positive, weights > 0, stream)
    return ScikitLearner(template, X, y, classes, stream)


@dataclass
class FittedEstimators:
    positive_class: Any
    estimators: list[Any] = field(default_factory=list)

    def append(self, voter: Any) -> None:
        self.estimators.append(voter)

    def votes(self, X: Any) -> Iterator[Flags]:
        return (np.asarray(each.predict(X) == self.positive_class) for each in self.estimators)

    def as_estimators(self, template: Any, classes: Array) -> list[Any]:
        return self.estimators


class ScikitLearner:
    """Any classifier that takes sample weights, fitted by its own code."""

    needs_exact_weights = True

    def __init__(
        self, template: Any, X: Any, y: Array, classes: Array, stream: np.random.RandomState
    ) -> None:
        if not has_fit_parameter(template, "sample_weight"):
            raise ValueError(f"{type(template).__name__} doesn't support sample_weight.")
        self.voters: Voters = FittedEstimators(classes[1])
        self._template, self._X, self._y, self._stream = template, X, y, stream
        names = sorted(template.get_params())
        self._seeded = [name for name in names if name.split("__")[-1] == "random_state"]

    def fit(self, weights: Floats) -> tuple[Any, Flags]:
        seeds = {name: self._stream.randint(SEED_LIMIT) for name in self._seeded}
        estimator = clone(self._template).set_params(**seeds)
        estimator.fit(self._X, self._y, sample_weight=weights.copy())
        return estimator, np.asarray(estimator.predict(self._X) != self._y)
