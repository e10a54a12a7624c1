"""What held-out rows promise about a classifier: its error, recall, precision and the like."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boostbound.bounds.binomial import clopper_pearson
from boostbound.bounds.held_out import HeldOutRows
from boostbound.errors import UserError, option
from boostbound.model.vote import Array, Flags, Floats

COLUMNS = ["measure", "estimate", "limit", "side", "confidence"]
_CUTS = 50  # how many thresholds each class's scores offer, where rows are not independent
_BELOW_ALL = -1e9  # a cut that misses nothing

Row = tuple[float, float, str]  # a measure's estimate, its limit and the limit's side


class Threshold(NamedTuple):
    """A threshold that was chosen on the held-out rows. The other limits must allow for that."""

    value: float  # a score above it means the positive class
    miss_limit: float  # an upper limit on the share of the positives that it misses
    misses: int = 0  # for independent rows: how many held-out positives rank below it
    choices: int = 0  # for other rows: how many cuts it was chosen from


def check_recall_is_possible(
    positive: Flags, held_out: HeldOutRows, recall: float, delta: float
) -> None:
    """Raises if the held-out positives are too few, even for a model that misses none."""
    if held_out.upper_limit(np.zeros_like(positive), positive, delta) <= 1 - recall:
        return
    found, needed = int(positive.sum()), math.ceil(math.log(delta) / math.log(recall))
    asked = option("recall", recall)
    if held_out.periods is not None:
        raise UserError(
            f"Too few of the held-out periods have positives to promise {asked} in a coming "
            "period. Ask for less, or add more periods."
        )
    needed *= held_out.largest
    # Half of a table's positives are held out, give or take three standard deviations.
    enough = math.ceil(2 * needed + 3 * math.sqrt(2 * needed * held_out.largest))
    grouped = f" in groups of up to {held_out.largest:,} rows" if held_out.largest > 1 else ""
    raise UserError(
        f"To promise {asked}{grouped} takes {needed:,} positives among the test rows, "
        f"and there are {found:,}. With half the rows held out, a table with about "
        f"{enough:,} positives would do."
    )


def threshold_for_recall(
    scores: Floats,
    positive: Flags,
    held_out: HeldOutRows,
    recall: float,
    delta: float,
    training_scores: Sequence[Floats] = (),
) -> Threshold:
    """The highest threshold whose true recall is at least `recall`, with probability 1 - delta.

    Rows in groups or periods need `training_scores`, one array for each class, to offer the cuts.
    """
    check_recall_is_possible(positive, held_out, recall, delta)
    is_independent = held_out.largest == 1 and held_out.periods is None
    if is_independent:  # by rank, as if no scores were tied
        order = np.argsort(np.where(positive, scores, np.inf), kind="stable")
        cuts = np.nextafter(scores[order[: positive.sum()]], -np.inf)
        ranks = np.argsort(order)
    else:
        levels = np.arange(_CUTS) / _CUTS
        offered = [np.quantile(each, levels) for each in training_scores if len(each)]
        cuts = np.unique(np.append(offered, _BELOW_ALL))
        ranks = np.searchsorted(cuts, scores) - 1

    def miss_limit(place: int) -> float:
        return held_out.upper_limit(ranks < place, positive, delta)

    # A higher cut misses all that a lower one does, so trying many of them costs no delta.
    place = bisect_left(range(len(cuts)), True, key=lambda at: miss_limit(at) > 1 - recall) - 1
    if is_independent:
        return Threshold(float(cuts[place]), miss_limit(place), misses=place)
    return Threshold(float(cuts[place]), 1 - recall, choices=len(cuts))


def confusion(labels: Array, predicted: Array, classes: int) -> Array:
    """Counts of rows, by true class and then by predicted class."""
    cells = np.asarray(labels, np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def promises(
    labels: Array,
    predicted: Array,
    classes: Sequence[Any],
    delta: float,
    held_out: HeldOutRows = HeldOutRows(),  # noqa: B008, as it is immutable
    threshold: Threshold | None = None,
) -> pd.DataFrame:
    """A limit for each measure, from the held-out rows' class numbers. Each holds on its own.

    Give the `threshold` if it was chosen on these rows. With two classes the second is positive.
    """
    wrong, every_row = labels != predicted, np.ones(len(labels), bool)
    # A limit at a chosen cut holds if it holds at all of them at once.
    level = delta / threshold.choices if threshold and threshold.choices else delta

    def error(among: Flags, level: float) -> Row:
        estimate = float(wrong[among].mean()) if among.any() else math.nan
        return estimate, held_out.upper_limit(wrong, among, level), "upper"

    def success(among: Flags) -> Row:
        estimate, limit, _ = error(among, level)
        return 1 - estimate, 1 - limit, "lower"

    rows = {"error": error(every_row, level)}
    if len(classes) == 2:
        rows["recall"], rows["precision"] = success(labels == 1), success(predicted == 1)
        rows["specificity"] = success(labels == 0)
    else:
        for place, name in enumerate(classes):
            rows[f"recall of {name}"] = success(labels == place)
            rows[f"precision of {name}"] = success(predicted == place)
    by_class = [error(labels == place, level / len(classes))[:2] for place in range(len(classes))]
    estimate, limit = np.mean(by_class, axis=0).tolist()
    rows["balanced error"] = estimate, limit, "upper"

    if threshold:
        limits = {} if threshold.choices else _limits_at_rank(labels, wrong, threshold, delta)
        for name, limit in (limits | {"recall": 1 - threshold.miss_limit}).items():
            rows[name] = rows[name][0], limit, rows[name][2]
    return pd.DataFrame([(name, *row, 1 - delta) for name, row in rows.items()], columns=COLUMNS)


def _limits_at_rank(
    labels: Array, wrong: Flags, threshold: Threshold, delta: float
) -> dict[str, float]:
    """Limits on the measures that mix the classes, from each class's error and share of the rows.

    A threshold at a given rank has the same distribution as a fixed one with that many misses.
    """
    positives, negatives = int((labels == 1).sum()), int((labels == 0).sum())
    alarms, misses = int(wrong[labels == 0].sum()), threshold.misses

    def upper(count: int, rows: int, level: float) -> float:
        return clopper_pearson(count, rows, level) if rows else 1.0

    # A third of delta goes to each class's error, and a sixth to each end of the positives' share.
    alarm_rate, miss_rate = upper(alarms, negatives, delta / 3), upper(misses, positives, delta / 3)
    rarest = 1 - upper(negatives, len(labels), delta / 6)
    commonest = upper(positives, len(labels), delta / 6)
    found = rarest * (1 - miss_rate)
    both_rates = upper(alarms, negatives, delta / 2) + upper(misses, positives, delta / 2)
    return {
        "error": max(mix * miss_rate + (1 - mix) * alarm_rate for mix in (rarest, commonest)),
        "precision": found / (found + (1 - rarest) * alarm_rate),
        "balanced error": both_rates / 2,
    }
