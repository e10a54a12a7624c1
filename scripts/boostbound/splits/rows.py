"""The rows of one fit."""

from collections.abc import Callable
from typing import Any, NamedTuple

from boostbound.bounds.held_out import HeldOutRows
from boostbound.model.vote import Flags

FRESH_ROWS = 200_000  # of a generator, on which an error is nearly the true one
_ALL = slice(None)


class Split(NamedTuple):
    """Labels are class numbers. Of two classes, the second is the positive one."""

    X_train: Any
    y_train: Any
    X_test: Any
    y_test: Any
    held_out: HeldOutRows = HeldOutRows()
    # One row of each group, for the certificates that need independent rows.
    train_picks: Any = _ALL
    test_picks: Any = _ALL
    # Why no promise is justified, given which test rows the model got wrong.
    objection: Callable[[Flags], str | None] = lambda wrong: None
