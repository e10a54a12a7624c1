"""Looks for the draft with the least bound. The certificate holds whichever one it finds."""

from collections.abc import Iterator
from itertools import chain
from operator import itemgetter

from boostbound.learners.scorecard.binned import BinnedRows
from boostbound.learners.scorecard.message import MOST_POINTS, Draft
from boostbound.learners.scorecard.path import first_drafts
from boostbound.learners.scorecard.polish import polish

_PATH_ROWS = 8_000  # a path is one run of boosting, which gives first drafts
_PATH_LEVELS = 1, 3  # each path uses the cuts up to one of these levels
_STARTS = 3  # the drafts to polish from each path
_POLISHES = 18
_POLISHED_RULES = 3_000  # in all, as long cards are slow to polish and gain little from more
_RESCALINGS = 1.5, 0.7, 2


def search(binned: BinnedRows) -> Draft:
    constant = Draft({}, int(2 * (binned.weights @ binned.positive) > binned.rows))
    starts, thin = [constant], binned.thinned(_PATH_ROWS)
    for level in _PATH_LEVELS:
        ranked = sorted(first_drafts(thin, level), key=itemgetter(0))
        starts += [draft for _, draft in ranked[: 3 * _STARTS : 3]]  # every third, for variety
    tried: list[Draft] = []
    least, best, rules_polished = 2.0, constant, 0  # every bound is below 2
    for _ in range(_POLISHES):
        start = next((draft for draft in chain(starts, _shaken(best)) if draft not in tried), None)
        if start is None or rules_polished > _POLISHED_RULES:
            break
        tried.append(start)
        bound, draft = polish(binned, start)
        rules_polished += len(draft.sizes())
        if bound < least:
            least, best = bound, draft
    return best


def _shaken(draft: Draft) -> Iterator[Draft]:
    """Variants that polishing one column cannot reach: another scale, or one column fewer."""
    for factor in _RESCALINGS:
        if max(draft.sizes(), default=0) * factor < MOST_POINTS:
            yield _rescaled(draft, factor)
    for axis in draft.rules:
        rules = {other: entries for other, entries in draft.rules.items() if other != axis}
        yield Draft(rules, draft.intercept).clipped()


def _rescaled(draft: Draft, factor: float) -> Draft:
    rules = {}
    for axis, entries in draft.rules.items():
        exact, given, scaled = 0.0, 0, []
        for place, points in entries:  # carry the remainders, so that the steps' sum scales too
            exact += points * factor
            if step := round(exact) - given:
                scaled.append((place, step))
                given += step
        rules[axis] = tuple(scaled)
    intercept = round((draft.intercept - 0.5) * factor + 0.5)  # yes and no meet at a score of 0.5
    return Draft(rules, intercept).clipped()
