"""Finds columns that give the label away. They are named, never removed."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from boostbound.data.columns import NUMBER, Column

_ALMOST_PERFECT = 0.02  # the mean of the two classes' errors, so that rare labels count
_ROWS_PER_CLASS, _FEWEST_PER_CLASS = 5000, 5


def find_leaks(columns: list[Column], positive: Any, train: Any, test: Any) -> dict[str, str]:
    """For each leaking column, whether its "value" or its "emptiness" predicts the label."""
    if min(positive[test].sum(), (~positive[test]).sum()) < _FEWEST_PER_CLASS:
        return {}
    train, test = _capped(train, positive), _capped(test, positive)
    leaks = {}
    for column in columns:
        if column.kind == NUMBER:
            blank, scores = np.isnan(column.values), column.values
        else:
            blank, codes = column.values == "", column.values.codes
            rates = pd.Series(positive[train]).groupby(codes[train]).mean()
            scores = rates.reindex(range(len(column.values.categories))).to_numpy()[codes]
        if column.blanks and _predicts(blank, positive, train, test):
            leaks[column.name] = "emptiness"
        elif _predicts(scores, positive, train, test):
            leaks[column.name] = "value"
    return leaks


def _capped(rows: Any, positive: Any) -> Any:
    return np.concatenate([rows[positive[rows] == side][:_ROWS_PER_CLASS] for side in (0, 1)])


def _predicts(scores: Any, positive: Any, train: Any, test: Any) -> bool:
    tree = DecisionTreeClassifier(max_leaf_nodes=4, class_weight="balanced", random_state=0)
    wrong = tree.fit(scores[train, None], positive[train]).predict(scores[test, None])
    wrong = wrong != positive[test]
    return bool(wrong[positive[test]].mean() + wrong[~positive[test]].mean() <= 2 * _ALMOST_PERFECT)
