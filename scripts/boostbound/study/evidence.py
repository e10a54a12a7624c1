"""Measures what the bounds need of a model, so that they never need the model itself."""

import math
from typing import Any

import numpy as np
from scipy.special import xlogy

from boostbound.boosting.interface import Array, Flags, Floats
from boostbound.boosting.learners import FittedEstimators
from boostbound.boosting.loop import Ensemble, normalised
from boostbound.boosting.stump.learner import Stump, Stumps
from boostbound.study.classifiers import Upstream, tree_depth
from boostbound.study.rounding import (
    RESERVED_ROWS,
    RoundedVote,
    count_mistakes,
    reserved_rows,
    round_stumps,
)

RHO_GRID = np.arange(1, 21) / 20


def margins_of(tally: Floats, positive: Flags, steps: Floats) -> Floats:
    return normalised(tally, steps) * (2.0 * positive - 1)


def training_evidence(margins: Floats, rounds: int) -> dict[str, Any]:
    """A tied vote counts as a mistake, here and below."""
    ordered = np.sort(margins)
    mistakes = int(np.searchsorted(ordered, 0, "right"))
    # Rows between 0 and rho lose 1 - margin / rho each.
    below = np.searchsorted(ordered[mistakes:], RHO_GRID)
    sums = np.concatenate([[0], np.cumsum(ordered[mistakes:])])[below]
    return {
        "m": len(margins),
        "rounds_run": rounds,
        "train_mistakes": mistakes,
        "min_margin": min(1.0, float(np.abs(ordered[max(0, mistakes - 1) : mistakes + 1]).min())),
        "rho": RHO_GRID.tolist(),
        "margin_loss": ((mistakes + below - sums / RHO_GRID) / len(margins)).tolist(),
    }


def held_out_evidence(margins: Floats, steps: Floats) -> dict[str, Any]:
    if not len(margins):
        return {"held_out_rows": 0}
    wrong_share = np.clip((1 - margins) / 2, 0, 1)
    # Where every step is zero, all margins are too, and any posterior will do.
    posterior = normalised(np.abs(steps), steps)
    divergence = math.log(len(steps)) + xlogy(posterior, posterior).sum()
    return {
        "held_out_rows": len(margins),
        "held_out_mistakes": int((margins <= 0).sum()),
        "gibbs_loss": float(wrong_share.mean()),
        "tandem_loss": float((wrong_share**2).mean()),
        "posterior_divergence": max(0.0, float(divergence)),
    }


def stump_evidence(
    ensemble: Ensemble, X: Array, positive: Flags, upstream: Upstream, seed: int
) -> tuple[dict[str, Any], list[RoundedVote]]:
    """What only a vote of stumps has: few distinct voters, and a short code."""
    stumps = _stumps_in(ensemble)
    if stumps is None:
        return {"rounding_obstacle": "only a vote of stumps has a code"}, []
    splits = {stump[:2] for stump in stumps if stump.left != stump.right}
    evidence: dict[str, Any] = {"distinct_stumps": len(splits), "rounding_obstacle": ""}
    if not upstream.independent:
        return evidence | {"rounding_obstacle": "rows of one subject are not independent"}, []
    if len(X) <= RESERVED_ROWS:
        return evidence | {"rounding_obstacle": f"it needs more than {RESERVED_ROWS} rows"}, []
    reserved = reserved_rows(len(X), seed)
    models = round_stumps(stumps, ensemble.steps, X, reserved)
    X_scored, positive_scored = X[~reserved], positive[~reserved]
    return evidence | {
        "rounded_rows": len(X_scored),
        "rounded_bits": [model.bits for model in models],
        "rounded_mistakes": count_mistakes(models, X_scored, positive_scored),
        "encoder_bits": upstream.learnt["bits"] if upstream.learnt else 0,
        "selection_bits": math.log2(math.comb(upstream.features_offered, X.shape[1])),
    }, models


def _stumps_in(ensemble: Ensemble) -> list[Stump] | None:
    voters = ensemble.voters
    if isinstance(voters, Stumps):
        return voters.stumps
    if isinstance(voters, FittedEstimators) and tree_depth(voters.estimators[0]) == 1:
        return [_as_stump(estimator.tree_) for estimator in voters.estimators]
    return None


def _as_stump(tree: Any) -> Stump:
    votes = (tree.value[:, 0].argmax(axis=1) == 1).tolist()
    if tree.node_count == 1:
        return Stump(0, math.inf, votes[0], votes[0])
    left, right = votes[tree.children_left[0]], votes[tree.children_right[0]]
    return Stump(int(tree.feature[0]), float(tree.threshold[0]), left, right)
