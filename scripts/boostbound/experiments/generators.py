"""Synthetic rows, drawn afresh for each fit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.datasets import make_classification, make_hastie_10_2
from sklearn.model_selection import train_test_split

from boostbound.splits import FRESH_ROWS
from boostbound.splits.rows import Rows, Split


class _RememberingState(np.random.RandomState):
    """scikit-learn's random stream, which keeps its last long run of normal numbers.

    Along a sweep over d each draw's noise continues the last one's, so only the tail is new.
    """

    _start: tuple[Any, ...] = ()
    _end: Any = None
    _numbers = np.empty(0)

    def standard_normal(self, size: Any = None) -> Any:
        count = int(np.prod(size))
        _, key, *rest = self.get_state()
        start = (np.asarray(key).tobytes(), *rest)
        if start == self._start and count >= len(self._numbers):
            self.set_state(self._end)
            tail = super().standard_normal(count - len(self._numbers))
            numbers = np.concatenate([self._numbers, tail])
        else:
            numbers = super().standard_normal(count)
            if 4 * count < len(self._numbers):  # a short run is the informative columns, not noise
                return numbers.reshape(size)
        self._start, self._end, self._numbers = start, self.get_state(), numbers
        return numbers.reshape(size)


class Generator:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings = settings
        self._stream: np.random.RandomState = _RememberingState()
        self._fresh: tuple[int, Any, Any] | None = None
        self._own = None
        if "options" in settings["options"]:  # only a user's generator has the setting `options`
            # Imported late, so that the built-in generators' fits do not depend on it.
            from boostbound.experiments.own_generators import OwnGenerator

            self._own = OwnGenerator(settings["generator"], settings["options"]["options"])
            self._stream = np.random.RandomState(0)

    def draw(self, m: int, d: int, repeat: int, test_size: int) -> Split:
        data_seed, split_seed = self._seeds(repeat)
        self._stream.seed(data_seed)
        X, y, classes = self._rows(m + test_size, d, self._stream)
        X = X[:, : d - 1]
        rows = np.arange(len(X))
        train, test = train_test_split(rows, test_size=test_size, random_state=split_seed)
        return Split(Rows(X[train], y[train], classes), Rows(X[test], y[test], classes))

    def _seeds(self, repeat: int) -> tuple[Any, int]:
        """The seed for drawing the rows, and the seed for splitting them."""
        data_seed, seed = self._settings["data_seed"], self._settings["split_seed"]
        if not self._settings.get("replication"):
            return data_seed + repeat, seed
        # With seed + repeat, two neighbouring seeds would share all but one of their draws.
        *of_rows, of_split = np.random.SeedSequence([seed, data_seed, repeat]).generate_state(5)
        return of_rows, int(of_split)

    def fresh(self, d: int) -> Rows:
        """A large sample, independent of every draw, on which an error is nearly the true one."""
        made_for = d if self._own else 0  # only the rows of a user's generator depend on d
        if self._fresh is None or self._fresh[0] != made_for:
            stream = np.random.RandomState([self._settings["data_seed"], 1])
            X, y, _ = self._rows(FRESH_ROWS, d, stream)
            self._fresh = made_for, np.asfortranarray(X), y  # stumps read it a column at a time
        _, X, y = self._fresh
        return Rows(X[:, : d - 1], y)

    def _rows(self, count: int, d: int, stream: np.random.RandomState) -> tuple[Any, Any, int]:
        """Draws rows, and returns their features, their labels and the number of classes."""
        options, classes = self._settings["options"], 2
        if self._settings["generator"] == "make_classification":  # it flips labels itself
            X, y = make_classification(count, d - 1, shuffle=False, random_state=stream, **options)
            return X, y > 0, classes
        if self._own:
            X, y = self._own.draw(count, d, stream)
            classes = max(self._settings["classes"], int(y.max()) + 1)
        else:
            X, y = make_hastie_10_2(count, random_state=stream)
        if options["flip_y"]:  # drawn last, so that every level of noise has the same rows
            is_noise = stream.random(count) < options["flip_y"]
            y = np.where(is_noise, stream.randint(classes, size=count), y)
        return X, (y > 0 if classes == 2 else y), classes
