"""Whether the error changes with time, as a quick model shows it before the rows are split."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from boostbound.bounds.conditions import FALSE_ALARM, PERIOD_ALARM
from boostbound.groups import trends
from boostbound.groups.clocks import ever_new, file_order, is_bare_year, title_of
from boostbound.groups.comparing import Integers, SearchedRows
from boostbound.groups.periods import FEWEST_HELD_OUT, Periods, periods_of
from boostbound.groups.sorting import LABEL, sort_keys
from boostbound.tables.columns import NUMBER, Column

_MOST_ROWS, _ROUNDS, _CLASSES, _CATEGORIES = 40_000, 40, 3, 12
_RISE, _JUMP = 0.01, 0.002  # a steady rise, or a jump at the end, counts below this chance
_STILL_RISING = 0.1  # once the error has risen, this weaker evidence shows that it goes on
_SLIGHT = 0.03  # if the periods' errors spread less, their average describes them well enough
_TREND, _ODDS = 0.001, 1.5  # a class trends below this chance, if its odds change by this factor
_SORTED = 0.8  # a file is sorted by label if this share of the rarer classes' rows match the next
_FEW_NUMBERS = 100
_TIMELY = re.compile(r"(?i)time|date|year|season|quarter|month|week|day|hour")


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
    for key in sort_keys(rows, np.arange(rows.count)):
        if key is LABEL:
            return []
        # A column that is nearly constant is in order by chance, so the next key decides.
        if np.bincount(rows.codes(key) + 1).max() < 0.95 * rows.count:
            return [] if key.is_feature and not _may_be_time(key) else [file_order(rows.count)]
    return [file_order(rows.count)]


def _may_be_time(column: Column) -> bool:
    """Whether the column is named like a time, and may hold month names or seconds, say."""
    # A column of few numbers needs no clock, as a later number lies outside the promise anyway.
    is_few_numbers = column.kind == NUMBER and len(pd.unique(column.values)) <= _FEW_NUMBERS
    return bool(_TIMELY.search(column.name)) and not is_few_numbers


def _trends(first: Any, last: Any) -> bool:
    from scipy.stats import fisher_exact  # slow to import, and only the search needs it

    counts = np.array([np.bincount(each, minlength=2) for each in (first, last)])
    odds = logit((counts[:, 1] + 0.5) / (counts.sum(1) + 1))
    return bool(np.ptp(odds) > np.log(_ODDS) and fisher_exact(counts).pvalue < _TREND)


class _Probe(NamedTuple):
    """How boosted stumps fare on a sample of rows that they have not seen."""

    periods: Integers
    wrong: Any
    losses: Any  # a smooth count of the mistakes
    surprises: Any  # how much worse they do than they expect. It shows a fading signal soonest
    independent: Any  # flags one row of each group
    ample: Any  # flags the rows, often more, that measure how much the periods scatter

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


def find_drift(
    rows: SearchedRows, clocks: list[Column], groups: Integers, before_runs: Integers, seed: int
) -> Drift | None:
    """The drift by the first clock along which the error rises, or else by which periods differ.

    `before_runs` has the groups without the runs, which may be just what sets periods apart.
    """
    if not clocks or not rows.compared:
        return None
    rows.labels_searched = True
    level, found = PERIOD_ALARM / len(clocks), []
    for clock in clocks:
        periods, sample = periods_of(clock), rows.stream.permutation(rows.count)[:_MOST_ROWS]
        ids = periods.ids[sample]
        training = every_row = np.ones(len(sample), bool)
        ample = independent = ~pd.Index(groups[sample]).duplicated()
        if periods.are_enough:
            training = ~periods.held_out(seed)[sample]
            # A false alarm then only loosens the promise, so a group may count once in each period.
            ample = ~pd.MultiIndex.from_arrays([before_runs[sample], ids]).duplicated()
        results = _results(rows, sample, groups[sample], training, clocks)
        probe = _Probe(ids, *results, independent, ample)

        # Only training periods may choose a promise for a period. The others can only withdraw it.
        chance = probe.chance_of_difference(every_row)
        is_chosen = periods.are_enough and probe.chance_of_difference(training) < level
        if (is_chosen or chance < level) and probe.rises:
            found.append(Drift(clock, rising(clock), rises=True))
        elif is_chosen:
            found.append(Drift(clock))
        elif chance < (FALSE_ALARM if periods.are_enough else level / 5):
            found.append(Drift(clock, unsteady(clock, periods)))
    return max(found, key=lambda drift: drift.rises, default=None)


def chance_of_marked_scatter(periods: Integers, wrong: Any, losses: Any) -> float:
    """The chance that the periods differ so much, or 1 if their errors differ only slightly."""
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
    cause = f"The error rises with {title_of(clock)}, so no past period stands for the next."
    return _no_promise(f"{cause} Fit to the rows since it last changed", clock)


def unsteady(clock: Column, periods: Periods) -> str:
    why = f"A promise for one period needs {2 * FEWEST_HELD_OUT} past periods or more"
    if periods.are_enough:
        why = "Only the test rows showed that, and they must not choose the kind of promise"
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
    """The probe's features. They leave out the time itself, which is new in every coming period."""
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
    """Fits each common class against the rest. Returns the log-odds of being right [class, row]."""
    from boostbound.boosting.estimator import AdaBoostClassifier  # slow to import, and seldom used

    classes = _commonest(labels)
    margins = np.zeros((len(classes), len(X_other)))
    for found, each in zip(margins, classes, strict=True):
        model = AdaBoostClassifier(
            n_estimators=_ROUNDS, learning_rate=0.5, random_state=0, early_stop=False
        )
        model.fit(X, labels == each)
        odds = model.decision_function(X_other) * model.estimator_weights_.sum() / 2
        found[:] = np.where(other_labels == each, odds, -odds).clip(-4, 4)
    return margins
