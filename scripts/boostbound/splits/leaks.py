"""Finds columns that give the label away. They are named, never removed."""

from typing import Any

import numpy as np

from boostbound.tables.columns import NUMBER, Column

_ALMOST_PERFECT = 0.02  # the mean of the two classes' errors, so that rare labels count
_ROWS_PER_CLASS, _FEWEST_PER_CLASS, _CLASSES = 5000, 5, 4


def find_leaks(columns: list[Column], labels: Any, train: Any, test: Any) -> dict[str, str]:
    """For each leaking column, whether its "value" or its "emptiness" predicts the label.

    With more than two classes, a column must tell each of the commonest classes from the rest.
    """
    if not len(test):
        train, test = np.array_split(train, 2)
    commonest = np.argsort(-np.bincount(labels), kind="stable")[:_CLASSES]
    found: dict[str, str] = {}
    classes = commonest if len(commonest) > 2 else [1]
    for each in classes:
        found = _leaks(columns, labels == each, train, test)
        columns = [column for column in columns if column.name in found]
    return found


def _leaks(columns: list[Column], positive: Any, train: Any, test: Any) -> dict[str, str]:
    if min(positive[test].sum(), (~positive[test]).sum()) < _FEWEST_PER_CLASS:
        return {}
    train, test = _capped(train, positive), _capped(test, positive)
    weights = _signed_weights(positive[train]), _signed_weights(positive[test])
    leaks = {}
    for column in columns:
        if column.blanks:
            blank = np.isnan(column.values) if column.kind == NUMBER else column.values == ""
            if _predicts(blank[train].astype(float), blank[test].astype(float), *weights):
                leaks[column.name] = "emptiness"
                continue
        if column.kind == NUMBER:
            scores = column.values[train], column.values[test]
        else:  # a category scores 1 or -1, by the class that its training rows lean to
            codes, size = column.values.codes, len(column.values.categories)
            leaning = np.sign(np.bincount(codes[train], weights[0], size))
            scores = leaning[codes[train]], leaning[codes[test]]
        if _predicts(*scores, *weights):
            leaks[column.name] = "value"
    return leaks


def _capped(rows: Any, positive: Any) -> Any:
    return np.concatenate([rows[positive[rows] == side][:_ROWS_PER_CLASS] for side in (0, 1)])


def _signed_weights(positive: Any) -> Any:
    """The positive rows add up to 1, and the negative ones to -1."""
    return np.where(positive, 1 / max(positive.sum(), 1), -1 / max((~positive).sum(), 1))


def _predicts(train: Any, test: Any, train_weights: Any, test_weights: Any) -> bool:
    """Whether the best four intervals for the training rows are almost perfect on the test rows."""
    blank = np.isnan(train)
    values, places = np.unique(train[~blank], return_inverse=True)
    below = np.append(0, np.bincount(places, train_weights[~blank]).cumsum())
    _, sign, cuts = max(_best_cuts(below, sign) for sign in (1, -1))
    edges = np.concatenate([[-np.inf], (values[1:] + values[:-1]) / 2, [np.inf]])
    votes = np.where(np.searchsorted(edges[cuts], test) % 2, -sign, sign)
    votes[np.isnan(test)] = 1 if train_weights[blank].sum() > 0 else -1
    return bool(abs(test_weights[votes * test_weights < 0]).sum() <= 2 * _ALMOST_PERFECT + 1e-12)


def _best_cuts(below: Any, sign: int) -> tuple[float, int, list[int]]:
    """The gain, sign and best three cuts, if the intervals vote `sign` and `-sign` in turn."""
    # `below` is the weight below each cut. Each array has the best gain by its last cut.
    one = sign * below
    two = np.maximum.accumulate(one) - one
    three = np.maximum.accumulate(two) + one
    third = int(three.argmax())
    second = int(two[: third + 1].argmax())
    return 2 * three[third] - one[-1], sign, [int(one[: second + 1].argmax()), second, third]
