"""From columns to a card: reserve rows, search on the others, write the message, count mistakes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from boostbound.errors import UserError
from boostbound.learners.scorecard.binned import BinnedRows, link_slope, score_sums
from boostbound.learners.scorecard.card import Card, Rule
from boostbound.learners.scorecard.grid import FILLED, Axis, Values, make_grid, reserve
from boostbound.learners.scorecard.message import decode, encode
from boostbound.learners.scorecard.search import search
from boostbound.model.vote import Floats


def fit_scorecard(
    names: Sequence[str],
    values: Sequence[Values],
    positive: Any,
    delta: float,
    seed: int,
    weights: Floats | None = None,
) -> Card:
    """The card with the least `occam` certificate that the search finds, for independent rows.

    `weights`, all above 0, steer the search and the slope. The card's mistakes stay a plain count.
    """
    positive = np.asarray(positive, dtype=bool)
    _check(names, values, positive, delta)
    values = [v if isinstance(v, pd.Categorical) else np.asarray(v, np.float64) for v in values]
    weights = np.ones(len(positive)) if weights is None else weights / weights.mean()
    reserved = reserve(len(positive), seed)
    grid, scored = make_grid(values, reserved), np.flatnonzero(~reserved)
    bins = np.empty((len(grid), len(scored)), np.uint8)
    for row, axis in zip(bins, grid, strict=True):
        row[:] = axis.bins(values[axis.column])[scored]
    scaled = weights[scored] / weights[scored].mean()
    draft = search(BinnedRows(grid, bins, positive[scored], scaled, len(scored), delta))

    # The card is what the message says, and its mistakes are counted as a user would count them.
    message = encode(draft, grid)
    rules, intercept = read_message(message, grid, names)
    card = Card(tuple(names), rules, intercept, message, len(scored), mistakes=0, slope=0.0)
    scores = card.score(values)
    mistakes = int(((scores > 0) != positive)[scored].sum())
    slope = link_slope(*score_sums(scores, positive, weights))
    return replace(card, mistakes=mistakes, slope=slope)


def read_message(
    message: str, grid: Sequence[Axis], names: Sequence[str]
) -> tuple[tuple[Rule, ...], int]:
    """The rules and the intercept, from nothing but the bits and the reserved rows' grid."""
    draft = decode(message, grid)
    rules, intercept = [], draft.intercept
    for index, entries in draft.rules.items():
        axis = grid[index]
        for place, points in entries:
            name, cut = names[axis.column], axis.cuts[place]
            if not axis.ordered:
                rules.append(Rule(name, points, category=cut or None))
            elif cut == FILLED:  # points for all but the blanks are printed as their opposite
                rules.append(Rule(name, -points))
                intercept += points
            else:
                rules.append(Rule(name, points, threshold=cut))
    return tuple(rules), intercept


def _check(names: Sequence[str], values: Sequence[Values], positive: Any, delta: float) -> None:
    if not 0 < delta < 1:
        raise UserError(f"delta must lie strictly between 0 and 1; got {delta}.")
    if not 0 < len(values) == len(names) == len(set(names)):
        raise UserError("A scorecard needs at least one column, and a name of its own for each.")
    if any(len(cells) != len(positive) for cells in values):
        raise UserError(f"Each column must have a value for each of the {len(positive):,} labels.")
    if positive.all() or not positive.any():
        raise UserError("A scorecard needs two classes, but these rows have one class only.")
