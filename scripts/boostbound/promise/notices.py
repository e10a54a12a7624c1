"""What a user must know about how a table was read, and about its model."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

_Z = 1.96
_MOST_NAMED = 5  # of the columns whose cells were changed


class Notice(NamedTuple):
    topic: str
    text: str
    is_serious: bool = False  # the model or its promise may not be what the user thinks


def model_notices(facts: Mapping[str, Any]) -> list[Notice]:
    """`facts` is the content of a saved model. The serious ones come first."""
    found = table_notices(facts["table"])
    # A threshold for a recall is meant to make more mistakes.
    if np.any(facts["confusion"]) and not facts["recall"]:
        comparison = against_constant(facts)
        found += [comparison] if comparison.is_serious else []
    return sorted(found, key=lambda notice: not notice.is_serious)


def table_notices(table: Mapping[str, Any]) -> list[Notice]:
    """`table` is a table's description."""
    of_labels = [Notice(topic, text, is_serious=True) for topic, text in table["label_notices"]]
    return [*_leaks(table), *of_labels, *_rows(table), _classes(table), *_columns(table)]


def against_constant(facts: Mapping[str, Any]) -> Notice:
    counts, constant, table = np.array(facts["confusion"]), facts["constant_answer"], facts["table"]
    # Both are scored on the same rows, so only those on which one alone is right add noise.
    gained = np.trace(counts) - counts[constant, constant]
    lost = counts[constant].sum() - counts[constant, constant]
    # The rows of a group tend to err together, though seldom all of a large one.
    together = math.sqrt(counts.sum() / table["test_units"])
    beats = gained - lost > _Z * math.sqrt((gained + lost) * together)
    judged = "beats" if beats else "does not clearly beat" if gained > lost else "does not beat"
    text = (
        f"With a test error of {1 - np.trace(counts) / counts.sum():.2%} the model {judged} always "
        f"answering {table['classes'][constant]!r}, which errs on "
        f"{1 - counts[constant].sum() / counts.sum():.2%}."
    )
    return Notice("Constant answer", text, is_serious=not beats)


def _leaks(table: Mapping[str, Any]) -> Iterator[Notice]:
    if table["leaks"]:
        named = ", ".join(f"{name!r} (by its {how})" for name, how in table["leaks"].items())
        text = (
            f"The label is predicted almost perfectly by {named} alone. If that is not known "
            "beforehand, it is a leak and the error is too good: leave it out with --drop."
        )
        yield Notice("Likely leak", text, is_serious=True)


def _rows(table: Mapping[str, Any]) -> Iterator[Notice]:
    reasons = table["left_out_rows"] | {
        "a copy of another row": table["copied_rows"],
        "their group is on the other side of the split": table["rows_on_neither_side"],
        "held out, but outside the promise": table["rows_outside"],
    }
    if left_out := sum(reasons.values()):
        read = table["train_rows"] + table["test_rows"] + left_out
        why = "; ".join(f"{reason}: {count:,}" for reason, count in reasons.items() if count)
        # A few blank labels or copies are usual. Many change which rows the promise is about.
        blank, unlabelled = table["missing_labels"], sum(table["left_out_rows"].values())
        is_serious = unlabelled > blank or blank + table["copied_rows"] > read / 20
        text = f"{read:,} rows were read, and {left_out:,} left out ({why})."
        yield Notice("Rows", text, is_serious)


def _classes(table: Mapping[str, Any]) -> Notice:
    names, label = table["classes"], table["label"]
    if len(names) == 2:
        text = f"The positive class is {names[1]!r} in {label!r}, on {table['positives']:,} rows."
    else:
        listed = ", ".join(map(repr, names))
        text = f"No class is the positive one, as {label!r} has {len(names)}: {listed}."
    return Notice("Positive class", text)


def _columns(table: Mapping[str, Any]) -> Iterator[Notice]:
    unused = [each for each in table["columns"] if each["read_as"] in ("left out", "identifier")]
    if unused:
        named = ", ".join(f"{each['column']!r} ({each['note']})" for each in unused)
        yield Notice("Left out", f"Nothing is learnt from {named}.")
    if merged := [
        f"{' and '.join(map(repr, values))} in {name!r}" for name, values in table["merged"].items()
    ]:
        text = f"Values that differ only in letter case are one category, such as {_some(merged)}."
        yield Notice("Values merged", f"{text} To keep them apart, name the column under --text.")
    changed = [each for each in table["columns"] if " taken " in each["note"]]
    if changed:
        named = _some([f"{each['column']!r} ({each['note']})" for each in changed])
        yield Notice("Cells changed", f"Some cells among numbers are no plain numbers, in {named}.")


def _some(items: list[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f" and {more:,} more columns" if more > 0 else "")
