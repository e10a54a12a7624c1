"""Rows that are copies of each other, as opposed to rows that are equal by chance.

Rows that are equal by chance have near misses: other rows that differ in exactly one column. Other
equal rows stay on one side of the split. If they were copied, as by oversampling, only one of them
counts. Honest repeats, such as the bookings of one party, all count.
"""

from collections.abc import Sequence
from functools import cached_property
from math import comb

import numpy as np
import pandas as pd

from boostbound.groups.causes import Cause
from boostbound.groups.comparing import Finding, Integers, SearchedRows, chance_of, firsts
from boostbound.tables.columns import DATE, IDENTIFIER, NUMBER, TEXT, Column

_FEWEST_PATTERNS = 12  # fewer distinct rows say too little about how rows repeat
_CROWD = 10  # this many equal rows are a crowd, which may be a default row or a common case
_STRAY = 0.03  # crowds are strays if together they hold less than this share of the rows
_TRIES = 20  # how many random sets of columns are searched for partial copies


class _Patterns:
    """The distinct rows, or patterns, among `kept` in these `columns`. Flags are by pattern."""

    def __init__(self, rows: SearchedRows, kept: Integers, columns: list[Column]) -> None:
        self.rows, self.kept, self.columns = rows, kept, columns
        self.labels = rows.labels[kept]
        self.salts = rows.salts(len(columns))
        hashes = np.zeros(len(kept), np.uint64)
        for place in range(len(columns)):
            hashes += self.term(place, kept)
        self.of_row, self.hashes = pd.factorize(hashes)
        self.counts = np.bincount(self.of_row)
        self.repeated = self.counts > 1
        self.first = firsts(self.of_row)

    def term(self, place: int, rows: Integers) -> np.ndarray:
        """One column's part of the rows' hashes. Subtracting it leaves that column out."""
        codes = self.rows.codes(self.columns[place])[rows] + 1
        return codes.astype(np.uint64) * self.salts[place]

    @cached_property
    def lonely(self) -> np.ndarray:
        """Flags the patterns that have no near miss."""
        near, examples = np.zeros(len(self.first), bool), self.kept[self.first]
        for place in range(len(self.columns)):
            near |= pd.Index(self.hashes - self.term(place, examples)).duplicated(keep=False)
        return ~near

    @cached_property
    def dissent(self) -> np.ndarray:
        """For each pattern, the share of its rows that do not have its commonest label."""
        cells = pd.factorize(self.of_row * (self.labels.max() + 1) + self.labels)[0]
        largest = np.zeros_like(self.counts)
        np.maximum.at(largest, self.of_row, np.bincount(cells)[cells])
        return 1 - largest / self.counts

    @cached_property
    def common(self) -> np.ndarray:
        """Flags what is never merged: rows of zeros and blanks, and crowds with mixed labels."""
        empty = self.repeated.copy()
        for column in self.columns:
            values = column.values[self.kept[self.first[empty]]]
            is_text = isinstance(values, pd.Categorical)
            empty[empty] = values == "" if is_text else np.nan_to_num(values) == 0
        size = self.counts / np.median(self.counts[self.repeated])
        huge = (size > _CROWD) | (self.counts > len(self.kept) / 20)
        large = (size > _CROWD / 2) & ~self.lonely
        mixed = (huge & (self.dissent > 0)) | (large & (self.dissent > 0.15))
        return empty | ((self.counts >= _CROWD) & mixed)

    def improbable(self) -> np.ndarray:
        """Flags the patterns that repeat although their values are too rare to meet even once."""
        examples, surprise = self.kept[self.first[self.repeated]], 0.0
        for column in self.columns:
            codes = self.rows.codes(column) + 1
            counts = np.bincount(codes[self.kept[self.first]])
            surprise -= np.log(counts[codes[examples]] / len(self.first))
        improbable = self.repeated.copy()
        # The limit for independent columns is tripled, as columns may say the same thing twice.
        improbable[self.repeated] = surprise > 3 * np.log(len(self.first))
        return improbable & self.lonely

    def widespread(self) -> bool:
        return self._lonely_rows_repeat() or self._repeats_outnumber_near_misses()

    def unexplained(self) -> np.ndarray:
        """Flags the patterns that repeat more often than chance explains."""
        return (self.repeated if self.widespread() else self.improbable()) & ~self.common

    def were_copied(self, merged: np.ndarray) -> bool:
        """Whether the `merged` patterns are copies rather than honest repeats.

        Copying picks the rows of a rare class, or else any rows, and keeps their labels. Honest
        repeats are typical rows, which have near misses, and their labels can differ.
        """
        classes = self.labels[self.first]
        patterns = np.bincount(classes)
        rates = np.bincount(classes, merged) / np.maximum(patterns, 1)
        is_wholesale = (rates > 1 / 3) & (rates * patterns >= 4)
        if (is_wholesale & (rates > 3 * rates[patterns.argmax()])).any():
            return True
        near = ~self.lonely
        usual = (near[~self.repeated].sum() + 1) / ((~self.repeated).sum() + 2)
        is_any_row = is_wholesale.any() or chance_of(near[merged].sum(), merged.sum(), usual) > 0.01
        return bool(is_any_row and (self.dissent[merged] > 0).mean() < 0.02)

    def tied(self, merged: np.ndarray) -> np.ndarray:
        """Flags the honest repeats among `merged` that must stay on one side of the split.

        A stray crowd is a typical row, of which more will come. As a group it would only loosen
        the promise, which must allow for the largest group.
        """
        crowds = merged & (self.counts >= _CROWD)
        is_stray = self.counts[crowds & self.lonely].sum() < _STRAY * len(self.kept)
        return merged & ~(crowds & (is_stray | ~self.lonely)) & self._share_labels(merged)

    def _share_labels(self, merged: np.ndarray) -> bool:
        """Whether equal rows share a label more often than any two, and so give it away."""
        later = np.flatnonzero(merged[self.of_row])
        later = later[later != self.first[self.of_row[later]]]
        originals = self.labels[self.first[self.of_row[later]]]
        same = self.labels[later] == originals
        by_chance = np.bincount(self.labels)[originals].mean() / len(self.labels)
        likeness = (same.mean() - by_chance) / (1 - by_chance)
        is_clear = chance_of(same.sum(), len(same), by_chance) < 0.01
        return bool(likeness > (0.1 if is_clear else 0.5))

    def _lonely_rows_repeat(self) -> bool:
        """Whether, in some class, many patterns without a near miss repeat with the same label."""
        classes, lonely = self.labels[self.first], self.lonely & ~self.common
        twins = lonely & self.repeated
        found = np.bincount(classes, twins & (self.dissent == 0))
        frequent = (found >= 4) & (found > 0.05 * np.bincount(classes, lonely))
        return bool(frequent.any() and (self.dissent[twins] > 0).mean() < 0.1)

    def _repeats_outnumber_near_misses(self) -> bool:
        """The test for coarse tables, where nearly every row has a near miss.

        For every column, rows that agree in all the others must agree in it far more often than by
        chance. Equal rows must also share a label more often than near misses do.
        """
        ordinary = ~self.common[self.of_row]
        if (self.repeated & ~self.common).sum() < _FEWEST_PATTERNS:
            return False
        rows, labels = self.kept[ordinary], self.labels[ordinary].astype(np.uint64)
        hashes = self.hashes[self.of_row[ordinary]]
        equal, agreeing = _pairs(hashes), _pairs(hashes + labels)
        near = near_agreeing = 0.0
        for place in range(len(self.columns)):
            term = self.term(place, rows)
            chance, misses = _pairs(term) / comb(len(rows), 2), _pairs(hashes - term) - equal
            if equal * (1 - chance) < 1.5 * misses * chance:
                return False
            near += misses
            near_agreeing += _pairs(hashes - term + labels) - agreeing
        return near > 0 and 1 - agreeing / equal < 0.65 * (1 - near_agreeing / near)

    def groups(self, merged: np.ndarray) -> Integers:
        chosen = (merged & ~self.common)[self.of_row]
        originals = self.kept[self.first[self.of_row[chosen]]]
        return self.rows.link(self.kept[chosen], originals)


def _counts(hashes: np.ndarray) -> Integers:
    ordered = np.sort(hashes)
    return np.diff(np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True]))


def _pairs(hashes: np.ndarray) -> float:
    counts = _counts(hashes)
    return float(counts @ (counts - 1) / 2)


def find_multiples(rows: SearchedRows, kept: Integers) -> Finding | None:
    """Finds that a table holds each row the same number of times, however coarse its columns.

    One column may differ, as the name of the file that a row came from does.
    """
    patterns = _Patterns(rows, kept, rows.features)
    place_of = {column.name: place for place, column in enumerate(rows.features)}
    hashes = patterns.hashes[patterns.of_row] + patterns.labels.astype(np.uint64)
    for spared in (None, *rows.compared):
        term = patterns.term(place_of[spared.name], kept) if spared else np.uint64(0)
        if times := _common_factor(_counts(hashes - term)):
            break
    else:
        return None
    equal = pd.factorize(hashes - term)[0]
    # Equal rows are interchangeable, so any `times` of them stand for one original. Sorting by
    # the identifiers keeps a patient's rows together.
    names = [rows.codes(column) for column in rows.columns if column.kind == IDENTIFIER]
    names.sort(key=np.max, reverse=True)
    order = np.lexsort([*(codes[kept] for codes in names), equal])
    places, starts = np.arange(len(order)), np.searchsorted(equal[order], equal[order])
    originals = places - (places - starts) % times
    groups = rows.link(kept[order], kept[order[originals]])
    return Finding(Cause("copies", apart_from=(spared.name,) if spared else ()), groups)


def _common_factor(counts: Integers) -> int | None:
    """The largest number above 1 of which nearly all counts are multiples."""
    if len(counts) < _FEWEST_PATTERNS or (counts == 1).mean() > 0.05:
        return None
    factors = range(min(int(np.median(counts)), _CROWD), 1, -1)
    return next((factor for factor in factors if (counts % factor == 0).mean() > 0.95), None)


def find_copies(rows: SearchedRows, kept: Integers) -> Finding | None:
    patterns = _Patterns(rows, kept, rows.features)
    if not patterns.repeated.any():
        return None
    merged = patterns.unexplained()
    if merged.any() and not patterns.were_copied(merged):
        merged = patterns.tied(merged)
    return Finding(Cause("copies"), patterns.groups(merged))


def copied_rows(rows: SearchedRows, groups: Integers, were_copied: bool = False) -> np.ndarray:
    """Flags each row that is a mere copy of an earlier one of its group.

    A copy differs at most in its identifiers. `were_copied` says that copies are known to exist.
    """
    no_copies = np.zeros(rows.count, bool)
    if groups.max() + 1 == rows.count:
        return no_copies
    patterns = _Patterns(rows, np.arange(rows.count), rows.features)
    merged = patterns.repeated
    if merged.any() and not find_multiples(rows, patterns.kept):
        merged = merged & ~patterns.common if were_copied else patterns.unexplained()
        if merged.any() and not were_copied and not patterns.were_copied(merged):
            return no_copies
    if not merged.any():
        return no_copies
    others = [
        rows.codes(each)
        for each in rows.columns
        if each.kind in (DATE, NUMBER, TEXT) and not each.is_feature and each.values is not None
    ]
    keys = pd.DataFrame(dict(enumerate([groups, patterns.of_row, rows.labels, *others])))
    return merged[patterns.of_row] & keys.duplicated().to_numpy()


def find_partial_copies(rows: SearchedRows, kept: Integers) -> Finding | None:
    """Copies that differ in a few columns, such as those that a join brought in."""
    differing = _differing_columns(rows, kept)
    if not differing:
        return None
    patterns = _Patterns(rows, kept, _without(rows, differing))
    twins = patterns.repeated & ~patterns.common
    # A few large sets of rows that agree in part are a category with its attributes.
    if twins.sum() < _FEWEST_PATTERNS or np.median(patterns.counts) > 2 * _CROWD:
        return None
    if patterns.lonely[twins].mean() < 0.7:
        return None
    merged = patterns.unexplained()
    if not merged.any():
        return None
    cause = Cause("copies", apart_from=tuple(differing))
    return Finding(cause, patterns.groups(patterns.tied(merged)))


def copies_like(cause: Cause, rows: SearchedRows) -> Integers:
    """Groups the copies among new rows, given that the model's table had some."""
    kept = np.arange(rows.count)
    multiples = find_multiples(rows, kept)
    patterns = _Patterns(rows, kept, _without(rows, cause.apart_from))
    if not patterns.repeated.any():
        return kept
    if multiples and patterns.lonely.mean() < 0.5:
        return multiples.groups
    return patterns.groups(patterns.repeated if patterns.widespread() else patterns.lonely)


def _without(rows: SearchedRows, names: Sequence[str]) -> list[Column]:
    unwanted = set(names)
    return [column for column in rows.features if column.name not in unwanted]


def _differing_columns(rows: SearchedRows, kept: Integers) -> list[str]:
    """The columns in which rows differ that agree in enough other columns to rule out chance."""
    columns = rows.compared
    if len(columns) < 4:
        return []
    kept = kept[_Patterns(rows, kept, columns).first]
    codes = np.array([rows.codes(column)[kept] + 1 for column in columns])
    rarity = np.array([-np.log(np.square(np.bincount(c) / len(kept)).sum()) for c in codes])
    most, differing = len(kept) / 50, []
    for _ in range(_TRIES):
        order = rows.stream.permutation(len(columns))
        enough = np.searchsorted(np.cumsum(rarity[order]), np.log(len(kept)) + 4) + 1
        if enough >= len(columns):
            continue
        patterns = _Patterns(rows, kept, [columns[place] for place in order[:enough]])
        earlier = patterns.first[patterns.of_row]
        later = np.flatnonzero(earlier != np.arange(len(kept)))
        # A set of columns that avoids the differing ones finds the most pairs.
        if len(later) > most:
            some = rows.sample(later, 500)
            same = (codes[:, some] == codes[:, earlier[some]]).mean(1) > 0.8
            if same.sum() > len(columns) / 2:
                most, differing = len(later), [columns[at].name for at in np.flatnonzero(~same)]
    return differing
