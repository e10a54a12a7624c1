"""Finds keys: columns, or parts of a code, whose equal values mark the rows of one group.

A row is compared with a twin, which has the same value, and with a stranger, which has another. For
numbers the stranger has a neighbouring value, so that a measurement does not pass for a name.

Shared labels alone cannot tell a key from a good predictor: 14 samples look like 14 merchants.
Such a column is doubtful. It stays a feature, and the promise ends at its known values.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from boostbound.bounds.conditions import FALSE_ALARM
from boostbound.groups import comparing
from boostbound.groups.causes import Cause
from boostbound.groups.comparing import Finding, Integers, SearchedRows, chance_of, firsts
from boostbound.tables.columns import IDENTIFIER, NUMBER, Column, names_an_individual
from boostbound.tables.limits import LIMITS

_FEWEST_VALUES, _FEW_VALUES = 6, 15  # a key needs the first, or more than the second if a feature
_FEWEST_PAIRS, _LABEL_PAIRS, _FEATURE_PAIRS = 8, 3000, 200  # how many twins are compared
_MOST_FINDINGS = 5
_OUTSIZED = 10  # a value with this many times the usual number of rows is not compared
_SMALL_GROUP = 10  # with fewer rows for each value, a category is of little use as a feature
_ROWS_PER_CATEGORY = 5  # with this many for each value, an identifier is worth learning from
_TELLING, _NEARLY_ALWAYS = 0.1, 0.75  # levels of a `_Likeness`

_KEY_NAME = re.compile(r"ID$|(\b|_)id$|[a-z]Id$|(?i:subj)")
_PART = r"(?:[^\W\d_]+|\d+)"  # a part of a code is a string of letters or of digits
# How many parts to cut from the start of a code, and from its end.
_CUTS = [(0, 1), (0, 2), (0, 3), (0, 4), (1, 0), (2, 0), (3, 0), (2, 1), (2, 2)]


class _Key(NamedTuple):
    column: Column
    cut: tuple[int, int]
    codes: Any

    @property
    def is_feature(self) -> bool:
        return self.column.is_feature and not any(self.cut)

    def finding(self, certain: bool) -> Finding:
        cause = Cause("column", self.column.name, self.cut)
        return Finding(cause, comparing.groups_of(self.codes), certain)


class _Likeness(NamedTuple):
    """How alike the rows with one value of a key are, from 0, for no more than chance, to 1."""

    key: _Key
    labels: float
    features: float
    sizes: Any  # how many rows each value has
    beyond_class: bool  # whether twins are nearer to each other than to other rows of their class

    @property
    def is_certain(self) -> bool:
        return max(self.labels, self.features) > _NEARLY_ALWAYS

    @property
    def marks_groups(self) -> bool:
        key, sizes = self.key, self.sizes
        if key.is_feature and len(sizes) <= _FEW_VALUES:
            return False  # so few groups would allow next to no promise about new ones
        if self.features > (0.5 if self.labels else _NEARLY_ALWAYS):
            return True
        if not self.labels:
            return False
        planned = sizes.var() < sizes.mean() / 4  # more even than chance allows, as visits are
        small = sizes @ sizes / sizes.sum() < _SMALL_GROUP
        if planned or (small and (self.is_certain or is_code(key.column))):
            return True
        # A key that is no feature needs less evidence, but some, as it may be a dropped leak.
        is_key = _is_named_as_key(key.column) and len(sizes) > _FEW_VALUES
        is_telling = self.is_certain or not any(key.cut)
        return not key.is_feature and is_telling and (is_key or self.beyond_class)

    @property
    def is_doubtful(self) -> bool:
        column = self.key.column
        is_category = column.kind != NUMBER
        if not is_category and not (column.values % 1 > 0).any():  # a count has many rare values
            is_category = self.is_certain or np.median(self.sizes) > 3
        return self.key.is_feature and is_category and self.labels > _TELLING

    @property
    def rows_explained(self) -> float:
        """A score to rank keys by. Among equally good ones, it prefers a name to a trait."""
        preference = 1 + 0.1 * is_code(self.key.column) + 0.3 * is_name(self.key.column)
        return (self.sizes - 1).sum() * (0.1 + self.labels + self.features) * preference


class Keys(NamedTuple):
    findings: list[Finding]  # the key that explains most rows comes first
    doubtful: list[str]  # column names. The one that tells most about the label comes first


def whole_column(rows: SearchedRows, column: Column) -> Finding:
    return _Key(column, (0, 0), rows.codes(column)).finding(certain=False)


def groups_by_name(rows: SearchedRows) -> list[Finding]:
    """A finding for each identifier with a name such as `patient_id`, with the finest first."""
    identifiers = [each for each in rows.columns if each.kind == IDENTIFIER]
    findings = [whole_column(rows, each) for each in identifiers if names_an_individual(each.name)]
    return sorted(findings, key=lambda finding: -finding.groups.max())


def find_keys(rows: SearchedRows, groups: Integers, columns: list[Column]) -> Keys:
    """The keys among `columns` that would merge some of the `groups` found so far."""
    shuffled = rows.stream.permutation(rows.count)
    keys = [key for key in _keys(rows, columns) if _could_mark_groups(key)]
    compared = (_compare(rows, groups, shuffled, key, FALSE_ALARM / len(keys)) for key in keys)
    likenesses = sorted(filter(None, compared), key=lambda each: -each.rows_explained)
    marking = [each for each in likenesses if each.marks_groups][:_MOST_FINDINGS]
    doubtful = sorted((each for each in likenesses if each.is_doubtful), key=lambda e: -e.labels)
    findings = [each.key.finding(each.is_certain) for each in marking]
    return Keys(findings, [each.key.column.name for each in doubtful])


def is_category(column: Column) -> bool:
    """Whether an identifier repeats enough to be a feature, unless it turns out to name groups."""
    if column.kind != IDENTIFIER or names_an_individual(column.name):
        return False
    most = (len(column.values) - column.blanks) / _ROWS_PER_CATEGORY
    return len(column.values.categories) <= min(most, LIMITS["categories"])


def stays_within(codes: Any, groups: Integers) -> bool:
    """Whether each value occurs in only one of the groups."""
    return bool((groups == groups[comparing.leaders(comparing.groups_of(codes))]).all())


def is_code(column: Column) -> bool:
    """Whether the order of the column's values means nothing."""
    return isinstance(column.values, pd.Categorical) or _is_named_as_key(column)


def _is_named_as_key(column: Column) -> bool:
    return column.kind == IDENTIFIER or bool(_KEY_NAME.search(column.name))


def is_name(column: Column) -> bool:
    """Whether the column is a code or evenly spaced numbers, so that new groups have new values."""
    if is_code(column):
        return True
    steps = np.diff(np.unique(column.values))
    return column.kind == NUMBER and bool(np.mean(steps == np.nanmin(steps)) > 0.9)


def groups_by_cause(cause: Cause, column: Column) -> Integers:
    values, cut = column.values, cause.cut
    return comparing.groups_of(_cut_codes(values, cut) if any(cut) else comparing.codes_of(values))


def _keys(rows: SearchedRows, columns: list[Column]) -> Iterator[_Key]:
    for column in columns:
        if column.values is None:
            continue
        yield _Key(column, (0, 0), rows.codes(column))
        if isinstance(column.values, pd.Categorical) and len(column.values.categories) > 20:
            seen = {len(column.values.categories)}  # cuts that leave as many values count as one
            for cut in _CUTS:
                codes = _cut_codes(column.values, cut)
                if codes.max() + 1 not in seen:
                    seen.add(codes.max() + 1)
                    yield _Key(column, cut, codes)


def _cut_codes(values: pd.Categorical, cut: Any) -> Any:
    text = pd.Series(values.categories, dtype="str")
    if cut[0]:
        text = text.str.replace(rf"^(?:[\W_]*{_PART}){{1,{cut[0]}}}", "", regex=True)
    if cut[1]:
        text = text.str.replace(rf"(?:{_PART}[\W_]*){{1,{cut[1]}}}$", "", regex=True)
    return pd.factorize(text.where(text != ""))[0][values.codes]


def _could_mark_groups(key: _Key) -> bool:
    counts, rows = np.bincount(key.codes + 1)[1:], len(key.codes)
    values, filled = np.count_nonzero(counts), counts.sum()
    if values < _FEWEST_VALUES or filled - values < max(_FEWEST_PAIRS, rows / 50):
        return False
    if key.column.kind == NUMBER and (key.column.values > np.floor(key.column.values)).any():
        # Some fractions are equal by chance or are zero, so most rows must share a value.
        return bool(counts[counts > 1].sum() > rows / 2 and counts.max() < filled / 5)
    return bool(counts.max() <= filled / 2)


def _compare(
    rows: SearchedRows, groups: Integers, shuffled: Integers, key: _Key, level: float
) -> _Likeness | None:
    """Compares the key's twins with its strangers. Returns None if too few rows share a value."""
    shuffled = shuffled[key.codes[shuffled] >= 0]
    count = groups.max() + 1
    if count < rows.count:  # twins within one group say nothing new, so keep one row of them
        shuffled = shuffled[firsts(key.codes[shuffled].astype(np.int64) * count + groups[shuffled])]
    order = shuffled[np.argsort(key.codes[shuffled], kind="stable")]
    codes = key.codes[order]
    starts = np.flatnonzero(np.diff(codes, prepend=-1))
    sizes = np.diff(starts, append=len(order))
    if len(order) - len(sizes) < _FEWEST_PAIRS:
        return None
    # A value that dwarfs the others may be a filler, such as 0, so the others have to tell.
    usual = np.repeat(sizes <= _OUTSIZED * np.median(sizes[sizes > 1]), sizes)
    twinned = np.flatnonzero((codes[1:] == codes[:-1]) & usual[1:])
    places = rows.stream.permutation(twinned)[:_LABEL_PAIRS]
    lower, higher = np.sort(groups[order[[places, places + 1]]], axis=0)
    places = places[firsts(lower * count + higher)]  # each pair of groups counts once
    pairs = len(places)

    # If pairs are few, they are repeated with new strangers, to learn how far apart strangers are.
    places = np.resize(places, max(pairs, _FEATURE_PAIRS))
    own = np.searchsorted(starts, places, side="right") - 1
    if is_code(key.column):
        other = (own + rows.stream.integers(1, len(sizes), len(own))) % len(sizes)
    else:  # the next lower or higher value, or at either end the only neighbouring one
        other = np.abs(own + 2 * rows.stream.integers(2, size=len(own)) - 1)
        other[other == len(sizes)] -= 2
    these, twins = order[places], order[places + 1]
    strangers = order[starts[other] + rows.stream.integers(sizes[other])]

    labels = _label_likeness(rows, these[:pairs], twins[:pairs], strangers[:pairs], level)
    some, unrepeated = slice(_FEATURE_PAIRS), slice(min(pairs, _FEATURE_PAIRS))
    features = _feature_likeness(rows, key, these[some], twins[unrepeated], strangers[some], level)
    beyond_class = labels != 0 and not key.is_feature and _beyond_class(rows, key, these, twins)
    return _Likeness(key, labels, features, sizes, beyond_class)


def _beyond_class(rows: SearchedRows, key: _Key, these: Any, twins: Any) -> bool:
    classmates = rows.classmates(these)
    apart = key.codes[these] != key.codes[classmates]
    far = rows.gaps(these[apart], classmates[apart]).sum(1).mean() if apart.any() else 0
    return bool(rows.gaps(these, twins).sum(1).mean() < comparing.NEARER * far)


def _label_likeness(
    rows: SearchedRows, these: Any, twins: Any, strangers: Any, level: float
) -> float:
    """From 0, if twins share a label no more than strangers do, to 1 if they always do."""
    rows.labels_searched = True
    labels = rows.labels[these]
    twin_differs, stranger_differs = labels != rows.labels[twins], labels != rows.labels[strangers]
    wins = (stranger_differs & ~twin_differs).sum()
    losses = (twin_differs & ~stranger_differs).sum()
    if chance_of(wins, wins + losses, 0.5) > level:
        return 0.0
    by_chance = 1 - np.square(np.bincount(labels) / len(labels)).sum()
    return float((wins - losses) / max(by_chance * len(labels), stranger_differs.sum()))


def _feature_likeness(
    rows: SearchedRows, key: _Key, these: Any, twins: Any, strangers: Any, level: float
) -> float:
    """The share of twins that are close in the other columns, if it is more than by chance."""
    others = np.array([column is not key.column for column in rows.compared], bool)
    near, far = rows.gaps(these[: len(twins)], twins), rows.gaps(these, strangers)
    # What the key fixes, such as a product's price or its name, makes no rows close.
    varying = others & ((near > 0).mean(0) > (far > 0).mean(0) / 2)
    if varying.sum() < 2:
        return 0.0
    limit = np.sort(far[:, varying].sum(1))[int(comparing.CLOSE * len(far))]
    close = (near[:, varying].sum(1) < limit).sum()
    is_clear = chance_of(close, len(twins), 2 * comparing.CLOSE) < level
    return float(close / len(twins)) if is_clear else 0.0
