"""Fits a learner and calibrates its scores, both on the training rows alone."""

from contextlib import suppress

import numpy as np
from threadpoolctl import threadpool_limits

from boostbound.boosting.loop import NoBetterThanChance
from boostbound.errors import UserError, option
from boostbound.learners.base import Learner, Scorer
from boostbound.learners.calibration import Calibration
from boostbound.learners.registry import check_classes
from boostbound.model.vote import Array, Floats
from boostbound.splits.table_rows import TableRows

_CALIBRATION_ROWS = 2000  # a small table is split up to three times to get nearer to this many


def train(learner: Learner, rows: TableRows) -> Scorer:
    rows.require_two_classes()
    check_classes(learner.settings.estimator, rows.classes)
    # The number of threads can change the last bit of a matrix product, and so a tied vote.
    with threadpool_limits(1):
        try:
            scorer = learner.fit(rows)
        except NoBetterThanChance as error:
            raise UserError(f"{error} Try another learner, with {option('learner')}.") from None
        if scorer.calibration is None:
            found = _unseen_scores(learner, rows) or [(np.arange(len(rows)), scorer.scores(rows))]
            places, scores = map(np.concatenate, zip(*found, strict=True))
            weights = None if rows.weights is None else rows.weights[places]
            scorer.calibration = Calibration.fit(scores, rows.labels[places], weights).factors
    return scorer


def _unseen_scores(learner: Learner, rows: TableRows) -> list[tuple[Array, Floats]]:
    """Places among the rows, and their scores from a fit that has not seen them."""
    found = []
    for repeat in range(int(np.clip(4 * _CALIBRATION_ROWS / len(rows), 1, 3))):
        fitting, validating = rows.validation(0.25, learner.settings.seed, repeat)
        if len(validating) and len(np.unique(rows.labels[fitting])) > 1:
            with suppress(NoBetterThanChance):
                scorer = learner.fit(rows.take(fitting))
                found.append((validating, scorer.scores(rows.take(validating))))
    return found
