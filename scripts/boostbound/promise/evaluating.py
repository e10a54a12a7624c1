"""Judges a fitted model on its test rows. A table's model and every fit of a sweep come here."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from boostbound.boosting.tally import winners
from boostbound.bounds.measuring import Sample, Upstream, measure
from boostbound.model.evidence import Coded, Evidence, HeldOut, Missing
from boostbound.model.vote import Array, Flags, Floats, Vote
from boostbound.splits.rows import Split

NO_PROMISE = "no promise is justified for these rows"


class Fitted(NamedTuple):
    """A model, and what it makes of the rows of a `Split`."""

    vote: Vote | Coded  # a scorecard is no vote, and is certified by its code
    upstream: Upstream
    train_error: float
    test_scores: Floats
    train_margins: Floats | None = None  # where they are known already


class Evaluation(NamedTuple):
    predicted: Array  # the test rows' class numbers
    errors: dict[str, Any]  # columns of fits.csv. Every row counts the same
    refusal: str | None  # why no promise is justified
    evidence: Evidence
    rounded: list[Any]  # the models behind the evidence's `coded` part


def evaluate(fitted: Fitted, rows: Split, seed: int | None, obstacle: str = "") -> Evaluation:
    """Without a `seed` for the rounded models, only the margins of the training rows are measured.

    `obstacle` says why no certificate applies, as where the test rows had a part in the model.
    """
    predicted = winners(fitted.test_scores)
    wrong = predicted != rows.y_test
    refusal = rows.objection(wrong)
    if rows.held_out.periods is not None:
        obstacle = "the error differs between periods"
    evidence, rounded = _evidence(fitted, rows, wrong, seed, NO_PROMISE if refusal else obstacle)
    errors = {"train_error": fitted.train_error}
    if len(wrong):
        errors |= _test_errors(fitted, rows.y_test, wrong, with_auc=seed is not None)
    return Evaluation(predicted, errors, refusal, evidence, rounded)


def share(flags: Flags) -> float:
    return np.count_nonzero(flags) / len(flags)


def constant_answer(rows: Split) -> int:
    """The class that is commonest in training."""
    return int(np.bincount(rows.y_train).argmax())


def _test_errors(fitted: Fitted, labels: Array, wrong: Flags, with_auc: bool) -> dict[str, Any]:
    found: dict[str, Any] = {"test_error": share(wrong), "gap": share(wrong) - fitted.train_error}
    if fitted.upstream.classes == 2:
        positive = labels == 1
        found["test_positives"] = int(np.count_nonzero(positive))
        for name, rows in (("positive_error", positive), ("negative_error", ~positive)):
            if rows.any():
                found[name] = share(wrong[rows])
        if with_auc and positive.any() and not positive.all():
            found["auc"] = float(roc_auc_score(positive, fitted.test_scores))
    return found


def _evidence(
    fitted: Fitted, rows: Split, wrong: Flags, seed: int | None, obstacle: str
) -> tuple[Evidence, list[Any]]:
    upstream = fitted.upstream._replace(dependence=obstacle or fitted.upstream.dependence)
    test: Sample | Missing
    rounded: list[Any]
    if seed is None:
        test = Missing("not measured")
    elif obstacle or not len(wrong):
        test = Missing(obstacle or "there are no held-out rows")
    else:
        test = Sample(rows.X_test[rows.test_picks], rows.y_test[rows.test_picks])

    if isinstance(fitted.vote, Coded):
        coded = Missing(upstream.dependence) if upstream.dependence else fitted.vote
        evidence, rounded = replace(Evidence.none("a scorecard is no vote"), coded=coded), []
    else:
        picks, margins = rows.train_picks, fitted.train_margins
        known = None if margins is None else margins[picks]
        training = Sample(rows.X_train[picks], rows.y_train[picks], known)
        evidence, rounded = measure(fitted.vote, training, test, upstream, seed)

    held_out = test if isinstance(test, Missing) else _counted(rows, wrong)
    return replace(evidence, held_out=held_out, largest_group=rows.held_out.largest), rounded


def _counted(rows: Split, wrong: Flags) -> HeldOut:
    picked, every_row = wrong[rows.test_picks], np.ones(len(wrong), bool)
    return HeldOut(len(picked), int(picked.sum()), rows.held_out.counts(wrong, every_row))
