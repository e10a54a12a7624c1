"""From a fitted vote and its rows to the evidence that certificates need."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import xlogy

from boostbound.model.evidence import (
    MARGIN_GRID,
    BaseClass,
    Evidence,
    HeldOut,
    Missing,
    Posterior,
    Training,
    Upstream,
)
from boostbound.model.vote import Array, Floats, Vote

_RHO_GRID = np.arange(1, 21) / 20  # the margins at which the margin loss is measured
_NO_VOTE = "the model is no weighted vote of classifiers"


def measure(
    vote: Vote | None,
    X: Any,
    labels: Array,
    margins: Floats,
    held_out_margins: Floats | Missing,
    upstream: Upstream,
    rounding_seed: int | None,
) -> tuple[Evidence, list[Any]]:
    """The evidence, and the rounded models behind its `coded` part if there is a seed for them.

    `X`, `labels` and `margins` are the training rows'. `vote` is None unless it is AdaBoost's.
    """
    features, stumps = X.shape[1], vote.stumps() if vote else None
    steps = vote.steps if vote else np.empty(0)
    base, offered = _base_class(vote, features, upstream)
    distinct = len({stump[:2] for stump in stumps or [] if stump.left != stump.right})
    on_training = _on_training_rows(margins, distinct, offered, features)

    rounded: list[Any] = []
    if stumps is None:
        codes: tuple[Any, Any] = (Missing("only a vote of stumps has a code"),) * 2
    elif upstream.dependence or rounding_seed is None:
        codes = (Missing(upstream.dependence or "the model was not rounded"),) * 2
    else:
        # Imported late, so that only the fits that are rounded depend on it.
        from boostbound.bounds.rounding import code_stumps

        # The code must also pay for the choice of the features and for their encoding.
        selection_bits = math.log2(math.comb(upstream.features_offered or features, features))
        spent_bits = (upstream.learnt["bits"] if upstream.learnt else 0) + selection_bits
        codes, rounded = code_stumps(stumps, steps, X, labels, spent_bits, rounding_seed)

    parts = *codes, *_on_held_out_rows(steps, held_out_margins)
    return Evidence(len(steps), upstream.classes, base, on_training, *parts), rounded


def _base_class(
    vote: Vote | None, features: int, upstream: Upstream
) -> tuple[BaseClass | Missing, int]:
    """The voters' class, widened by what was learnt upstream, and the features to pay for.

    docs/reference/certificates.md has the argument for each case.
    """
    offered = upstream.features_offered or features
    if upstream.dependence or vote is None:
        return Missing(upstream.dependence or _NO_VOTE), offered
    base, learnt = vote.base_class(features), upstream.learnt or {"filled": 0, "text": 0}
    is_encoded = learnt["filled"] or learnt["text"]
    if isinstance(base, BaseClass) and base.depth and is_encoded:
        # Any encoding is covered by all splits on all columns, with blanks on either side.
        return replace(base, features=2 * learnt["columns"]), features
    if isinstance(base, BaseClass) and base.linear and not learnt["text"]:
        # A fill value adds a dimension only if a selection left out the flag for its blanks.
        unflagged = min(features, learnt["filled"], offered - features)
        return replace(base, vc_dimension=base.vc_dimension + unflagged), offered
    if is_encoded:
        return Missing("the encoding was learnt from the training rows"), offered
    if isinstance(base, Missing) and upstream.vc_dimension:
        base = BaseClass(features, 0, int(upstream.vc_dimension), needs_negation=upstream.negates)
    return base, offered


def _on_training_rows(margins: Floats, distinct: int, offered: int, chosen: int) -> Training:
    ordered = np.sort(margins)
    mistakes = int(np.searchsorted(ordered, 0, "right"))
    least = min(1.0, float(np.abs(ordered[max(0, mistakes - 1) : mistakes + 1]).min()))
    # Rows between 0 and rho lose 1 - margin / rho each.
    below = np.searchsorted(ordered[mistakes:], _RHO_GRID)
    sums = np.concatenate([[0], np.cumsum(ordered[mistakes:])])[below]
    rho, loss = _RHO_GRID.tolist(), ((mistakes + below - sums / _RHO_GRID) / len(margins)).tolist()
    return Training(len(margins), mistakes, least, rho, loss, distinct, int(offered), chosen)


def _on_held_out_rows(
    steps: Floats, margins: Floats | Missing
) -> tuple[HeldOut | Missing, Posterior | Missing]:
    if isinstance(margins, Missing):
        return margins, margins
    rows, mistakes = len(margins), int((margins <= 0).sum())
    counted = HeldOut(rows, mistakes, [[1, 0, rows - mistakes], [1, 1, mistakes]])
    if not len(steps):
        return counted, Missing(_NO_VOTE)
    wrong_share = np.clip((1 - margins) / 2, 0, 1)
    # Where every step is zero, all margins are too, and any posterior will do.
    weights = np.abs(steps) / (np.abs(steps).sum() or 1.0)
    divergence = max(0.0, float(math.log(len(weights)) + xlogy(weights, weights).sum()))
    losses = float(wrong_share.mean()), float((wrong_share**2).mean())
    shares = np.searchsorted(np.sort(margins), MARGIN_GRID, "right") / len(margins)
    return counted, Posterior(*losses, divergence, weights[weights > 0].tolist(), shares.tolist())
