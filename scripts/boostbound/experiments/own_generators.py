"""A user's own generator, and the checks on what it gives."""

import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from boostbound import plugins
from boostbound.errors import UserError

_TRIAL_ROWS, _MOST_CLASSES = 2000, 1000


class OwnGenerator:
    """A plugin `f(rows, stream, **options)`, or a class used as `C(**options)(rows, stream)`."""

    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self._plugin = plugins.require(name, "generator")
        found = self._plugin.load()
        with self._plugin.running():
            self._call = found(**options) if isinstance(found, type) else partial(found, **options)
            parameter = inspect.signature(self._call).parameters.get("features")
        self._features = None if "features" in options else parameter

    def draw(self, rows: int, d: int | None, stream: np.random.RandomState) -> tuple[Any, Any]:
        """The rows, and their class numbers."""
        with self._plugin.running():
            if not d and self._features and self._features.default is self._features.empty:
                raise UserError("it takes features, so the experiment needs d.")
            width = {"features": d - 1} if d and self._features else {}
            X, y = _checked(self._call(rows, stream, **width), rows)
            if d and X.shape[1] < d - 1:
                raise UserError(f"it gave {X.shape[1]} features, and d = {d} needs {d - 1}.")
        return X, y

    def trial(self, d: int | None) -> tuple[int, int]:
        """Counts the features and classes, and checks that the seed alone decides each draw."""
        seeds = 0, 0, 1
        draws = [self.draw(_TRIAL_ROWS, d, np.random.RandomState(seed)) for seed in seeds]
        first, again, other = (np.column_stack(each) for each in draws)
        with self._plugin.running():
            if not np.array_equal(first, again) or np.array_equal(first, other):
                raise UserError("it must take all of its randomness from its second argument.")
        return draws[0][0].shape[1], max(2, *(int(y.max()) + 1 for _, y in draws))


def _checked(drawn: Any, rows: int) -> tuple[Any, Any]:
    if not (isinstance(drawn, tuple | list) and len(drawn) == 2):
        raise UserError("it must return two things, X and y.")
    X, y = np.array(drawn[0], float), np.asarray(drawn[1])
    if X.ndim != 2 or len(X) != rows or not X.size or y.shape != (rows,):
        raise UserError(f"for {rows} rows it gave X of shape {X.shape} and y of shape {y.shape}.")
    if not np.isfinite(X).all():
        raise UserError("its X holds a value that is no finite number.")
    if y.dtype.kind in "if" and np.isin(y, (-1, 1)).all():
        y = y > 0
    if y.dtype.kind not in "biuf" or not np.isin(y, np.arange(_MOST_CLASSES)).all():
        raise UserError(f"its y must be booleans, -1 and 1, or classes 0 to {_MOST_CLASSES - 1}.")
    return X, y.astype(np.intp)
