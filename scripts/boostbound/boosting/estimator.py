"""The boosting loop as a scikit-learn estimator."""

import copy
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import joblib
import numpy as np
from scipy.special import expit, softmax
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import HasMethods, Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from boostbound.boosting.loop import Ensemble, boost
from boostbound.boosting.perceptron.voting import Hyperplanes
from boostbound.boosting.scikit import FittedEstimators, choose_learner
from boostbound.boosting.tally import winners
from boostbound.model.vote import Array, Floats

_INPUT: dict[str, Any] = {"accept_sparse": ["csr", "csc"], "dtype": None}


class AdaBoostClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """AdaBoost: `sklearn.ensemble.AdaBoostClassifier`'s model, fitted faster.

    Parameters
    ----------
    estimator : classifier that takes `sample_weight`, default a stump
        Trees and two-class perceptrons are compiled. With options that the kernels do not cover,
        and for any other classifier, that classifier's own code is run in each round.
    n_estimators, learning_rate, random_state
        As in scikit-learn.
    early_stop : bool, default True
        False runs Algorithm 1 to the letter: a base classifier that is no better than chance is
        kept, with a weight of zero or less, and boosting goes on.
    n_jobs : int, default None
        Threads for large fits of trees. None is one and -1 is all. The model does not depend on it.

    Attributes
    ----------
    All of scikit-learn's, and `stop_reason_`: "completed", "no_better_than_chance",
    "perfect_voter" or "weights_overflowed".
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "estimator": [HasMethods(["fit", "predict"]), None],
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "random_state": ["random_state"],
        "early_stop": ["boolean"],
        "n_jobs": [
            Interval(Integral, 1, None, closed="left"),
            Interval(Integral, None, -1, closed="right"),
            None,
        ],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: Any = None,
        early_stop: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.early_stop = early_stop
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, allow_nd=True, **_INPUT)
        classes = np.unique(y)
        if not _are_plainly_classes(classes):  # the full check can take longer than a small fit
            check_classification_targets(y)
        weights = _normalised_weights(sample_weight, X)
        template = DecisionTreeClassifier(max_depth=1) if self.estimator is None else self.estimator
        stream = check_random_state(self.random_state)
        threads = joblib.effective_n_jobs(self.n_jobs)
        base_learner = choose_learner(template, X, y, classes, weights, stream, threads)
        vote = boost(base_learner, weights, self.n_estimators, self.learning_rate, self.early_stop)
        if vote.stop_reason == "weights_overflowed":
            warnings.warn(
                f"Sample weights have reached infinite values in round {len(vote.steps)}, so "
                "boosting stopped there. Try a lower learning_rate.",
                stacklevel=2,
            )

        self.__dict__.pop("estimators_", None)  # an earlier fit may have cached them
        self.ensemble_, self.stop_reason_ = vote, vote.stop_reason
        self.estimator_, self.classes_, self.n_classes_ = copy.copy(template), classes, len(classes)
        unused = self.n_estimators - len(vote.steps)
        self.estimator_weights_ = np.concatenate([vote.steps, np.zeros(unused)])
        self.estimator_errors_ = np.concatenate([vote.errors, np.ones(unused)])
        return self

    @cached_property
    def estimators_(self) -> list[Any]:
        """Built on first use, as making the objects can take longer than the fit."""
        check_is_fitted(self, "ensemble_")
        return self.ensemble_.voters.as_estimators(self.estimator_, self.classes_)

    @property
    def feature_importances_(self) -> Floats:
        pairs = zip(self.estimators_, np.abs(self.estimator_weights_), strict=False)
        weighted = [weight * each.feature_importances_ for each, weight in pairs]
        return np.sum(weighted, axis=0) / self._total_weight()

    def to_sklearn(self) -> ensemble.AdaBoostClassifier:
        """A copy that is scikit-learn's own class, for tools that check the type."""
        check_is_fitted(self, "ensemble_")
        if np.min(self.estimator_weights_) < 0 or not np.any(self.estimator_weights_):
            raise ValueError(
                "scikit-learn's AdaBoostClassifier has no negative weights, nor only zeros. Fit "
                "with early_stop=True."
            )
        model = ensemble.AdaBoostClassifier()
        fitted = "estimator_", "estimators_", "estimator_weights_", "estimator_errors_"
        seen = "classes_", "n_classes_", "n_features_in_", "feature_names_in_"
        for name in (*model.get_params(), *fitted, *seen):
            if hasattr(self, name):
                setattr(model, name, copy.deepcopy(getattr(self, name)))
        return model

    def decision_function(self, X: Any) -> Floats:
        """As in scikit-learn. For two classes, twice the normalised vote for `classes_[1]`."""
        vote, X = self._vote_and_rows(X)
        return _decision(vote.tally(X), vote.steps.sum(), self._total_weight())

    def predict(self, X: Any) -> Array:
        vote, X = self._vote_and_rows(X)
        return self.classes_.take(winners(vote.tally(X)))

    def predict_proba(self, X: Any) -> Floats:
        return _probabilities(self.decision_function(X))

    def predict_log_proba(self, X: Any) -> Floats:
        return np.log(self.predict_proba(X))

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        vote, X = self._vote_and_rows(X)
        return map(_decision, vote.staged_tally(X), vote.steps.cumsum(), abs(vote.steps).cumsum())

    def staged_predict(self, X: Any) -> Iterator[Array]:
        vote, X = self._vote_and_rows(X)
        return (self.classes_.take(winners(tally)) for tally in vote.staged_tally(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        return map(_probabilities, self.staged_decision_function(X))

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        for predicted in self.staged_predict(X):
            yield accuracy_score(y, predicted, sample_weight=sample_weight)

    def _total_weight(self) -> float:
        return np.abs(self.estimator_weights_).sum() or 1.0

    def _vote_and_rows(self, X: Any) -> tuple[Ensemble, Any]:
        check_is_fitted(self, "ensemble_")
        vote = vote_of(self)
        allow_nd = isinstance(self.ensemble_.voters, FittedEstimators)
        check_finite = not isinstance(vote.voters, Hyperplanes)  # those check it as they vote
        options = {"allow_nd": allow_nd, "ensure_all_finite": check_finite}
        return vote, validate_data(self, X, reset=False, **options, **_INPUT)

    def __len__(self) -> int:
        return len(vars(self).get("estimators_", self.ensemble_.steps))

    def __getitem__(self, index: Any) -> Any:
        return self.estimators_[index]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def vote_of(model: Any) -> Ensemble:
    """The vote that a fitted AdaBoost model, ours or scikit-learn's, predicts with.

    People prune a model by editing `estimators_` and `estimator_weights_`, so those decide.
    """
    steps = np.array(model.estimator_weights_, np.float64)
    if isinstance(model, AdaBoostClassifier):
        fitted = model.ensemble_
        if "estimators_" not in vars(model) and len(steps) >= len(fitted.steps):
            return replace(fitted, steps=steps[: len(fitted.steps)])
        stop_reason, rows = fitted.stop_reason, fitted.rows
    else:
        stop_reason, rows = "", None
        steps *= -1 if steps.sum() < 0 else 1  # scikit-learn divides by that sum
    rounds = min(len(steps), len(model.estimators_))
    if not rounds:
        raise ValueError("The model's estimators_ or estimator_weights_ is empty.")
    voters = FittedEstimators(model.classes_, model.estimators_[:rounds])
    errors = np.resize(model.estimator_errors_, rounds)
    return Ensemble(voters, steps[:rounds], errors, stop_reason, rows)


def _normalised_weights(given: Any, X: Any) -> Floats:
    if given is None:
        return np.broadcast_to(1 / X.shape[0], X.shape[0])  # which takes no memory
    weights = _check_sample_weight(given, X, dtype=np.float64, ensure_non_negative=True)
    # Scaling by a power of two is exact, and keeps the sum finite.
    weights = np.ldexp(weights, -np.frexp(weights.max())[1])
    return weights / weights.sum()


def _are_plainly_classes(values: Array) -> bool:
    kind = values.dtype.kind
    is_discrete = kind in "biuU" or (kind == "f" and not (values % 1).any())
    return is_discrete and len(values) <= 20  # more could be a regression target


def _decision(tally: Floats, sum_of_steps: float, total_weight: float) -> Floats:
    """scikit-learn's scores: a vote counts 1 for its class, and -1 shared among the others."""
    if tally.ndim == 1:
        return tally / (total_weight / 2 or 1.0)
    others = tally.shape[1] - 1
    if not others:
        return np.zeros_like(tally)
    return (tally - (sum_of_steps - tally) / others) / (total_weight or 1.0)


def _probabilities(decision: Floats) -> Floats:
    if decision.ndim == 1:
        return np.column_stack([expit(-decision), expit(decision)])
    return softmax(decision / max(decision.shape[1] - 1, 1), axis=1)
