"""The one path from a table to a model with a promise."""

import hashlib
import os
import warnings
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from boostbound.errors import UserError, option
from boostbound.groups.search import find_groups
from boostbound.learners.base import LearnerSettings, make_learner
from boostbound.learners.registry import DEFAULT_LEARNER, learner_settings
from boostbound.learners.training import train
from boostbound.promise.defaults import DELTA, SEED, check_share, usual_test_share
from boostbound.promise.description import Request
from boostbound.promise.model import Model, as_source
from boostbound.promise.notices import model_notices
from boostbound.promise.promising import check_recall, make_promise
from boostbound.splits.dividing import divide
from boostbound.tables.formats.source import content_digest
from boostbound.tables.options import Reading
from boostbound.tables.table import Table, read_table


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
    learner: str | Mapping[str, Any] = DEFAULT_LEARNER,
    recall: float | None = None,
    delta: float = DELTA,
    seed: int = SEED,
    header: bool = True,
    sheet: str | None = None,
    encoding: str = "utf-8",
    decimal: str | None = None,
) -> Model:
    """A boosted model of `label`, with an error that is promised with probability 1 - delta.

    `table` is a DataFrame or a path, and `label` names one of its columns. `test` is the share of
    the rows to hold out, or a second table. The other options are those of `boostbound study`.
    The serious ones among the model's `notices` are also given as warnings.

    >>> model = boostbound.fit("patients.csv", label="relapse", group="patient_id")
    >>> print(model.promise, model.reason)
    """
    _check_arguments(table, label, test, recall, delta, seed)
    source = as_source(table)
    test_source = None if isinstance(test, Real | None) else as_source(test)
    share = float(test) if isinstance(test, Real) else usual_test_share(recall)
    reading = Reading(label, positive, drop, text, group, time, header, sheet, encoding, decimal)
    settings = LearnerSettings(**learner_settings(learner, int(seed), delta=delta))

    table = read_table(source, reading, test_source)
    groups = find_groups(table, reading.group, reading.time, independent, settings.seed)
    split = divide(table, groups, share, settings.seed)
    hashes = {"sha256": _digest(source, table), "test_sha256": _digest(test_source, table)}
    request = Request(learner=settings, delta=delta, recall=recall, header=header, **hashes)
    check_recall(split.test, request)  # an impossible recall should fail before the slow fit
    scorer = train(make_learner(settings, threads=os.cpu_count() or 1), split.training)
    model = make_promise(scorer, split, request)

    for notice in model_notices(model.description):
        if notice.is_serious:
            warnings.warn(notice.text, stacklevel=2)
    return model


def _check_arguments(table: Any, label: Any, test: Any, recall: Any, delta: Any, seed: Any) -> None:
    is_label_data = isinstance(label, pd.Series | pd.DataFrame | np.ndarray | list)
    if isinstance(table, np.ndarray) or is_label_data:
        raise UserError(
            "fit takes one table and the name of its label column, not X and y. Put both in a "
            "DataFrame, as in fit(pd.DataFrame(X).assign(label=y), 'label')."
        )
    check_share("delta", delta)
    check_share("recall", recall)
    check_share("test", test if isinstance(test, Real) else None, may_be_zero=True)
    highest = 2**31 - 1
    if not (isinstance(seed, int | np.integer) and 0 <= seed <= highest):
        raise UserError(f"Give {option('seed')} a whole number from 0 to {highest}, not {seed!r}.")


def _digest(source: Any, table: Table) -> Any:
    """A DataFrame has no bytes of its own, so what was read from it is hashed."""
    if source is None or isinstance(source, Path):
        return content_digest(source) if source else None
    digest = hashlib.sha256(table.labels.codes.tobytes())
    for column in table.used:
        digest.update(column.name.encode() + pd.util.hash_array(column.values).tobytes())
    return digest.hexdigest()
