"""Tests a model's promises on new rows with labels."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import betabinom

from boostbound.boosting.stored import reading_model
from boostbound.bounds.held_out import HeldOutRows
from boostbound.errors import UserError
from boostbound.groups.causes import Cause
from boostbound.groups.clocks import clock_like
from boostbound.groups.comparing import firsts
from boostbound.groups.periods import periods_like
from boostbound.groups.search import groups_like
from boostbound.model.vote import Array, Flags
from boostbound.promise.description import ErrorByPeriod, ModelDescription
from boostbound.promise.model import Model, as_source
from boostbound.promise.scope import scope_of
from boostbound.promise.shift import shifts
from boostbound.promise.wording import cell_notices, confidence, rounded_down, rounded_up
from boostbound.tables.new_rows import Labelled, read_labelled

_MOST_NAMED = 5  # shifted columns
_INFERRED = {"runs", "neighbours", "near-copies"}  # the search decides how large such groups are


class Check(NamedTuple):
    contradicted: bool
    lines: list[str]


class _Claim(NamedTuple):
    """A claim that the model is wrong on at most the share `limit` of the rows flagged `among`."""

    promise: str  # in words
    limit: float
    among: Flags
    mistake: str  # the verb for a mistake, such as "missed"
    noun: str  # what the rows are called, such as "positives"


def check(model: Model, rows: Any, **options: Any) -> Check:
    """A promise is contradicted if the new rows show, with confidence, that it is false."""
    described, promise = model.description, model.promise
    if promise is None:
        raise UserError(f"This model has no promise to check. {model.reason}")
    new, causes = _read(model, rows, options)
    wrong = model.class_numbers(model.scorer.scores(new)) != new.codes
    held_out, counted, left_out = _counted_rows(described, new, causes)

    words = f"an error of at most {rounded_up(promise)}"
    claims = [_Claim(words, promise, counted, "was wrong on", "rows")]
    if recall := described.request.recall:
        words = f"a recall of at least {rounded_down(recall)}"
        claims.append(_Claim(words, 1 - recall, counted & (new.codes == 1), "missed", "positives"))
    delta, periods = described.request.delta / len(claims), described.periods
    if periods and periods.rank:  # the promise is for one coming period
        clock = clock_like(periods.clock, new.columns, len(new.codes))
        ids = periods_like(clock, periods.length).ids
        verdicts = [_judge_periods(each, wrong, held_out, delta, ids, periods) for each in claims]
    else:
        verdicts = [_judge(claim, wrong, held_out, delta) for claim in claims]
    lines = [
        f"The promise of {claim.promise} is {'CONTRADICTED' if is_false else 'not contradicted'}. "
        f"{evidence}."
        for claim, (is_false, evidence) in zip(claims, verdicts, strict=True)
    ]

    fewest_groups = min(len(np.unique(np.asarray(held_out.groups))), described.table.train_groups)
    with reading_model():  # `load` does not check the profile, so damage to it first shows here
        moved = shifts(described.profile, new.columns, fewest_groups)
    named = [f"{name!r} ({share:.0%} of rows)" for name, share in moved.items()][:_MOST_NAMED]
    if named:
        lines.append(f"The columns that have shifted most: {', '.join(named)}.")
    else:
        lines.append("No column has shifted more than chance explains.")
    lines += [f"Left out: {n:,} rows with {why}." for why, n in new.left_out_rows.items()]
    lines += [f"Left out: {n:,} rows {why}." for why, n in left_out.items() if n]
    lines += cell_notices(new.unreadable, new.unseen)
    return Check(any(is_false for is_false, _ in verdicts), lines)


def _read(model: Model, rows: Any, options: Mapping[str, Any]) -> tuple[Labelled, list[Cause]]:
    """The new rows, and what ties them together."""
    described, reading = model.description, model.reading(options)
    table, causes, rules = described.table, described.table.causes, described.group_columns
    if reading.group:
        causes = [Cause("column", reading.group), *(c for c in causes if c.kind != "column")]
        rules = [*rules, {"name": reading.group, "kind": "identifier", "code": True}]
    new = read_labelled(as_source(rows), reading, table.encoder, described.label_rule, rules)
    if not len(new.codes):
        raise UserError(f"No row has a value for {reading.label!r}.")
    return new, causes


def _counted_rows(
    model: ModelDescription, new: Labelled, causes: list[Cause]
) -> tuple[HeldOutRows, Flags, dict[str, int]]:
    """The rows that the promise is about, and how many are left out for each reason."""
    columns, largest = list(new.columns.values()), model.table.largest_group
    groups, copied = groups_like(causes, columns, new.codes, bool(model.table.copied_rows))
    if largest is None:  # a model of format 1, whose promise is for one row of each group
        shuffled = np.random.default_rng(0).permutation(len(groups))
        copied = ~np.isin(np.arange(len(groups)), shuffled[firsts(groups[shuffled])])
    sizes = np.bincount(groups, ~copied).astype(int)[groups]
    # A table without groups set no limit on the size of those that the user names now.
    if largest in (None, 1) or _INFERRED & {cause.kind for cause in causes}:
        largest = int(sizes.max())

    too_large = f"in groups of more than {largest:,} rows, which the promise does not cover"
    reasons = {
        "that repeat another row": copied,
        "with a value that the promise does not cover": ~scope_of(model, new).covered,
        too_large: sizes > largest,
    }
    counted, left_out = np.ones(len(groups), bool), {}
    for why, rows in reasons.items():
        left_out[why] = int((counted & rows).sum())
        counted &= ~rows
    if not counted.any():
        why = max(left_out, key=left_out.__getitem__)
        count = left_out[why]
        raise UserError(f"The promise is about none of these rows: {count:,} are rows {why}.")
    return HeldOutRows(groups, int(sizes[counted].max())), counted, left_out


def _counts(claim: _Claim, wrong: Flags) -> str:
    count, mistakes = int(claim.among.sum()), int(wrong[claim.among].sum())
    if not count:
        return f"There are no {claim.noun}"
    share = mistakes / count
    return f"The model {claim.mistake} {mistakes:,} of {count:,} {claim.noun} ({share:.1%})"


def _judge(claim: _Claim, wrong: Flags, held_out: HeldOutRows, delta: float) -> tuple[bool, str]:
    """Whether the claim is shown to be false, and the evidence in words."""
    least, text = 1 - held_out.upper_limit(~wrong, claim.among, delta), _counts(claim, wrong)
    if claim.among.any():
        text += f", so the true share is at least {rounded_down(least)}, with {confidence(delta)}"
    return least > claim.limit, text


def _judge_periods(
    claim: _Claim,
    wrong: Flags,
    held_out: HeldOutRows,
    delta: float,
    periods: Array,
    promised: ErrorByPeriod,
) -> tuple[bool, str]:
    """Now and then a period is bound to exceed the promise, so this asks whether too many do."""
    groups, exceeds = np.asarray(held_out.groups), []
    for rows in pd.Series(periods).groupby(periods).indices.values():
        if (among := claim.among[rows]).any():
            in_period = held_out._replace(groups=groups[rows])
            exceeds.append(1 - in_period.upper_limit(~wrong[rows], among, delta) > claim.limit)
    # The promise is itself the error of a random period, so the count is beta-binomial.
    rank, tested = promised.rank or 0, len(promised.errors)
    chance = betabinom.sf(sum(exceeds) - 1, len(exceeds), rank, tested + 1 - rank)
    worse = f"was clearly worse than promised in {sum(exceeds):,} of {len(exceeds):,} periods"
    return bool(chance <= delta), f"{_counts(claim, wrong)}, and {worse}"
