"""Runs the checks one after another, and joins what they find into units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from boostbound.errors import UserError
from boostbound.groups import copies, keys
from boostbound.groups.blends import has_blends
from boostbound.groups.clocks import ever_new, find_clocks, sources_of
from boostbound.groups.comparing import (
    Cause,
    Finding,
    Integers,
    SearchedRows,
    codes_of,
    firsts,
    groups_of,
    joined,
    leaders,
)
from boostbound.groups.drift import Sampling, find_drift, trending_order
from boostbound.groups.near_copies import find_near_copies
from boostbound.groups.neighbours import find_clumps
from boostbound.groups.periods import Periods, periods_of
from boostbound.groups.runs import find_runs
from boostbound.tables.columns import DATE, IDENTIFIER, LEFT_OUT, NUMBER, Column, names_a_subject
from boostbound.tables.limits import LIMITS
from boostbound.tables.table import Table

_FEWEST_UNITS = 6
_ROWS_PER_CATEGORY = 5  # on average, for an identifier to be worth learning from
_MOST_ROUNDS = 4  # of one check: subjects nest, and clumps lie within clumps

_BLENDED = (
    "Many rows lie exactly between two others, so they were made up from those, as by SMOTE. Give "
    "the table as it was before, or real rows with --test."
)

Check = Callable[[SearchedRows, Integers], Finding | None]


@dataclass(frozen=True)
class Groups:
    ids: Integers  # each row's unit, from 0 in the order of their first rows
    copied: Any  # flags of the rows that are mere copies, and so on neither side of a split
    columns: list[Column]  # as finally used
    causes: list[Cause]
    clocks: Sequence[Column] = ()  # along which the test rows must show no rise in error
    held_out: str = "units"  # at random; or by the first clock, the "latest" rows or "periods"
    given_test: Any = None  # flags of the rows from a second file
    refusal: str | None = None  # why no promise is justified, and what settles it
    doubtful: Sequence[str] = ()  # features that may just as well name subjects
    labels_searched: bool = False  # whether the search could have raised a false alarm

    @cached_property
    def count(self) -> int:
        return int(self.ids.max()) + 1

    @cached_property
    def largest(self) -> int:
        """The most rows that count in one unit."""
        return int(np.bincount(self.ids[~self.copied]).max())

    @property
    def time(self) -> Column | None:
        """What the split goes by."""
        return None if self.held_out == "units" else self.clocks[0]

    @cached_property
    def periods(self) -> list[Periods]:
        """Of each clock."""
        return list(map(periods_of, self.clocks))


class _Search:
    """The units so far. Each check sees one row of each, so that it can find only what is new."""

    def __init__(self, rows: SearchedRows, clocks: Sequence[Column] = ()) -> None:
        self.rows, self.clocks = rows, clocks
        self.ids = self.kept = np.arange(rows.count)
        self.before_runs: Integers | None = None  # the units as they were then
        self.causes: list[Cause] = []
        self.tangle: Cause | None = None  # a cause that would leave too few units
        self.blended = False
        self.keys: keys.Keys | None = None  # those that tie the present units together

    def add(self, finding: Finding, *, whatever_is_left: bool = False) -> bool:
        ids = joined(self.ids, finding.groups)
        sizes = np.bincount(ids)
        if len(sizes) == len(self.kept):
            return False
        giant = sizes.max() > max(len(ids) / 2, 1.5 * np.bincount(self.ids).max())
        if not whatever_is_left and (giant or len(sizes) < _FEWEST_UNITS):
            # The two ends of one code cross by design.
            known = finding.cause.get("column", ()) in [each.get("column") for each in self.causes]
            if finding.certain and not known:
                self.tangle = self.tangle or finding.cause
            return False
        if finding.cause["kind"] == "runs" and self.before_runs is None:
            self.before_runs = self.ids
        self.ids, self.keys = ids, None
        self.kept = self.picks()
        if finding.cause not in self.causes:
            self.causes.append(finding.cause)
        return True

    def picks(self) -> Integers:
        shuffled = self.rows.stream.permutation(self.rows.count)
        return np.sort(shuffled[firsts(self.ids[shuffled])])

    def within(self, column: Column) -> bool:
        """Whether it is an identifier whose values stay within a unit, and so never come back."""
        if column.kind != IDENTIFIER:
            return False
        return bool((self.ids == self.ids[leaders(groups_of(self.rows.codes(column)))]).all())

    def everything(self) -> None:
        """From the most exact evidence to the roughest, which could tie strangers together."""
        for finding in keys.named_subjects(self.rows):
            self.add(finding, whatever_is_left=not self.causes)
        self.add_subjects(lambda certain, column: certain and keys.is_name(column))
        self.run(copies.find_multiples)
        self.run(copies.find_copies)
        self.run(copies.find_partial_copies)
        self.add_subjects(lambda certain, column: certain or keys.is_code(column))
        for along in (None, *(each for each in self.clocks if "parts" not in each.how)):
            self.add_runs(along)
        self.blended = has_blends(self.rows, self.kept)
        self.run(find_near_copies)
        self.run(find_clumps, _MOST_ROUNDS)
        self.add_subjects(lambda *_: True)  # by a trait such as age

    def add_subjects(self, wanted: Callable[[bool, Column], bool]) -> None:
        for _ in range(_MOST_ROUNDS):
            if not any(
                self.add(key)
                for key in self.present_keys().subjects
                if wanted(key.certain, _named(self.rows.columns, key.cause["column"]))
            ):
                return

    def add_runs(self, along: Column | None) -> None:
        self.run(partial(find_runs, units=self.ids, along=along))

    def present_keys(self) -> keys.Keys:
        if self.keys is None:  # the rows of one day are for the search for drift to judge
            timely = {name for clock in self.clocks for name in sources_of(clock)}
            columns = [each for each in self.rows.columns if each.name not in timely]
            self.keys = keys.find_keys(self.rows, self.ids, columns)
        return self.keys

    def run(self, check: Check, rounds: int = 1) -> None:
        for _ in range(rounds):
            finding = check(self.rows, self.kept)
            if finding is None or not self.add(finding):
                return


def find_groups(
    table: Table,
    *,
    group: str | None = None,
    time: str | None = None,
    independent: bool = False,
    seed: int,
) -> Groups:
    """`group` and `time` force a cause, and `independent` skips the search for others."""
    group = group and table.column(group, "--group").name
    columns = [each.as_text() if _is_category(each) else each for each in table.columns]
    rows = SearchedRows(columns, table.labels.codes.astype(np.intp), seed)
    forced_clock = [_clock(table.column(time, "--time"))] if time else []
    clocks = forced_clock or ([] if independent else find_clocks(columns))
    search = _Search(rows, clocks)
    if group:
        forced = keys.whole_column(rows, _named(columns, group))
        if forced.groups.max() == 0:
            raise UserError(f"--group: the column {group!r} is the same in every row.")
        search.ids, search.causes = forced.groups, [forced.cause]
        search.kept = search.picks()
    if not independent:
        search.everything()

    names = {cause["column"] for cause in search.causes if cause["kind"] == "subject"}
    columns = [
        _as_subject(each, group) if each.name in names else read if search.within(read) else each
        for read, each in zip(table.columns, columns, strict=True)
    ]
    given_test = table.given_test if table.given_test.any() else None
    held_out = "latest" if forced_clock else "units"
    none_copied = np.zeros(rows.count, bool)
    units = Groups(search.ids, none_copied, columns, search.causes, clocks, held_out, given_test)
    if independent:
        return units

    features = {each.name for each in columns if each.is_feature}
    doubtful = [name for name in search.present_keys().doubtful if name in features]
    units = replace(units, copied=copies.copied_rows(rows, search.ids), doubtful=doubtful)
    if given_test is None:  # a second file is the user's own choice of split
        units = _with_drift(units, search, seed)
        if search.blended:
            units = replace(units, refusal=_BLENDED)
    if search.tangle and not group:
        units = replace(units, refusal=_too_few_units([*units.causes, search.tangle]))
    return replace(units, labels_searched=rows.labels_searched)


def _with_drift(units: Groups, search: _Search, seed: int) -> Groups:
    """Where the error differs between periods, whole periods are held out, or nothing promised."""
    rows = search.rows
    clocks = list(units.clocks) or trending_order(rows, search.kept)
    before_runs = units.ids if search.before_runs is None else search.before_runs
    drift = find_drift(rows, Sampling(units.ids, before_runs, seed), clocks)
    if drift is None:
        return replace(units, clocks=clocks)
    clocks = [drift.clock, *(each for each in clocks if each is not drift.clock)]
    causes = [*units.causes, {"kind": "drift", "column": drift.clock.name}]
    units = replace(units, clocks=clocks, causes=causes, refusal=drift.refusal)
    if drift.refusal:
        return units
    # A coming period has a later year than any that could be learnt from.
    later = ever_new(clocks)
    columns = [
        replace(each, kind=LEFT_OUT, note="the time of each row")
        if each.is_feature and each.name in later
        else each
        for each in units.columns
    ]
    doubtful = [name for name in units.doubtful if name not in later]
    return replace(units, held_out="periods", columns=columns, doubtful=doubtful)


def groups_like(
    causes: list[Cause], columns: list[Column], labels: Any, were_copied: bool
) -> tuple[Integers, Any]:
    """New rows' units and copies, by what was found in the table of the model."""
    rows = SearchedRows(columns, np.asarray(labels, np.intp), 0)
    search = _Search(rows)
    for cause in causes:
        if cause["kind"] == "subject":
            groups = keys.subjects_like(cause, _named(columns, cause["column"]))
            search.add(Finding(cause, groups), whatever_is_left=True)
        elif cause["kind"] == "copies":
            search.add(Finding(cause, copies.copies_like(cause, rows)), whatever_is_left=True)
        elif cause["kind"] == "runs":
            search.add_runs(cause["along"] and _named(columns, cause["along"]))
        elif cause["kind"] == "near-copies":
            search.run(find_near_copies)
        elif cause["kind"] == "clumps":
            search.run(find_clumps, _MOST_ROUNDS)
    if not were_copied:
        return search.ids, np.zeros(rows.count, bool)
    return search.ids, copies.copied_rows(rows, search.ids, were_copied)


def _named(columns: list[Column], name: str) -> Column:
    column = next((each for each in columns if each.name == name), None)
    if column is None or column.values is None:
        raise UserError(f"The column {name!r} says which rows belong together, but was not read.")
    return column


def _clock(column: Column) -> Column:
    if column.kind not in (DATE, NUMBER) or column.values is None:
        raise UserError(f"--time: the column {column.name!r} holds neither dates nor numbers.")
    if codes_of(column.values).max() < 1:
        raise UserError(f"--time: the column {column.name!r} needs at least two different times.")
    return column


def _is_category(column: Column) -> bool:
    """An identifier with many rows a value is one, unless it turns out to name subjects."""
    if column.kind != IDENTIFIER or names_a_subject(column.name):
        return False
    most = (len(column.values) - column.blanks) / _ROWS_PER_CATEGORY
    return len(column.values.categories) <= min(most, LIMITS["categories"])


def _as_subject(column: Column, group: str | None) -> Column:
    """A new subject has a new name, so names are no features. A trait stays one."""
    if column.kind == DATE or not (column.name == group or keys.is_name(column)):
        return column
    if column.kind == NUMBER:
        names = pd.Series(column.values).map("{:.17g}".format, na_action="ignore").fillna("")
        column = replace(column, values=pd.Categorical(names), how=column.how | {"code": True})
    return replace(column, kind=IDENTIFIER, note="names the subject; none is on both sides")


def _too_few_units(causes: list[Cause]) -> str:
    ways = dict.fromkeys(
        f"by `{each['column']}`" if "column" in each else f"as {each['kind']}"
        for each in causes
        if each["kind"] != "drift"
    )
    text = (
        f"Rows are linked {' and '.join(ways)}, which leaves too few separate groups to test on. "
    )
    if any(each["kind"] in ("runs", "drift") for each in causes):
        return text + "Add rows from other sources, or name what will be new with --group."
    return text + (
        "Name the column whose values will be new with --group, or, if new rows come from the same "
        "sources as these, use --independent."
    )
