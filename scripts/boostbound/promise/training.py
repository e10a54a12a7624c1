"""Each way to get a scorer, and its calibration, from the training rows."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from boostbound.boosting.loop import Ensemble, NoBetterThanChance
from boostbound.boosting.scikit import boost_classifier, build_classifier, entry_for
from boostbound.errors import UserError
from boostbound.learners.auto import choose
from boostbound.learners.calibration import Calibration
from boostbound.learners.scorecard import fit_scorecard
from boostbound.model.vote import Array, Floats
from boostbound.promise.problem import Problem
from boostbound.promise.scorers import Discrete, Gentle, Points, Scorer, scorer_from_data
from boostbound.splits.dividing import Divided, Scaling, require_two_classes
from boostbound.tables.encoding import encode

_CALIBRATION_ROWS = 2000  # are enough, and a small table comes nearer to them by several splits


class Recipe(NamedTuple):
    """`learner` is in the form of the setting. The last four are for AdaBoost's learners only."""

    learner: Mapping[str, Any]
    seed: int
    rounds: int
    learning_rate: float = 1.0
    early_stop: bool = True
    scale: bool = True


class Trained(NamedTuple):
    scorer: Scorer
    calibration: Calibration
    choice: dict[str, Any] | None = None  # what `auto` tried and took

    def to_data(self) -> dict[str, Any]:
        data = {"scorer": None, "calibration": self.calibration.weights, "choice": self.choice}
        with suppress(UserError):  # a learner that cannot be stored
            data["scorer"] = self.scorer.to_data()
        return data

    @classmethod
    def from_data(cls, data: Mapping[str, Any], divided: Divided) -> Self:
        classes = len(divided.table.labels.classes)
        scorer = scorer_from_data(data["scorer"], divided.encoder, classes)
        return cls(scorer, Calibration(data["calibration"]), data["choice"])


def train(
    divided: Divided, recipe: Recipe, delta: float, threads: int, weights: Floats | None = None
) -> Trained:
    """Only a scorecard, which aims at its own certificate, depends on `delta`.

    Without `weights` for the training rows, each counts the same, as it does in the promise.
    """
    require_two_classes(divided)
    rows = divided.partition.train
    X, labels = encode(divided.encoder, divided.values(rows)), divided.table.labels.codes[rows]
    weights = np.ones(len(rows)) if weights is None else weights
    problem = Problem(X, labels, weights, divided, recipe.seed, threads)
    # The number of threads can change the last bit of a matrix product, and so a tied vote.
    with threadpool_limits(1):
        match recipe.learner["estimator"]:
            case "auto":
                chosen = choose(problem)
                calibration = _calibrated(problem, chosen.unseen_rows, chosen.unseen_scores)
                choice = {"recipe": chosen.recipe, "tried": chosen.tried}
                return Trained(Gentle(chosen.vote), calibration, choice)
            case "scorecard":
                return _scorecard(problem, delta)
            case _:
                return _discrete(problem, recipe)


def _discrete(problem: Problem, recipe: Recipe) -> Trained:
    classifier = build_classifier(recipe.learner)
    entry = entry_for(classifier)
    scaling = Scaling.of(problem.X) if recipe.scale and entry and entry.standardised else None
    X = problem.X if scaling is None else scaling.apply(problem.X)

    def fit(rows: Any) -> Ensemble:
        sample = X[rows], problem.labels[rows], problem.weights[rows]
        stream = np.random.RandomState(problem.seed)
        options = {key: getattr(recipe, key) for key in ("rounds", "learning_rate", "early_stop")}
        threads = problem.threads
        return boost_classifier(classifier, *sample, problem.classes, stream, threads, **options)

    try:
        vote = fit(slice(None))
    except NoBetterThanChance as error:
        raise UserError(f"{error} Try another --learner.") from None
    with suppress(UserError):  # in its stored form, no vote depends on the other rows of a batch
        vote = Ensemble.from_data(vote.to_data())

    unseen: list[tuple[Array, Floats]] = []
    for repeat in range(int(np.clip(4 * _CALIBRATION_ROWS / len(X), 1, 3))):
        fitting, validating = problem.validation(0.25, repeat)
        if len(validating) and np.ptp(problem.labels[fitting]):
            with suppress(NoBetterThanChance):
                unseen.append((validating, fit(fitting).tally(X[validating])))
    unseen = unseen or [(np.arange(len(X)), vote.tally(X))]
    rows, scores = map(np.concatenate, zip(*unseen, strict=True))
    return Trained(Discrete(vote, scaling), _calibrated(problem, rows, scores))


def _calibrated(problem: Problem, rows: Array, scores: Floats) -> Calibration:
    return Calibration.fit(scores, problem.labels[rows], problem.weights[rows])


def _scorecard(problem: Problem, delta: float) -> Trained:
    if problem.classes > 2:
        raise UserError("A scorecard needs two classes. Name the one to predict with --positive.")
    divided, picks = problem.divided, problem.divided.partition.train_picks
    names = [column.name for column in divided.features]
    values = divided.values(divided.partition.train[picks])
    # Its certificate needs independent rows, so one stands in for all those of its group.
    weights = np.bincount(problem.units, problem.weights).astype(float)[problem.units[picks]]
    card = fit_scorecard(names, values, problem.labels[picks] == 1, delta, problem.seed, weights)
    return Trained(Points(card, divided.encoder), Calibration([card.slope, card.slope, 0.0, 0.0]))
