"""From a trained scorer to a model with its promise."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from boostbound.boosting.tally import winners
from boostbound.bounds.certificates import best_rounding, certificates
from boostbound.bounds.conditions import delta_after_search
from boostbound.bounds.held_out import rank_of_worst
from boostbound.bounds.measuring import Upstream
from boostbound.errors import UserError
from boostbound.groups.clocks import sources_of
from boostbound.learners.calibration import reliability
from boostbound.model.evidence import Coded, DoesNotApply
from boostbound.model.vote import Flags, Floats
from boostbound.promise import measures
from boostbound.promise.evaluating import (
    NO_PROMISE,
    Evaluation,
    Fitted,
    constant_answer,
    evaluate,
    share,
)
from boostbound.promise.model import Model, as_records
from boostbound.promise.scorers import Discrete, Points, Scorer
from boostbound.promise.shift import profile
from boostbound.promise.training import Recipe, Trained
from boostbound.splits.dividing import Divided
from boostbound.splits.known import known_values
from boostbound.splits.rows import Split

_MOST_NAMED = 3  # of the columns that may name subjects


class Aims(NamedTuple):
    recipe: Recipe
    delta: float
    recall: float | None
    reading: Mapping[str, Any]
    sha256: str
    test_sha256: str | None = None

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**{**settings, "recipe": Recipe(**settings["recipe"])})


def check_recall(divided: Divided, aims: Aims) -> None:
    """Raises where no threshold could be promised, whatever the scores."""
    labels, parts = divided.table.labels, divided.partition
    if aims.recall and (len(labels.classes) > 2 or not len(parts.test)):
        raise UserError("--recall needs test rows, and two classes: name one with --positive.")
    if aims.recall:
        positive, delta = labels.positive[parts.test], _delta_left(divided, aims)[0]
        measures.check_recall_is_possible(positive, parts.held_out, aims.recall, delta)


def _delta_left(divided: Divided, aims: Aims) -> tuple[float, str | None]:
    """What the search for groups and periods leaves of delta, or why that is nothing."""
    if not divided.partition.units.labels_searched:
        return aims.delta, None
    try:
        return delta_after_search(aims.delta), None
    except DoesNotApply as reason:
        return aims.delta, f"For this table {reason}."


def applied(
    scorer: Scorer, divided: Divided, rows: Split, recipe: Recipe, scores: Sequence[Floats]
) -> tuple[Fitted, Split]:
    """What `evaluate` takes: the scorer's results, and the rows as its vote reads them."""
    on_training, on_test = scores
    train_error = share(winners(on_training) != rows.y_train)
    stated, negates = recipe.learner["vc_dimension"], not recipe.early_stop
    upstream = Upstream(*divided.upstream(), stated, negates, len(divided.table.labels.classes))
    if isinstance(scorer, Points):
        card = scorer.card
        coded = Coded(card.rows, [card.bits], [card.mistakes], is_the_fitted_model=True)
        return Fitted(coded, upstream, train_error, on_test), rows
    if isinstance(scorer, Discrete):
        rows = rows._replace(X_train=scorer.scaled(rows.X_train), X_test=scorer.scaled(rows.X_test))
    return Fitted(scorer.vote, upstream, train_error, on_test), rows


def scores_of(scorer: Scorer, divided: Divided, rows: Split) -> tuple[Floats, Floats]:
    """Of the training rows, and of the test rows."""
    parts = divided.partition
    on_training = scorer.scores(rows.X_train, divided.values(parts.train))
    if not len(parts.test):  # scikit-learn's voters refuse an empty table
        return on_training, on_training[:0]
    return on_training, scorer.scores(rows.X_test, divided.values(parts.test))


def assess(trained: Trained, divided: Divided, aims: Aims) -> Model:
    check_recall(divided, aims)
    scorer, rows, names = trained.scorer, divided.encoded(), divided.table.labels.names
    delta, too_small = _delta_left(divided, aims)
    on_training, on_test = scores_of(scorer, divided, rows)
    threshold, obstacle = None, NO_PROMISE if too_small else ""
    if aims.recall:
        by_class = [on_training[rows.y_train == each] for each in (0, 1)]
        test = on_test, rows.y_test == 1, rows.held_out
        threshold = measures.threshold_for_recall(*test, aims.recall, delta, by_class)
        obstacle = "the threshold was chosen on the test rows"
    cut = threshold.value if threshold else 0.0
    fitted = applied(scorer, divided, rows, aims.recipe, (on_training - cut, on_test - cut))
    found = evaluate(*fitted, aims.recipe.seed, obstacle)

    certified = pd.DataFrame(certificates(found.evidence, delta))
    if len(rows.y_test):
        tested = rows.y_test, found.predicted, names
        promised = measures.promises(*tested, delta, rows.held_out, threshold)
    else:
        value = certified.set_index("bound").loc["best", "value"]
        promised = pd.DataFrame([("error", np.nan, value, "upper", None)], columns=measures.COLUMNS)
    refusal = too_small or found.refusal or _shortfall(divided, promised["limit"][0], delta, aims)
    promised = promised.assign(confidence=1 - aims.delta, **({"limit": np.nan} if refusal else {}))

    background = _background(divided, aims)
    scope = f"The promise is about the share of wrong answers on {background['table']['about']}."
    caveats = _caveats(divided, background["known_values"])
    facts = {
        "promise": None if refusal else float(promised["limit"][0]),
        "reason": refusal or " ".join([scope, *caveats]),
        "caveats": caveats,
        "promises": as_records(promised),
        "certificates": as_records(certified),
        **background,
        "threshold": cut,
        "calibration": trained.calibration.weights,
        "choice": trained.choice,
        **{key: found.errors.get(key) for key in ("train_error", "test_error", "auc")},
        "confusion": measures.confusion(rows.y_test, found.predicted, len(names)).tolist(),
        "constant_answer": constant_answer(rows),
        "periods": _by_period(divided, found.predicted != rows.y_test, delta),
    }
    if len(rows.y_test):
        facts["reliability"] = reliability(trained.calibration.probabilities(on_test), rows.y_test)
    return Model(facts, scorer, _rounded(found, delta))


def _rounded(found: Evaluation, delta: float) -> Any:
    return found.rounded[best_rounding(found.evidence, delta)[1]] if found.rounded else None


def _background(divided: Divided, aims: Aims) -> dict[str, Any]:
    """Where the model comes from, and all that reading and checking new rows takes."""
    table, units = divided.table, divided.partition.units
    tying = {cause.get("column") or cause.get("along") for cause in units.causes}
    tying |= {name for clock in units.clocks for name in sources_of(clock)}
    return {
        "sha256": aims.sha256,
        "test_sha256": aims.test_sha256,
        "recipe": aims.recipe._asdict(),
        "delta": aims.delta,
        "recall": aims.recall,
        "table": divided.describe(),
        "reading": {"label": table.label, "header": aims.reading["header"]},
        "classes": list(table.labels.classes),
        "label_rule": table.labels.rule,
        "unit_columns": [column.recipe() for column in table.columns if column.name in tying],
        "identifiers": [column.name for column in table.columns if column.names_rows],
        "profile": profile(divided.features),
        "known_values": known_values(divided.features, divided.partition),
    }


def _by_period(divided: Divided, wrong: Flags, delta: float) -> dict[str, Any] | None:
    """The test rows' error in each period, and what `check` needs to cut new rows alike."""
    parts, units = divided.partition, divided.partition.units
    if not (units.clocks and len(parts.test)):
        return None
    periods, ids = units.periods[0], units.periods[0].ids[parts.test]
    rows, mistakes = np.bincount(ids + 1)[1:], np.bincount(ids + 1, wrong)[1:]
    errors = [
        {
            "period": periods.name_of(each),
            "rows": int(rows[each]),
            "error": mistakes[each] / rows[each],
        }
        for each in np.flatnonzero(rows).tolist()
    ]
    # The promise is the error of the period with this rank from the worst, or above it.
    rank = rank_of_worst(len(errors), delta) if units.held_out == "periods" else None
    return {
        "clock": units.clocks[0].recipe(),
        "length": periods.length,
        "rank": rank,
        "errors": errors,
    }


def _caveats(divided: Divided, known: Collection[str]) -> list[str]:
    """What goes with the promise wherever it is quoted."""
    units, found = divided.partition.units, []
    if units.held_out == "periods":
        found.append("The error differs between periods, so this is from the worst held-out ones.")
    if closed := [name for name in units.doubtful if name in known]:
        named = " and ".join(f"`{name}`" for name in closed[:_MOST_NAMED])
        found.append(
            f"It holds only for known values of {named}. If new rows will have other values, "
            "name that column as the group, with group= or --group."
        )
    return found


def _shortfall(divided: Divided, limit: float, delta: float, aims: Aims) -> str | None:
    """Why the rows that there are give no limit worth promising."""
    parts, units = divided.partition, divided.partition.units
    if not len(parts.test):
        if limit < 1 and units.largest == 1:
            return None
        why = divided.dependence or "for this learner they certify no error below 1"
        if units.largest > 1:
            why = "their certificates are for one row of each group"
        return f"The training rows alone justify no promise, as {why}. Hold some out with --test."
    if limit < 1 or aims.recall:  # then it is the recall that is promised
        return None
    if parts.held_out.periods is not None:
        count = len(np.unique(parts.held_out.periods))
        if not rank_of_worst(count, delta):
            return (
                f"The error differs between periods, and {count} held-out periods are too few for "
                f"a delta of {aims.delta:g}. Take a larger delta, or add more periods."
            )
    return (
        f"The {len(parts.test):,} test rows, in {len(parts.test_picks):,} groups, give no limit "
        "below 100%. Add rows from more sources or periods."
    )
