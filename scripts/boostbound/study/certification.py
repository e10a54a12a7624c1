"""Certificates for a model that the user has fitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble as sklearn_ensemble
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from boostbound.boosting.estimator import AdaBoostClassifier
from boostbound.boosting.interface import Array, Flags
from boostbound.boosting.learners import FittedEstimators
from boostbound.boosting.loop import Ensemble
from boostbound.bounds.certificates import CERTIFICATES, best_rounding, certificates
from boostbound.study import evidence
from boostbound.study.classifiers import Upstream, describe_class
from boostbound.study.rounding import RoundedVote


def certify(
    model: Any,
    X: Any,
    y: Any,
    X_test: Any = None,
    y_test: Any = None,
    delta: float = 0.05,
    *,
    features_before_selection: int | None = None,
    vc_dimension: int | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Upper bounds on the true error of a fitted two-class AdaBoost model, ours or scikit-learn's.

    `X` and `y` are its training rows. `X_test` and `y_test` must have had no part in making or
    choosing it. All rows must be independent. If features were selected with the training rows in
    view, say how many there were. `vc_dimension` is for a base classifier other than a perceptron
    or a tree of limited depth. `seed` picks the rows that the `occam` code reserves.

    Returns a row for each bound, with its `value`, the `model` that it is for, whether it is
    `certified`, and otherwise the `reason`. Each row holds with probability 1 - delta on its own,
    so quote `best`, not the least of them.
    """
    if (X_test is None) != (y_test is None):
        raise ValueError("Give both X_test and y_test, or neither.")
    ensemble = _ensemble_of(model)
    X, positive = _checked_sample(model, X, y)
    fit, _ = _measure(model, ensemble, X, positive, features_before_selection, vc_dimension, seed)
    margins = np.empty(0)
    if X_test is not None:
        X_test, test_positive = _checked_sample(model, X_test, y_test)
        if np.array_equal(X, X_test):
            raise ValueError("X_test is the training sample, so it is not held out.")
        margins = evidence.margins_of(ensemble.tally(X_test), test_positive, ensemble.steps)
    fit |= evidence.held_out_evidence(margins, ensemble.steps)
    return pd.DataFrame(certificates(fit, delta, CERTIFICATES))


@dataclass(frozen=True)
class RoundedModel:
    """The model that the `occam` certificate is for."""

    vote: RoundedVote
    original: Any

    def decision_function(self, X: Any) -> Array:
        return self.vote.tally(_checked_rows(self.original, X))

    def predict(self, X: Any) -> Array:
        return self.original.classes_.take(self.decision_function(X) > 0)


def rounded_model(
    model: Any,
    X: Any,
    y: Any,
    delta: float = 0.05,
    *,
    features_before_selection: int | None = None,
    seed: int = 0,
) -> RoundedModel:
    """The model that `certify`, given the same arguments, certifies in its `occam` row."""
    ensemble = _ensemble_of(model)
    X, positive = _checked_sample(model, X, y)
    fit, candidates = _measure(model, ensemble, X, positive, features_before_selection, None, seed)
    return RoundedModel(candidates[best_rounding(fit, delta)[1]], model)


def _ensemble_of(model: Any) -> Ensemble:
    if not isinstance(model, AdaBoostClassifier | sklearn_ensemble.AdaBoostClassifier):
        raise TypeError(f"Expected an AdaBoostClassifier; got a {type(model).__name__}.")
    check_is_fitted(model, "classes_")
    if len(model.classes_) != 2:
        raise ValueError(f"The bounds are for two classes; the model has {len(model.classes_)}.")
    if isinstance(model, AdaBoostClassifier):
        return model.ensemble_
    rounds, voters = len(model.estimators_), FittedEstimators(model.classes_[1], model.estimators_)
    return Ensemble(voters, model.estimator_weights_[:rounds], model.estimator_errors_[:rounds], "")


def _checked_rows(model: Any, X: Any) -> Array:
    X = validate_data(model, X, reset=False, accept_sparse="csr")
    return X if isinstance(X, np.ndarray) else X.toarray()


def _checked_sample(model: Any, X: Any, y: Any) -> tuple[Array, Flags]:
    X, y = _checked_rows(model, X), column_or_1d(y)
    if len(y) != len(X):
        raise ValueError(f"X has {len(X)} rows but y has {len(y)} labels.")
    if unknown := set(pd.unique(y).tolist()) - set(model.classes_.tolist()):
        raise ValueError(f"y has labels that the model does not know: {list(unknown)[:5]}.")
    return X, np.asarray(y == model.classes_[1])


def _measure(
    model: Any,
    ensemble: Ensemble,
    X: Array,
    positive: Flags,
    offered: int | None,
    vc_dimension: int | None,
    seed: int,
) -> tuple[dict[str, Any], list[RoundedVote]]:
    features = X.shape[1]
    if offered is not None and offered < features:
        raise ValueError(f"features_before_selection is {offered}, but X has {features}.")
    if vc_dimension is not None and vc_dimension < 1:
        raise ValueError(f"vc_dimension must be at least 1; got {vc_dimension}.")
    upstream, negates = Upstream(offered or features), not getattr(model, "early_stop", True)
    margins = evidence.margins_of(ensemble.tally(X), positive, ensemble.steps)
    fit = {"status": "ok", **evidence.training_evidence(margins, len(ensemble.steps))}
    fit |= describe_class(model.estimator_, features, vc_dimension, negates, upstream)
    of_stumps, rounded = evidence.stump_evidence(ensemble, X, positive, upstream, seed)
    return fit | of_stumps, rounded
