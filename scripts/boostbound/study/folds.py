"""Tries a table's learner with fewer rows and fewer columns, on folds of the training rows.

The test rows have no part in it, so acting on the result does not spend them. The measure is the
log loss, which moves even where the answers do not, as when one class is always the likelier.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from boostbound.errors import UserError
from boostbound.learners.base import Learner
from boostbound.learners.calibration import Calibration
from boostbound.learners.training import train
from boostbound.model.vote import Floats
from boostbound.splits.ranking import rank_features
from boostbound.splits.rows import Rows
from boostbound.splits.table_rows import TableRows
from boostbound.study.advice import Change, FoldResults
from boostbound.tables.encoding import column_of_each_feature

_FOLDS, _ENOUGH_ROWS = 3, 3000  # once this many rows are validated on, no further fold is used
_HALVINGS = 3  # how often the number of columns is halved
_RANKED_ROWS, _TREES, _LEAVES = 20_000, 100, 30  # for the forest that orders the columns
_LEAST_PROBABILITY = 1e-3  # caps a row's loss, as a fit may never have seen the row's class


class _Fold(NamedTuple):
    fitting: TableRows
    unseen: TableRows

    def with_columns(self, places: Any) -> "_Fold":
        return _Fold(self.fitting.with_columns(places), self.unseen.with_columns(places))


def try_folds(learner: Learner, rows: TableRows) -> FoldResults | None:
    """Returns None if the rows are so few that some fold, or half of one, gives no model."""
    seed, count = learner.settings.seed, math.ceil(_FOLDS * _ENOUGH_ROWS / len(rows))
    folds = [_Fold(*map(rows.take, pair)) for pair in rows.folds(_FOLDS, seed)[:count]]
    halves = [_half(fold, seed) for fold in folds]
    full, halved = _losses(learner, folds), _losses(learner, halves)
    if full is None or halved is None:
        return None
    groups = np.concatenate([fold.unseen.group_ids for fold in folds])

    def change(losses: Floats, size: Any) -> Change:
        """The rows of a group vary together, so the noise is summed within each."""
        rise = losses - full
        noise = math.sqrt(np.square(np.bincount(groups, rise - rise.mean())).sum()) / len(rise)
        return Change(size=round(size), loss=losses.mean(), noise=noise)

    shares = np.bincount(rows.labels, minlength=rows.classes) / len(rows)
    guessed = np.concatenate([_loss(shares[fold.unseen.labels]) for fold in folds])
    importances = [_importances(fold.fitting, seed) for fold in folds]
    results = FoldResults(
        full=change(full, np.mean([len(fold.fitting) for fold in folds])),
        guessing=change(guessed, 0),
        half=change(halved, len(halves[0].fitting)),
        ranking=[rows.encoder[at]["name"] for at in np.argsort(-np.mean(importances, axis=0))],
        fewer_columns=[],
    )
    counts = {len(rows.encoder) // 2**halvings for halvings in range(1, _HALVINGS + 1)} - {0}
    for kept in sorted(counts, reverse=True) if results.has_learnt else ():
        best = [np.argsort(-each)[:kept] for each in importances]  # each fold ranks on its own
        narrow = list(map(_Fold.with_columns, folds, best))
        if (losses := _losses(learner, narrow)) is None:
            break
        results.fewer_columns.append(fewer := change(losses, kept))
        if results.is_worse(fewer) and not results.is_as_good(fewer):
            break
    return results


def _half(fold: _Fold, seed: int) -> _Fold:
    """The fold with a random half of its groups to fit on, even if the table is split by time."""
    halves = Rows.folds(fold.fitting, 2, seed)
    return fold._replace(fitting=fold.fitting.take(halves[0][0] if halves else slice(1)))


def _losses(learner: Learner, folds: Sequence[_Fold]) -> Floats | None:
    """The loss of each unseen row, under a model that is made just as the table's model is."""
    try:
        scorers = [train(learner, fold.fitting) for fold in folds]
    except UserError:
        return None
    losses = []
    for scorer, (_, unseen) in zip(scorers, folds, strict=True):
        probabilities = Calibration(scorer.calibration).probabilities(scorer.scores(unseen))
        losses.append(_loss(probabilities[np.arange(len(unseen)), unseen.labels]))
    return np.concatenate(losses) if losses else None


def _loss(probability_of_truth: Floats) -> Floats:
    return -np.log(np.maximum(probability_of_truth, _LEAST_PROBABILITY))


def _importances(rows: TableRows, seed: int) -> Any:
    """The importance of each column, which is the sum over its features."""
    _, by_feature = rank_features(rows.take(slice(_RANKED_ROWS)), _TREES, _LEAVES, seed)
    return np.bincount(column_of_each_feature(rows.encoder), by_feature, len(rows.encoder))
