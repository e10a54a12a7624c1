"""Inputs for the benchmark and for the agreement tests, all drawn from one random stream."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split

from boostbound.config.loading import load_settings
from boostbound.splits.prepared import prepare

Rows = tuple[Any, Any]
KINDS = ["gaussian", "integer", "binary", "tenths", "scaled", "duplicated", "float32", "fortran"]
LARGE_SWEEPS = ["sample_size", "dimension", "heart_sample_size"]
SETTINGS = load_settings({})


def heart_halves(path: Path, seed: int) -> tuple[Rows, Rows]:
    split = prepare(path, SETTINGS.datasets["heart"].reading(), seed).divide()
    train, test = ((np.ascontiguousarray(r.X), r.labels > 0) for r in (split.training, split.test))
    return train, test


def grid(experiment: str) -> list[tuple[int, int]]:
    """Every (m, d) of one of the default experiments, once for each repeat."""
    entry = SETTINGS.experiments[experiment]
    points = [(m, d) for each in entry.series for m in each.m for d in each.d or [22]]
    return points * entry.repeats


def sample_grid(experiment: str, count: int, rng: np.random.Generator) -> Iterator[tuple[int, int]]:
    """One random point from each of `count` equal stretches of the grid."""
    points = grid(experiment)
    for stretch in np.array_split(np.arange(len(points)), min(count, len(points))):
        yield points[rng.choice(stretch)]


def synthetic_halves(m: int, d: int, seed: int, class_sep: float = 1.0) -> tuple[Rows, Rows]:
    X, y = make_classification(
        2 * m, d - 1, flip_y=0.05, class_sep=class_sep, shuffle=False, random_state=seed
    )
    X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.5, random_state=42)
    return (X_train, y_train), (X_test, y_test)


def grid_halves(
    experiment: str, m: int, d: int, seed: int, heart: tuple[Rows, Rows] | None
) -> tuple[Rows, Rows]:
    dataset = SETTINGS.datasets[SETTINGS.experiments[experiment].series[0].dataset]
    if dataset.generator:
        return synthetic_halves(m, d, seed, dataset.class_sep)
    assert heart
    train, test = ((np.ascontiguousarray(X[:m, : d - 1]), y[:m]) for X, y in heart)
    return train, test


def odd_rows(
    kind: str, rows: int, features: int, rng: np.random.Generator, classes: int = 2
) -> Rows:
    """Data that is hard on exactness, with labels that a linear rule partly explains."""
    X = rng.normal(size=(rows, features))
    if kind == "duplicated":
        X = X[rng.integers(max(2, rows // 4), size=rows)]
    score = X[:, :3].sum(axis=1) + rng.normal(size=rows)
    y = score > np.median(score)
    if classes > 2:
        y = np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score)
    convert = {
        "integer": lambda: np.rint(X * rng.choice([2, 100])).astype(np.int64),
        "binary": lambda: (X > 0).astype(float),
        "tenths": lambda: X.round(1),
        "scaled": lambda: X * 10.0 ** rng.uniform(-8, 8, features),
        "float32": lambda: X.astype(np.float32),
        "fortran": lambda: np.asfortranarray(X.round(rng.choice([0, 8]))),
    }
    return convert.get(kind, lambda: X)(), y
