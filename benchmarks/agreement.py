"""Whether our model is scikit-learn's."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

SAME, TIE = "same", "tie"


def fit_or_none(model: Any, X: Any, y: Any, weights: Any = None) -> Any:
    """None where the first learner is no better than chance."""
    try:
        return model.fit(X, y, weights)
    except ValueError as error:
        if "worse than random" not in str(error):
            raise
        return None


def compare(ours: Any, theirs: Any, X: Any, y: Any, X_new: Any, weights: Any = None) -> str:
    """SAME, or TIE where stumps part at a tie. Any other difference is an AssertionError."""
    if ours is None or theirs is None:
        assert ours is theirs, "only one of them could be fitted"
        return SAME
    if isinstance(ours.estimator_, DecisionTreeClassifier) and _part_at_tie(
        ours, theirs, X, y, weights
    ):
        return TIE
    assert len(ours) == len(theirs), f"{len(ours)} rounds against {len(theirs)}"
    np.testing.assert_allclose(ours.estimator_errors_, theirs.estimator_errors_, rtol=0, atol=1e-9)
    for one, other in zip(ours.estimators_, theirs.estimators_, strict=True):
        if hasattr(one, "coef_"):
            np.testing.assert_array_equal(one.coef_, other.coef_)
            np.testing.assert_array_equal(one.intercept_, other.intercept_)
            np.testing.assert_array_equal(one.n_iter_, other.n_iter_)
    for rows in (X, X_new):
        decision = theirs.decision_function(rows)
        np.testing.assert_allclose(ours.decision_function(rows), decision, rtol=0, atol=1e-9)
        # Stumps' steps agree to rounding only, which can tip a vote that is tied on paper.
        clear = np.abs(decision) > 1e-12 if hasattr(one, "tree_") else slice(None)
        np.testing.assert_array_equal(ours.predict(rows)[clear], theirs.predict(rows)[clear])
    return SAME


def _part_at_tie(ours: Any, theirs: Any, X: Any, y: Any, weights: Any) -> bool:
    """Finds the first round that differs, and demands that both choices are equally good."""
    weights = np.ones(len(y)) if weights is None else np.array(weights, float)
    for one, other, step in zip(ours, theirs, theirs.estimator_weights_, strict=False):
        weights = np.maximum(weights / weights.sum(), np.finfo(float).eps * (weights > 0))
        wrong = other.predict(X) != y
        same_split = (one.tree_.feature[0], one.tree_.threshold[0]) == (
            other.tree_.feature[0],
            other.tree_.threshold[0],
        )
        if not same_split or ((one.predict(X) != y) != wrong).any():
            gap = _impurity(one, X, y, weights) - _impurity(other, X, y, weights)
            assert abs(gap) < 1e-12, f"the splits' impurities differ by {gap}"
            if same_split:
                assert abs(weights @ wrong - weights @ (one.predict(X) != y)) < 1e-12
            return True
        weights = weights * np.exp(step * wrong)
    if len(ours) != len(theirs):  # an error of one half, to within rounding
        longer = max(ours, theirs, key=len)
        assert abs(longer.estimator_errors_[min(len(ours), len(theirs))] - 0.5) < 1e-12
        return True
    return False


def _impurity(tree: Any, X: Any, y: Any, weights: Any) -> float:
    leaves, positive = tree.apply(X), y == tree.classes_[1]
    sides = [
        (weights[(leaves == leaf) & positive].sum(), weights[leaves == leaf].sum())
        for leaf in set(leaves)
    ]
    return sum(2 * part * (whole - part) / whole for part, whole in sides if whole)
