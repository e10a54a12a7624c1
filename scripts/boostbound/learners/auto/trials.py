"""Tries a recipe on folds of the training rows, to find its rounds and its loss on unseen rows."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from boostbound.learners.auto.directions import widened
from boostbound.learners.auto.recipes import Recipe, start_boosting
from boostbound.model.vote import Array, Floats
from boostbound.splits.rows import Rows

_FOLDS = 4
_ENOUGH_ROWS, _ENOUGH_CELLS = 2400, 2**20  # a table with either needs only one of the folds
_MOST_ROWS, _MOST_CELLS = 2**17, 2**24  # of a larger table, the trials see a sample
_SCALES = 2.0 ** np.arange(-2, 1.1, 0.5)  # the factors, from 1/4 to 2, that are tried on scores
_DOUBT = 1e-3  # caps a row's loss, as a fit may never have seen the row's class
_LEAST_GAIN, _LEAST_GAIN_SHARE = 1e-4, 0.002  # more rounds must lower the loss by this much


class Trial(NamedTuple):
    recipe: Recipe
    loss: float
    scale: float  # the factor that turns the booster's scores into the best log-odds
    scores: Floats  # the unseen rows' scores, times that factor


class Trials:
    def __init__(self, rows: Rows, seed: int) -> None:
        self._rows, self._seed, X = rows, seed, rows.X
        count = math.ceil(min(_ENOUGH_ROWS / len(X), _ENOUGH_CELLS / X.size))
        most = min(_MOST_ROWS, _MOST_CELLS // X.shape[1])
        # A single group has no folds, and can only be judged by itself.
        folds = rows.folds(_FOLDS, seed)[:count] or [(np.arange(len(X)),) * 2]
        # The training rows are shuffled, so the first ones are a random sample.
        self._folds = [(fit[:most], unseen[:most]) for fit, unseen in folds]
        unseen_rows = np.concatenate([unseen for _, unseen in self._folds])
        self.unseen_labels = rows.labels[unseen_rows].astype(np.intp)

    def run(self, recipe: Recipe) -> Trial:
        """All folds boost in step, until twice the best number of rounds has done no better."""
        stages = [self._stages(recipe, *fold) for fold in self._folds]
        best, rounds = Trial(recipe, math.inf, 1.0, np.empty(0)), 0
        while rounds < min(recipe["rounds"], 2 * best.recipe["rounds"] + 20):
            step = min(rounds // 3 + 2, recipe["rounds"] - rounds)  # ever longer, to save time
            rounds += step
            scores = np.concatenate([next(islice(each, step - 1, None)) for each in stages])
            loss, scale = self.least_loss(scores)
            if loss + _LEAST_GAIN < best.loss * (1 - _LEAST_GAIN_SHARE):
                best = Trial({**recipe, "rounds": rounds}, loss, scale, scale * scores)
        return best

    def least_loss(self, scores: Floats) -> tuple[float, float]:
        """The logistic loss at its best scale, so that mere overconfidence stops no boosting."""
        return min((self._loss(scale * scores), float(scale)) for scale in _SCALES)

    def _stages(self, recipe: Recipe, fit: Array, unseen: Array) -> Iterator[Floats]:
        booster, directions = start_boosting(recipe, self._rows.take(fit), self._seed)
        return booster.follow(widened(self._rows.X[unseen], directions))

    def _loss(self, scores: Floats) -> float:
        labels = self.unseen_labels
        if scores.ndim == 1:
            own = expit(np.where(labels, scores, -scores))
        else:
            own = softmax(scores, axis=1)[np.arange(len(scores)), labels]
        return float(-np.log(_DOUBT + (1 - _DOUBT) * own).mean())
