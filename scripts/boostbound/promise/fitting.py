"""From a table to a model with a promise, without the workflow."""

import hashlib
import os
import warnings
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from boostbound.boosting.base_learners import complete_learner, usual_rounds
from boostbound.errors import UserError
from boostbound.promise.assessing import Aims, assess, check_recall
from boostbound.promise.model import Model, as_source
from boostbound.promise.notices import model_notices
from boostbound.promise.preparation import examine
from boostbound.promise.training import Recipe, train
from boostbound.splits.dividing import Divided
from boostbound.tables.formats.source import content_digest
from boostbound.tables.options import Reading
from boostbound.tables.table import Table


def fit(
    table: Any,
    label: Any,
    *,
    positive: Any = None,
    drop: Any = (),
    text: Any = (),
    group: Any = None,
    time: Any = None,
    independent: bool = False,
    test: Any = None,
    learner: str | Mapping[str, Any] = "auto",
    recall: float | None = None,
    delta: float = 0.05,
    seed: int = 42,
    header: bool = True,
    sheet: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Model:
    """A boosted model of `label`, with an error that is promised with probability 1 - delta.

    `table` is a DataFrame or a path. `test` is the share of it to hold out, or a second table.
    docs/your-data.md has the other options, which are those of `boostbound study`. It warns of
    the serious ones among the model's `notices`.
    """
    share: Any = test if isinstance(test, Real) else None
    for name, value, lowest in (
        ("delta", delta, 1e-12),
        ("recall", recall, 1e-12),
        ("test", share, 0),
    ):
        if value is not None and not (isinstance(value, Real) and lowest <= float(value) < 1):
            raise UserError(f"{name} must lie between 0 and 1; got {value!r}.")
    if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**31):
        raise UserError(f"seed must be a whole number from 0 to {2**31 - 1}; got {seed!r}.")
    try:
        learner = complete_learner(learner)
    except ValueError as error:
        raise UserError(f"learner: {error}") from None

    reading = Reading(label, positive, drop, text, group, time, header, sheet, encoding, decimal)
    second = None if test is None or share is not None else as_source(test)
    share = float(share) if share is not None else 0.5 if recall else "auto"
    options = vars(reading) | {"independent": independent, "test": share}
    prepared = examine(source := as_source(table), options, int(seed), second)
    hashes = [
        content_digest(each) if isinstance(each, Path) else _digest(prepared.table)
        for each in (source, second)
        if each is not None
    ]
    recipe = Recipe(learner, int(seed), usual_rounds(learner["estimator"]))
    aims = Aims(recipe, float(delta), recall and float(recall), options, *hashes)
    model = fit_divided(prepared.for_model(), aims, os.cpu_count() or 1)
    for notice in model_notices(model.facts):
        if notice.is_serious:
            warnings.warn(notice.text, stacklevel=2)
    return model


def fit_divided(divided: Divided, aims: Aims, threads: int) -> Model:
    check_recall(divided, aims)  # to fail before the fit
    return assess(train(divided, aims.recipe, aims.delta, threads), divided, aims)


def _digest(table: Table) -> str:
    """A DataFrame has no bytes of its own, so this hashes what was read from it."""
    found = hashlib.sha256(table.labels.codes.tobytes())
    for column in table.used:
        found.update(column.name.encode() + pd.util.hash_array(column.values).tobytes())
    return found.hexdigest()
