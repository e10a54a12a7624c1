"""From a table and its groups to encoded training rows and test rows."""

from dataclasses import dataclass, replace

import numpy as np

from boostbound.errors import UserError, option
from boostbound.groups.comparing import Integers
from boostbound.groups.search import Groups
from boostbound.model.evidence import Upstream
from boostbound.model.vote import Array
from boostbound.splits.known import without_new_values
from boostbound.splits.rows import Split
from boostbound.splits.sides import choose_sides, held_out_share
from boostbound.splits.table_rows import TableRows
from boostbound.tables.encoding import encode, feature_names, learn_encoder, learnt_parts
from boostbound.tables.limits import check_size
from boostbound.tables.table import Table

_OTHER_PERIODS = "the training rows are of other periods than new rows will be"


@dataclass(frozen=True)
class TableSplit(Split):
    training: TableRows
    test: TableRows
    table: Table
    rows_outside: int  # held out but not tested, as the promise does not cover them


def divide(
    table: Table, groups: Groups, test_share: float | str, seed: int, repeat: int = 0
) -> TableSplit:
    """A `test_share` of "auto" suits the table's size. The encoder sees only the training rows."""
    # A dropped column may give the label away, so only the features go on with the rows.
    table, groups = table._replace(columns=groups.columns), replace(groups, columns=[])
    if not table.used:
        raise UserError(
            "Every column that could be learnt from names a group, and a new group has a new name. "
            f"If new rows have the same values as these, use {option('independent', True)}."
        )
    share = held_out_share(groups.count) if test_share == "auto" else float(test_share)
    labels, classes = table.labels.codes, len(table.labels.classes)
    train, held_out = choose_sides(groups, share, seed, repeat)
    if groups.largest > 1 and groups.given_test is None and not np.ptp(labels[train]):
        groups, train, held_out = _with_another_class(groups, train, held_out, labels)
    doubtful = [column for column in table.used if column.name in groups.doubtful]
    test = without_new_values(doubtful, train, held_out)

    encoder = learn_encoder(table.used, train)
    features = len(feature_names(encoder))
    check_size(table.rows, features, "With its categories encoded, the table")
    dependence = "" if groups.time is None else _OTHER_PERIODS
    upstream = Upstream(features, learnt_parts(encoder), dependence)

    def side(numbers: Integers) -> TableRows:
        X = encode(encoder, [column.values[numbers] for column in table.used])
        fields = X, labels[numbers], classes, upstream, encoder
        return TableRows(*fields, numbers=numbers, groups=groups, columns=table.used)

    return TableSplit(side(train), side(test), table, len(held_out) - len(test))


def _with_another_class(
    groups: Groups, train: Integers, test: Integers, labels: Array
) -> tuple[Groups, Integers, Integers]:
    """Moves a test group to the training side. Its label chose it, so nothing can be promised."""
    others = test[labels[test] != labels[train[0]]]
    moved = np.isin(groups.ids[test], groups.ids[others[:1]])
    refusal = (
        f"The table has only {groups.count:,} groups, and all that were drawn for training had one "
        "class. Add more groups that have another class."
    )
    return replace(groups, refusal=refusal), np.append(train, test[moved]), test[~moved]
