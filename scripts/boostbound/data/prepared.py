"""A table's encoded halves as they are stored, and the samples that fits take from them."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from boostbound.data.split import Split


class Prepared(NamedTuple):
    halves: Split
    independent_test_rows: Any
    description: dict[str, Any]

    def save(self, path: Path) -> None:
        arrays = {name: _narrowed(array) for name, array in self.halves._asdict().items()}
        description = np.frombuffer(json.dumps(self.description).encode(), np.uint8)
        np.savez(path, independent=self.independent_test_rows, description=description, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            halves = Split(*(stored[name] for name in Split._fields))
            return cls(halves, stored["independent"], load_description(path))


def load_description(path: Path) -> dict[str, Any]:
    with np.load(path) as stored:
        return json.loads(stored["description"].tobytes())


def _narrowed(array: Any) -> Any:
    """Every training job reads and checks this file, so it pays to keep it small."""
    if array.dtype.kind == "f":
        for dtype in (np.int8, np.float32):
            with np.errstate(invalid="ignore"):
                narrow = array.astype(dtype)
            if (narrow == array).all():
                return np.ascontiguousarray(narrow)
    return np.ascontiguousarray(array)


class Projection(NamedTuple):
    """From encoded rows to the features that a model sees."""

    kept: Any
    centre: Any = None
    spread: Any = None

    def apply(self, X: Any) -> Any:
        X = np.array(X[:, self.kept], np.float64, order="C")
        if self.centre is not None:
            X -= self.centre
            X /= self.spread
        return X


class Sampler:
    """The first rows of each half, which later repeats reshuffle, on the best-ranked features."""

    def __init__(self, prepared: Prepared, ranking: list[int] | None, scale: bool, seed: int):
        self.prepared = prepared
        self._ranking, self._scale, self._seed = ranking, scale, seed
        self._last: tuple[tuple[int, int], Split] | None = None

    @cached_property
    def _centre_and_spread(self) -> tuple[Any, Any]:
        columns = self.prepared.halves.X_train.T
        centre = np.array([column.mean(dtype=np.float64) for column in columns])
        spread = np.array([column.std(dtype=np.float64) for column in columns])
        return centre, np.where(np.ptp(columns.astype(np.float32), axis=1) > 0, spread, 1.0)

    def projection(self, d: int) -> Projection:
        kept = slice(None) if self._ranking is None else self._ranking[: d - 1]
        if not self._scale:
            return Projection(kept)
        centre, spread = self._centre_and_spread
        return Projection(kept, centre[kept], spread[kept])

    def draw(self, m: int, d: int, repeat: int, test_size: int) -> Split:
        if self._last is None or self._last[0] != (d, repeat):
            self._last = None  # frees the old rows first
            self._last = (d, repeat), self._whole_halves(d, repeat)
        X_train, y_train, X_test, y_test = self._last[1]
        return Split(X_train[:m], y_train[:m], X_test[:test_size], y_test[:test_size])

    def independent_test_sample(self, d: int) -> tuple[Any, Any]:
        rows, halves = self.prepared.independent_test_rows, self.prepared.halves
        return self.projection(d).apply(halves.X_test[rows]), halves.y_test[rows]

    def _whole_halves(self, d: int, repeat: int) -> Split:
        X_train, y_train, X_test, y_test = self.prepared.halves
        stream = np.random.RandomState([self._seed, repeat])
        train, test = (
            stream.permutation(len(y)) if repeat else slice(None) for y in (y_train, y_test)
        )
        project = self.projection(d).apply
        return Split(project(X_train[train]), y_train[train], project(X_test[test]), y_test[test])
