"""Whether the error changes with time, as a quick model shows it before the rows are split."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import fisher_exact

from boostbound.bounds.conditions import FALSE_ALARM, PERIOD_ALARM
from boostbound.groups import trends
from boostbound.groups.clocks import ever_new, file_order, is_bare_year, title_of
from boostbound.groups.comparing import Integers, SearchedRows
from boostbound.groups.periods import FEWEST_HELD_OUT, Periods, periods_of
from boostbound.groups.sorting import LABEL, sort_keys
from boostbound.tables.columns import NUMBER, Column

_MOST_ROWS, _ROUNDS, _CLASSES, _CATEGORIES = 40_000, 40, 3, 12
_RISE, _JUMP = 0.01, 0.002  # chances below which the error is taken to rise
_STILL_RISING = 0.1  # once it has risen, it is steadiness that has to be plausible
_SLIGHT = 0.03  # a spread of the periods' errors that an average describes well enough
_TREND, _ODDS = 0.001, 1.5  # of a class between the ends of a file: the chance, and the least ratio
_SORTED = 0.8  # the share of a rarer class's rows that follow their like
_FEW_NUMBERS = 100
_TIMELY = re.compile(r"(?i)time|date|year|season|quarter|month|week|day|hour")


class Sampling(NamedTuple):
    groups: Integers
    before_runs: Integers  # the groups without the runs, which may be just what sets periods apart
    seed: int


class Drift(NamedTuple):
    clock: Column
    refusal: str | None = None  # without one, the promise is for a coming period
    rises: bool = False


def trending_order(rows: SearchedRows, kept: Integers) -> list[Column]:
    """The order of an undated file as a clock, if a class trends along it and it is not sorted."""
    first, *_, last = np.array_split(rows.labels[kept], 4)
    if not any(_trends(first == each, last == each) for each in _commonest(rows.labels)):
        return []
    is_rarer = rows.labels[:-1] != np.bincount(rows.labels).argmax()
    if (rows.labels[1:] == rows.labels[:-1])[is_rarer].mean() > _SORTED:
        return []
    # A column with hardly any other value is in order by chance.
    keys = sort_keys(rows, np.arange(rows.count))
    leading = (key for key in keys if key is LABEL or _varies(rows.codes(key)))
    key = next(leading, order := file_order(rows.count))
    return [] if key is LABEL or (key.is_feature and not _may_be_time(key)) else [order]


def _may_be_time(column: Column) -> bool:
    """As the names of months are, or seconds. A later one of a few numbers is not covered."""
    is_few_numbers = column.kind == NUMBER and len(pd.unique(column.values)) <= _FEW_NUMBERS
    return bool(_TIMELY.search(column.name)) and not is_few_numbers


def _trends(first: Any, last: Any) -> bool:
    counts = np.array([np.bincount(each, minlength=2) for each in (first, last)])
    odds = logit((counts[:, 1] + 0.5) / (counts.sum(1) + 1))
    return bool(np.ptp(odds) > np.log(_ODDS) and fisher_exact(counts).pvalue < _TREND)


def _varies(codes: Any) -> bool:
    return bool(np.bincount(codes + 1).max() < 0.95 * len(codes))


def find_drift(rows: SearchedRows, sampling: Sampling, clocks: list[Column]) -> Drift | None:
    """By the first clock along which the error rises, or else the first by which periods differ."""
    if not clocks or not rows.compared:
        return None
    rows.labels_searched = True
    found = [_drift_along(rows, sampling, clock, clocks) for clock in clocks]
    return max(filter(None, found), key=lambda drift: drift.rises, default=None)


class _Probe(NamedTuple):
    """How boosted stumps fare on a sample of rows that they have not seen."""

    periods: Integers
    wrong: Any
    losses: Any  # a smooth count of the mistakes
    surprises: Any  # how much worse they do than they expect. It shows a fading signal soonest
    independent: Any  # flags one row of each group
    ample: Any  # flags as many rows as may speak on how much the periods scatter

    def chance_of_difference(self, among: Any) -> float:
        ample, independent = self.ample & among, self.independent & among
        chances = (
            chance_of_marked_scatter(self.periods[ample], self.wrong[ample], self.losses[ample]),
            trends.chance_of_change(self.periods[independent], self.losses[independent]),
            trends.chance_of_rise(self.periods[independent], self.surprises[independent]),
        )
        return len(chances) * min(chances)

    @property
    def rises(self) -> bool:
        periods = self.periods[self.ample]
        return any(is_rising(periods, each[self.ample]) for each in (self.losses, self.surprises))


def _drift_along(
    rows: SearchedRows, sampling: Sampling, clock: Column, clocks: list[Column]
) -> Drift | None:
    """The periods that would be held out can withdraw a promise, but never choose one."""
    periods, sample = periods_of(clock), rows.stream.permutation(rows.count)[:_MOST_ROWS]
    ids, groups = periods.ids[sample], sampling.groups[sample]
    training = every_row = np.ones(len(sample), bool)
    ample = independent = ~pd.Index(groups).duplicated()
    if periods.are_enough:
        training = ~periods.held_out(sampling.seed)[sample]
        # A false alarm then only loosens the promise, so a group may speak once in each period.
        ample = ~pd.MultiIndex.from_arrays([sampling.before_runs[sample], ids]).duplicated()
    probe = _Probe(ids, *_results(rows, sample, groups, training, clocks), independent, ample)

    level, chance = PERIOD_ALARM / len(clocks), probe.chance_of_difference(every_row)
    is_chosen = periods.are_enough and probe.chance_of_difference(training) < level
    if (is_chosen or chance < level) and probe.rises:
        return Drift(clock, rising(clock), rises=True)
    if is_chosen:
        return Drift(clock)
    if chance < (FALSE_ALARM if periods.are_enough else level / 5):
        return Drift(clock, unsteady(clock, periods))
    return None


def chance_of_marked_scatter(periods: Integers, wrong: Any, losses: Any) -> float:
    """Of periods that differ so much, or 1 if their errors differ only slightly."""
    if not len(wrong) or trends.spread_between(periods, wrong) <= min(_SLIGHT, wrong.mean() / 4):
        return 1.0
    return trends.chance_of_scatter(periods, losses)


def is_rising(periods: Integers, losses: Any, strictness: float = 1) -> bool:
    """Whether the latest periods stand out, or the error has risen and has not levelled off."""
    steady, jump = trends.chances_of_rise_by_period(periods, losses)
    later = periods >= np.median(periods)
    lately, at_last = trends.chances_of_rise_by_period(periods[later], losses[later])
    goes_on = lately < _STILL_RISING or at_last < _STILL_RISING / 5
    return jump < _JUMP / strictness or (steady < _RISE / strictness and goes_on)


def rising(clock: Column) -> str:
    return _no_promise(
        f"The error rises with {title_of(clock)}, so no past period stands for the next. Fit to "
        "the rows since it last changed",
        clock,
    )


def unsteady(clock: Column, periods: Periods) -> str:
    why = f"A promise for one period needs {2 * FEWEST_HELD_OUT} of them to judge by"
    if periods.are_enough:
        why = "That showed only with the test rows, which cannot then choose another promise"
    return _no_promise(
        f"The error changes with {title_of(clock)}, so its average says little about the next "
        f"period. {why}. Add more periods",
        clock,
    )


def _no_promise(cause_and_advice: str, clock: Column) -> str:
    text = f"{cause_and_advice}, or give a later file as the test option."
    if is_bare_year(clock):
        text += f" If {clock.name!r} is a trait and not a time, give it to the text option."
    return text


def _results(
    rows: SearchedRows, sample: Integers, groups: Integers, training: Any, clocks: list[Column]
) -> tuple[Any, Any, Any]:
    """The `wrong`, `losses` and `surprises` of a probe. Each half of the groups tests the other."""
    features, labels = _features(rows, sample, clocks), rows.labels[sample]
    odd = rows.stream.integers(2, size=groups.max() + 1)[groups] == 1
    wrong, losses, surprises = np.zeros((3, len(sample)))
    for half in (odd, ~odd):
        if half.any() and (fitting := ~half & training).any():
            margins = _margins(features[fitting], labels[fitting], features[half], labels[half])
            wrong[half], losses[half] = (margins <= 0).any(axis=0), expit(-margins).sum(axis=0)
            surprises[half] = (-margins * expit(-margins)).sum(axis=0)
    return wrong, losses, surprises


def _commonest(labels: Any) -> Any:
    classes, counts = np.unique(labels, return_counts=True)
    return classes[np.argsort(-counts, kind="stable")][: min(len(classes) - 1, _CLASSES)]


def _features(rows: SearchedRows, kept: Integers, clocks: list[Column]) -> Any:
    """Without the time itself, which is new in every coming period."""
    later = ever_new(clocks)
    features = [np.zeros((len(kept), 1))]
    for column, places in zip(rows.compared, rows.places[kept].T, strict=True):
        if column.name in later:
            continue
        if column.kind == NUMBER:
            features.append(places[:, None])
        else:
            values, counts = np.unique(places, return_counts=True)
            features.append(places[:, None] == values[np.argsort(-counts)[:_CATEGORIES]])
    return np.hstack(features, dtype=np.float32)


def _margins(X: Any, labels: Any, X_other: Any, other_labels: Any) -> Any:
    """[class, row]: the log-odds of rightly telling the other rows from each common class."""
    from boostbound.boosting.estimator import AdaBoostClassifier  # slow to import, and seldom used

    margins = np.zeros((len(classes := _commonest(labels)), len(X_other)))
    for found, each in zip(margins, classes, strict=True):
        model = AdaBoostClassifier(
            n_estimators=_ROUNDS, learning_rate=0.5, random_state=0, early_stop=False
        )
        model.fit(X, labels == each)
        odds = model.decision_function(X_other) * model.estimator_weights_.sum() / 2
        found[:] = np.where(other_labels == each, odds, -odds).clip(-4, 4)
    return margins
