"""Runs the checks one after another, and joins what they find into groups."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from boostbound.errors import UserError, option
from boostbound.groups import copies, keys
from boostbound.groups.blends import has_blends
from boostbound.groups.causes import Cause, ties
from boostbound.groups.clocks import ever_new, find_clocks, sources_of
from boostbound.groups.comparing import Finding, Integers, SearchedRows
from boostbound.groups.drift import find_drift, trending_order
from boostbound.groups.near_copies import find_near_copies
from boostbound.groups.neighbours import find_neighbours
from boostbound.groups.periods import Periods, periods_of
from boostbound.groups.runs import find_runs
from boostbound.tables.columns import DATE, IDENTIFIER, LEFT_OUT, NUMBER, Column
from boostbound.tables.table import Table

_FEWEST_GROUPS = 6
_MOST_ROUNDS = 4  # a check is repeated, because groups can lie within larger ones

_BLENDED = (
    "Many rows lie exactly between two others, so they were made up from those, as by SMOTE. Give "
    "the table as it was before, or give real rows as the test option."
)


@dataclass(frozen=True)
class Groups:
    """What the search found. A row that belongs with no other is a group of its own."""

    ids: Integers  # each row's group, from 0 in the order of their first rows
    copied: Any  # flags the rows that are mere copies, and so on neither side of a split
    columns: list[Column]  # the table's, where those that name groups are no longer features
    causes: list[Cause]
    clocks: Sequence[Column] = ()  # times along which the test rows must show no rise in error
    # What to hold out: "groups" at random, or by the first clock the "latest" rows or "periods".
    held_out: str = "groups"
    given_test: Any = None  # flags the rows from a second file
    refusal: str | None = None  # why no promise is justified, and what settles it
    doubtful: Sequence[str] = ()  # features that may just as well name groups
    labels_searched: bool = False  # if so, the search takes a share of delta

    @cached_property
    def count(self) -> int:
        return int(self.ids.max()) + 1

    @cached_property
    def largest(self) -> int:
        """The number of rows in the largest group, without copies."""
        return int(np.bincount(self.ids[~self.copied]).max())

    @property
    def time(self) -> Column | None:
        """The clock by which the rows are split, or None if they are split at random."""
        return None if self.held_out == "groups" else self.clocks[0]

    @cached_property
    def periods(self) -> list[Periods]:
        return [periods_of(clock) for clock in self.clocks]


class _Search:
    """The groups so far. Each check sees one row of each, so that it can find only what is new."""

    def __init__(self, rows: SearchedRows, clocks: Sequence[Column] = ()) -> None:
        self.rows, self.clocks = rows, clocks
        self.ids = self.kept = np.arange(rows.count)  # each row's group, and one row of each group
        self.before_runs: Integers | None = None  # the ids before any runs were joined
        self.causes: list[Cause] = []
        self.too_broad: Cause | None = None  # the first cause that would leave too few groups
        self.has_blends = False
        self._keys: keys.Keys | None = None  # cached until the groups change

    def add(self, finding: Finding, *, force: bool = False) -> bool:
        """Joins the finding's groups unless too few would be left. Returns whether any merged."""
        ids, cause = self.rows.join(self.ids, finding.groups), finding.cause
        sizes = np.bincount(ids)
        if len(sizes) == len(self.kept):
            return False
        makes_giant = sizes.max() > max(len(ids) / 2, 1.5 * np.bincount(self.ids).max())
        if not force and (makes_giant or len(sizes) < _FEWEST_GROUPS):
            # A code such as "patient 7, visit 2" links all rows if both of its parts count. One
            # part has already made groups, so the other is no reason to refuse a promise.
            is_other_part = cause.column and cause.column in [each.column for each in self.causes]
            if finding.certain and not is_other_part:
                self.too_broad = self.too_broad or cause
            return False
        if cause.kind == "runs" and self.before_runs is None:
            self.before_runs = self.ids
        self.ids, self.kept, self._keys = ids, self.rows.one_of_each(ids), None
        if cause not in self.causes:
            self.causes.append(cause)
        return True

    def run_all_checks(self) -> None:
        """Exact evidence goes first, because rough evidence could tie unrelated rows together."""
        for finding in keys.groups_by_name(self.rows):
            self.add(finding, force=not self.causes)
        self.add_keys(lambda certain, column: certain and keys.is_name(column))
        self.run(copies.find_multiples)
        self.run(copies.find_copies)
        self.run(copies.find_partial_copies)
        self.add_keys(lambda certain, column: certain or keys.is_code(column))
        for along in (None, *(each for each in self.clocks if "parts" not in each.how)):
            self.run(partial(find_runs, groups=self.ids, along=along))
        self.has_blends = has_blends(self.rows, self.kept)
        self.run(find_near_copies)
        self.run(find_neighbours, _MOST_ROUNDS)
        self.add_keys(lambda certain, column: True)  # now even a trait such as age may be a key

    def add_keys(self, wanted: Callable[[bool, Column], bool]) -> None:
        """Each round adds the best key that is wanted and merges any groups."""
        for _ in range(_MOST_ROUNDS):
            for key in self.current_keys().findings:
                column = _named(self.rows.columns, key.cause.column)
                if wanted(key.certain, column) and self.add(key):
                    break
            else:
                return

    def current_keys(self) -> keys.Keys:
        if self._keys is None:
            # A time is no key: the search for drift judges whether the rows of one day are alike.
            times = {name for clock in self.clocks for name in sources_of(clock)}
            columns = [each for each in self.rows.columns if each.name not in times]
            self._keys = keys.find_keys(self.rows, self.ids, columns)
        return self._keys

    def run(self, check: Callable[..., Finding | None], rounds: int = 1) -> None:
        for _ in range(rounds):
            finding = check(self.rows, self.kept)
            if finding is None or not self.add(finding):
                return


def find_groups(
    table: Table, group: str | None, time: str | None, independent: bool, seed: int
) -> Groups:
    """`group` and `time` force a cause, and `independent` skips the search for others."""
    group = table.column(group, option("group")).name if group else None
    columns = [each.as_text() if keys.is_category(each) else each for each in table.columns]
    rows = SearchedRows(columns, table.labels.codes.astype(np.intp), seed)
    forced_clock = [_clock(table.column(time, option("time")))] if time else []
    clocks = forced_clock or ([] if independent else find_clocks(columns))
    search = _Search(rows, clocks)
    if group:
        forced = keys.whole_column(rows, _named(columns, group))
        if forced.groups.max() == 0:
            raise UserError(
                f"The column {group!r}, given as {option('group')}, has only one value."
            )
        search.ids, search.causes = forced.groups, [forced.cause]
        search.kept = rows.one_of_each(search.ids)
    if not independent:
        search.run_all_checks()

    names = {cause.column for cause in search.causes if cause.kind == "column"}
    for place, as_read in enumerate(table.columns):
        if as_read.name in names:
            columns[place] = _as_group_name(columns[place], group)
        elif as_read.kind == IDENTIFIER and keys.stays_within(rows.codes(as_read), search.ids):
            columns[place] = as_read  # no category after all, as no new group will have its values
    given_test = table.given_test if table.given_test.any() else None
    held_out = "latest" if forced_clock else "groups"
    none_copied = np.zeros(rows.count, bool)
    groups = Groups(search.ids, none_copied, columns, search.causes, clocks, held_out, given_test)
    if independent:
        return groups

    features = {each.name for each in columns if each.is_feature}
    doubtful = [name for name in search.current_keys().doubtful if name in features]
    groups = replace(groups, copied=copies.copied_rows(rows, search.ids), doubtful=doubtful)
    if given_test is None:  # a second file is the user's own choice of split
        groups = _with_drift(groups, search, seed)
        if search.has_blends:
            groups = replace(groups, refusal=_BLENDED)
    if search.too_broad and not group:
        groups = replace(groups, refusal=_too_few_groups([*groups.causes, search.too_broad]))
    return replace(groups, labels_searched=rows.labels_searched)


def _with_drift(groups: Groups, search: _Search, seed: int) -> Groups:
    """Where the error differs between periods, whole periods are held out, or nothing promised."""
    clocks = list(groups.clocks) or trending_order(search.rows, search.kept)
    before_runs = groups.ids if search.before_runs is None else search.before_runs
    drift = find_drift(search.rows, clocks, groups.ids, before_runs, seed)
    if drift is None:
        return replace(groups, clocks=clocks)
    clocks = [drift.clock, *(each for each in clocks if each is not drift.clock)]
    causes = [*groups.causes, Cause("drift", drift.clock.name)]
    groups = replace(groups, clocks=clocks, causes=causes, refusal=drift.refusal)
    if drift.refusal:
        return groups
    # A column such as the year is no feature, as a coming period has a value that training lacks.
    later = ever_new(clocks)
    columns = [
        replace(each, kind=LEFT_OUT, note="the time of each row")
        if each.is_feature and each.name in later
        else each
        for each in groups.columns
    ]
    doubtful = [name for name in groups.doubtful if name not in later]
    return replace(groups, held_out="periods", columns=columns, doubtful=doubtful)


def groups_like(
    causes: list[Cause], columns: list[Column], labels: Any, were_copied: bool
) -> tuple[Integers, Any]:
    """The group of each new row, and whether it is a copy, by the causes in a model's table."""
    rows = SearchedRows(columns, np.asarray(labels, np.intp), 0)
    search = _Search(rows)
    for cause in causes:
        if cause.kind == "column":
            groups = keys.groups_by_cause(cause, _named(columns, cause.column))
            search.add(Finding(cause, groups), force=True)
        elif cause.kind == "copies":
            search.add(Finding(cause, copies.copies_like(cause, rows)), force=True)
        elif cause.kind == "runs":
            along = _named(columns, cause.along) if cause.along else None
            search.run(partial(find_runs, groups=search.ids, along=along))
        elif cause.kind == "near-copies":
            search.run(find_near_copies)
        elif cause.kind == "neighbours":
            search.run(find_neighbours, _MOST_ROUNDS)
    if not were_copied:
        return search.ids, np.zeros(rows.count, bool)
    return search.ids, copies.copied_rows(rows, search.ids, were_copied)


def _named(columns: list[Column], name: str | None) -> Column:
    column = next((each for each in columns if each.name == name), None)
    if column is None or column.values is None:
        raise UserError(f"The column {name!r} says which rows belong together, but was not read.")
    return column


def _clock(column: Column) -> Column:
    named = f"The column {column.name!r}, given as {option('time')},"
    if column.kind not in (DATE, NUMBER) or column.values is None:
        raise UserError(f"{named} holds neither dates nor numbers.")
    if pd.Series(column.values).nunique() < 2:
        raise UserError(f"{named} needs at least two different times.")
    return column


def _as_group_name(column: Column, group: str | None) -> Column:
    """A new group has a new name, so a name is no feature. A trait such as age stays one."""
    if column.kind == DATE or not (column.name == group or keys.is_name(column)):
        return column
    if column.kind == NUMBER:
        names = pd.Series(column.values).map("{:.17g}".format, na_action="ignore").fillna("")
        column = replace(column, values=pd.Categorical(names), how=column.how | {"code": True})
    return replace(column, kind=IDENTIFIER, note="names the groups")


def _too_few_groups(causes: list[Cause]) -> str:
    text = f"Linking the rows that {ties(causes)} leaves too few separate groups to test on. "
    if any(each.kind in ("runs", "drift") for each in causes):
        return text + "Add rows from other sources, or give the group option what will be new."
    return text + (
        "Give the column whose values will be new to the group option. If new rows come from the "
        "same sources as these, use the independent option."
    )
