"""Checks that the rows handed to `certify` are what they are said to be."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc, gammaln

from boostbound.boosting.estimator import vote_of
from boostbound.boosting.scikit import module_for
from boostbound.bounds.growth import log_choose
from boostbound.model.vote import Array
from boostbound.splits.rows import Rows

_FALSE_ALARMS = 1e-4  # the share of honest splits that are taken for a leak
_REPLAYED_ROUNDS = 5


def was_fitted_on(model: Any, rows: Rows) -> bool | None:
    """Whether an AdaBoost model was fitted on these rows, or None where its parts cannot tell."""
    X, y, first = rows.X, model.classes_[rows.labels], model.estimators_[0]
    module = module_for(first)
    seen = module.rows_seen(first, X) if module else len(X)
    if not seen or len(X) != (vote_of(model).rows or seen):
        return False
    errors = model.estimator_errors_[model.estimator_errors_ < 1]
    if len(errors) != len(model.estimators_):  # a pruned model cannot be replayed
        return None
    if abs(errors[0] * len(X) - round(errors[0] * len(X))) > 1e-6:  # its rows had unequal weights
        return None
    weights, others = np.ones(len(X)), len(model.classes_) - 1
    voters = model.estimators_[:_REPLAYED_ROUNDS]
    for voter, error, step in zip(voters, errors, model.estimator_weights_, strict=False):
        wrong = voter.predict(X) != y
        if abs(weights @ wrong / weights.sum() - error) > 1e-7:
            return False
        with np.errstate(divide="ignore"):
            usual = model.learning_rate * np.log(others * (1 - error) / error)
        if not (np.isclose(step, usual) and abs(step) < 5):  # edited, or near the weights' floor
            return None
        weights *= np.exp(step * wrong)
    return True if len(voters) > 2 else None  # one or two errors can agree by chance


def shared_rows(X: Any, y: Array, X_test: Any, y_test: Array) -> int:
    """How many test rows are also training rows, or 0 if chance explains them."""
    cells = pd.concat([_cells(X), _cells(X_test)], ignore_index=True)
    rows = cells.assign(label=np.concatenate([y, y_test]))
    pattern = pd.factorize(pd.util.hash_pandas_object(rows, index=False))[0]
    in_train, in_test = (
        np.bincount(side, minlength=pattern.max() + 1) for side in np.split(pattern, [len(y)])
    )
    shared = int(in_test[in_train > 0].sum())
    if not shared:
        return 0
    # A column that never repeats a value on either side does not repeat one across them by chance.
    if any(each[: len(y)].is_unique and each[len(y) :].is_unique for _, each in cells.items()):
        return shared
    # Honest rows fall on either side at random, which fixes how often equal ones are parted.
    count, train_share = in_train + in_test, len(y) / len(rows)
    for fewest, most in ((2, 2), (3, 6)):  # pairs of equal rows, and then small sets of them
        chosen = (count >= fewest) & (count <= most)
        parted = np.count_nonzero(in_train[chosen] * in_test[chosen])
        chances = 1 - train_share ** count[chosen] - (1 - train_share) ** count[chosen]
        if parted and bdtrc(parted - 1, len(chances), chances.mean()) < _FALSE_ALARMS / 2:
            return shared
    # Where every pattern is common, a copy shows by having the very same count of each.
    ways = gammaln(count + 1).sum() - 2 * gammaln(in_train + 1).sum()
    is_unlikely = ways - log_choose(len(rows), len(y)) < np.log(_FALSE_ALARMS)
    return shared if (in_train == in_test).all() and is_unlikely else 0


def _cells(X: Any) -> pd.DataFrame:
    """X with all numbers in single precision, so that a copy in another precision is equal."""
    cells = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
    cells = cells.set_axis(range(cells.shape[1]), axis=1)
    numeric = cells.select_dtypes(["number", "bool"]).columns
    return cells.astype(dict.fromkeys(numeric, np.float32))
