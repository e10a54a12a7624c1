"""What a user must know about how a table was read, and about its model."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from boostbound.promise.description import ModelDescription
from boostbound.splits.description import TableDescription
from boostbound.tables.columns import IDENTIFIER, LEFT_OUT
from boostbound.tables.labels import NO_LABEL

Z = 1.96  # standard errors, within which 95% of estimates fall
_MOST_NAMED = 5  # columns in a notice about merged values or changed cells


class Notice(NamedTuple):
    topic: str
    text: str
    is_serious: bool = False  # the model or its promise may not be what the user thinks


def model_notices(model: ModelDescription) -> list[Notice]:
    """All notices about a model and its table, with the serious ones first."""
    found = table_notices(model.table)
    # A threshold for a recall accepts more mistakes, so it need not beat the constant answer.
    is_compared = model.table.test_rows and not model.request.recall
    if is_compared and (comparison := against_constant(model)).is_serious:
        found.append(comparison)
    return sorted(found, key=lambda notice: not notice.is_serious)


def table_notices(table: TableDescription) -> list[Notice]:
    of_labels = [Notice(topic, text, is_serious=True) for topic, text in table.label_notices]
    return [*_leaks(table), *of_labels, *_rows(table), _classes(table), *_columns(table)]


def against_constant(model: ModelDescription) -> Notice:
    """The test error beside that of always giving the training rows' commonest answer."""
    counts, constant, table = np.array(model.confusion), model.constant_answer, model.table
    rows, mistakes = counts.sum(), counts.sum() - np.trace(counts)
    # Both are scored on the same rows, so only the rows that one alone gets right add noise.
    gained = np.trace(counts) - counts[constant, constant]
    lost = counts[constant].sum() - counts[constant, constant]
    # Rows of a group tend to err together, but seldom all do: hence the root of the mean size.
    together = math.sqrt(rows / table.test_groups)
    beats = gained - lost > Z * math.sqrt((gained + lost) * together)
    judged = "beats" if beats else "does not clearly beat" if gained > lost else "does not beat"
    text = (
        f"The model was wrong on {mistakes:,} of {rows:,} test rows ({mistakes / rows:.1%}). It "
        f"{judged} always answering {table.classes[constant]!r}, which is wrong on "
        f"{1 - counts[constant].sum() / rows:.1%}."
    )
    return Notice("Constant answer", text, is_serious=not beats)


def _leaks(table: TableDescription) -> Iterator[Notice]:
    if table.leaks:
        named = ", ".join(f"{name!r} (by its {how})" for name, how in table.leaks.items())
        text = (
            f"The label is predicted almost perfectly by {named} alone. If that is not known "
            "beforehand, it is a leak and the error is too good: leave it out with the drop option."
        )
        yield Notice("Likely leak", text, is_serious=True)


def _rows(table: TableDescription) -> Iterator[Notice]:
    reasons = table.left_out_rows | {
        "a copy of another row": table.copied_rows,
        "their group is on the other side of the split": table.rows_on_neither_side,
        "held out, but outside the promise": table.rows_outside,
    }
    if left_out := sum(reasons.values()):
        read = table.train_rows + table.test_rows + left_out
        why = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items() if count)
        # A few blank labels or copies are usual. Many change which rows the promise is about.
        blank, unlabelled = table.left_out_rows.get(NO_LABEL, 0), sum(table.left_out_rows.values())
        is_serious = unlabelled > blank or blank + table.copied_rows > read / 20
        text = f"{read:,} rows were read, and {left_out:,} left out ({why})."
        yield Notice("Rows", text, is_serious)


def _classes(table: TableDescription) -> Notice:
    names, label = table.classes, table.label
    if len(names) == 2:
        text = f"The positive class is {names[1]!r} in {label!r}, on {table.positives:,} rows."
    else:
        listed = ", ".join(map(repr, names))
        text = f"No class is the positive one, as {label!r} has {len(names)}: {listed}."
    return Notice("Positive class", text)


def _columns(table: TableDescription) -> Iterator[Notice]:
    if unused := [each for each in table.columns if each.read_as in (LEFT_OUT, IDENTIFIER)]:
        named = ", ".join(f"{each.column!r} ({each.note})" for each in unused)
        yield Notice("Left out", f"Nothing is learnt from {named}.")
    if table.merged:
        pairs = table.merged.items()
        named = _first_few([f"{' and '.join(map(repr, each))} in {name!r}" for name, each in pairs])
        text = f"Values that differ only in letter case are one category, such as {named}."
        yield Notice("Values merged", f"{text} The text option keeps a column's values apart.")
    if changed := [each for each in table.columns if " taken " in each.note]:  # "taken as blank"
        named = _first_few([f"{each.column!r} ({each.note})" for each in changed])
        yield Notice("Cells changed", f"Some cells are not plain numbers, in {named}.")


def _first_few(items: list[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f" and {more:,} more columns" if more > 0 else "")
