"""The scorecard as a scikit-learn estimator."""

import warnings
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from boostbound.errors import UserError
from boostbound.groups.comparing import SearchedRows, firsts
from boostbound.groups.copies import find_copies, find_multiples, find_partial_copies
from boostbound.learners.scorecard.fitting import fit_scorecard
from boostbound.learners.scorecard.grid import Values
from boostbound.model.vote import Array, Floats
from boostbound.tables.columns import NUMBER, TEXT, Column


class ScorecardClassifier(ClassifierMixin, BaseEstimator):
    """A table of integer points for two classes, with a bound on its error that needs no test set.

    `X` is an array or a DataFrame, whose columns hold numbers or text and may have blanks.

    Parameters
    ----------
    delta : float, default 0.05
        The chance that the certificate fails.
    random_state : int, default 0
        Chooses the reserved rows. Keeping the best of k seeds needs delta / k.

    Attributes
    ----------
    certificate_ : float, or None after `sample_weight`
        At least the error on new rows, with confidence 1 - delta, if all rows are independent
        draws from one source. Plain copies of a row are left out, with a warning.
    card_ : Card
        The rules, which `str(model)` prints.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "delta": [Interval(Real, 0, 1, closed="neither")],
        "random_state": ["random_state"],
    }

    def __init__(self, delta: float = 0.05, random_state: Any = 0) -> None:
        self.delta = delta
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._validate_params()
        table = _table(X)
        validate_data(self, table, y, skip_check_array=True)
        classes, positive = _two_classes(y)
        check_consistent_length(table, positive)
        names = [name if isinstance(name, str) else f"x{name}" for name in table.columns.tolist()]
        readers = [_categories if _is_text(column) else _numbers for _, column in table.items()]
        values = _values(table, readers)
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)

        if sample_weight is None:
            kept, weights = _without_copies(names, values, positive, int(seed)), None
        else:
            weights = _check_sample_weight(
                sample_weight, positive, dtype=np.float64, ensure_non_negative=True
            )
            kept = np.flatnonzero(weights)
            weights = weights[kept]
        values = [cells[kept] for cells in values]
        card = fit_scorecard(names, values, positive[kept], self.delta, int(seed), weights)
        used = {rule.column for rule in card.rules}
        self._readers = [readers[at] if name in used else _unread for at, name in enumerate(names)]
        self.card_, self.classes_ = card, classes
        self.certificate_ = card.certificate(self.delta) if weights is None else None
        return self

    def decision_function(self, X: Any) -> Floats:
        """Each row's total of points. Above 0 means `classes_[1]`."""
        check_is_fitted(self, "card_")
        table = _table(X)
        validate_data(self, table, reset=False, skip_check_array=True)
        return self.card_.score(_values(table, self._readers)).astype(np.float64)

    def predict(self, X: Any) -> Array:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(np.intp)]

    def predict_proba(self, X: Any) -> Floats:
        scores = self.decision_function(X)
        chances = self.card_.probability(scores)
        return np.column_stack([1 - chances, chances])

    def __str__(self) -> str:
        if not hasattr(self, "card_"):
            return repr(self)
        return self.card_.text(yes=str(self.classes_[1]), no=str(self.classes_[0]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _two_classes(y: Any) -> tuple[Array, Array]:
    y = column_or_1d(y, warn=True)
    if pd.isna(y).any():
        raise UserError("Input y contains NaN or a blank. Leave out the rows without a label.")
    check_classification_targets(y)
    classes, numbers = np.unique(y, return_inverse=True)
    if len(classes) > 2:
        raise UserError(
            f"Only binary classification is supported; y has {len(classes)} classes. "
            "A scorecard needs two classes, so set one against the rest."
        )
    return classes, numbers == 1


def _without_copies(names: list[str], values: list[Values], positive: Array, seed: int) -> Array:
    """One random row of each set of copies, which would otherwise pass for more evidence."""
    columns = [
        Column(name, TEXT if isinstance(cells, pd.Categorical) else NUMBER, values=cells)
        for name, cells in zip(names, values, strict=True)
    ]
    rows, kept = SearchedRows(columns, positive.astype(np.intp), seed), np.arange(len(positive))
    for check in find_multiples, find_copies, find_partial_copies:
        if finding := check(rows, kept):
            shuffled = rows.stream.permutation(kept)
            kept = np.sort(shuffled[firsts(finding.groups[shuffled])])
    if copies := len(positive) - len(kept):
        warnings.warn(
            f"{copies:,} of the {len(positive):,} rows are copies of others and were left out. "
            "The card and its certificate count each original once.",
            stacklevel=3,
        )
    return kept


def _table(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    names = getattr(X, "columns", None)
    if isinstance(X, list | tuple):  # NumPy would turn the numbers beside a text into text
        X = np.array(X, dtype=object)
    X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
    return pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X, columns=names, copy=False)


def _is_text(column: pd.Series) -> bool:
    """Mixed columns are refused, so a column's type is not learnt and costs the bound nothing."""
    if column.dtype == object:
        return pd.api.types.infer_dtype(_filled(column)) == "string"
    return isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.is_string_dtype(column)


def _filled(column: pd.Series) -> pd.Series:
    cells = column.dropna().astype(object)
    return cells[cells != ""]


def _values(table: pd.DataFrame, readers: Sequence[Callable[[pd.Series], Values]]) -> list[Values]:
    return [read(column) for read, (_, column) in zip(readers, table.items(), strict=True)]


def _unread(column: pd.Series) -> Floats:
    return np.broadcast_to(np.nan, len(column))  # no rule uses the column, so blanks stand in


def _categories(column: pd.Series) -> pd.Categorical:
    """A blank turns a column's integers into floats, so 1.0 is the category 1."""
    codes, found = pd.factorize(column)
    whole = [int(v) if isinstance(v, float) and v.is_integer() else v for v in found.tolist()]
    return pd.Categorical([*map(str, whole), ""])[codes]


def _numbers(column: pd.Series) -> Floats:
    if column.dtype.kind in "mMc":
        raise UserError(
            f"The column {column.name!r} has the type {column.dtype}. "
            "Turn it into real numbers or text, or leave it out."
        )
    if column.dtype.kind not in "biuf":
        column = column.astype(object)
        if texts := [cell for cell in _filled(column) if isinstance(cell, str)]:
            raise UserError(
                f"The column {column.name!r} holds numbers, but also the text {texts[0]!r}. "
                "Make it all numbers and blanks, or all text."
            )
        column = column.mask(column.isna()).replace("", np.nan)
    if column.dtype.kind == "f" and column.dtype.itemsize == 4:
        # Read each number as it prints, since a single-precision 0.1 would widen to above 0.1.
        printed = pa.array(column.to_numpy(np.float32, na_value=np.nan)).cast(pa.string())
        return printed.cast(pa.float64()).to_numpy()
    return column.to_numpy(np.float64, na_value=np.nan)
