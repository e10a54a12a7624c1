"""The rows of one fit."""

from typing import Any, NamedTuple


class Split(NamedTuple):
    """Labels are true for the positive class."""

    X_train: Any
    y_train: Any
    X_test: Any
    y_test: Any
