"""What a page says of a table: its label, its columns, and how its rows were split."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from boostbound.promise.notices import table_notices
from boostbound.report.rendering import Table, counted, filled_columns

_MOST_NAMED = 8
_CAUSES = {
    "subject": "Several rows belong to one subject in “{column}”.",
    "copies": "Some rows are equal to others.",
    "near-copies": "Some rows are nearly copies of others.",
    "runs": "Rows come in runs of similar neighbours.",
    "clumps": "Rows come in clumps of very similar ones.",
    "drift": "The error changes with time.",
}


def describe(name: str, table: Mapping[str, Any], model: Mapping[str, Any]) -> dict[str, Any]:
    """`table` is the content of description.json. A `model` has its own section on the split."""
    columns = pd.DataFrame(table["columns"])
    leaks = columns["column"].map(table["leaks"]).astype("str")
    cells = {
        "Column": columns["column"],
        "Read as": columns["read_as"],
        "Blanks": [f"{count:,}" if count else "" for count in columns["blanks"]],
        "Note": (columns["note"] + ("; likely leak, by its " + leaks).fillna("")).str.lstrip("; "),
    }
    sentences = [_label(table), *([] if model else [*_minor_notices(table), *split(table)])]
    learnt = {"text": "Categories", "filled": "The medians that fill blanks"}
    if model and model["card"]:  # which reads the cells as they are
        learnt = {}
    sentences += [
        f"{what} come from the training rows only."
        for key, what in learnt.items()
        if table["learnt"][key]
    ]
    readings = Table(filled_columns(pd.DataFrame(cells)))
    return {"name": name, "sentences": sentences, "readings": readings}


def _minor_notices(table: Mapping[str, Any]) -> list[str]:
    """The serious ones open the page."""
    notices = table_notices(table)
    return [each.text for each in notices if not each.is_serious and each.topic != "Positive class"]


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(f"“{name}”" for name in names[:_MOST_NAMED]) + f" and {more:,} more" * (
        more > 0
    )


def _label(table: Mapping[str, Any]) -> str:
    classes = table["classes"]
    if len(classes) > 2:
        kinds = f"It has {len(classes):,} classes: {_some(classes)}."
    else:
        positives = counted(table["positives"], "row")
        kinds = f"It is “{classes[1]}” on {positives}, and “{classes[0]}” on the rest."
    features = counted(len(table["features"]), "feature")
    return f"The label is “{table['label']}”. {kinds} The other columns give {features}."


def split(table: Mapping[str, Any]) -> list[str]:
    """How the rows were divided between training and test, and why."""
    causes = list(dict.fromkeys(_CAUSES[each["kind"]].format_map(each) for each in table["causes"]))
    is_grouped = table["largest_group"] > 1

    def side(name: str) -> str:
        units = f" in {counted(table[f'{name}_units'], 'group')}" * is_grouped
        return counted(table[f"{name}_rows"], "row") + units

    tested = f"{side('test')} are held out to test" if table["test_rows"] else "none are held out"
    sentences = [f"{side('train')} are for training, and {tested}."]
    if is_grouped:
        causes.append(
            "Such rows form a group, which is never on both sides: a test on rows like the "
            "training rows would flatter the model. Every row counts in the errors and in the "
            "held-out bound. Any other certificate is for one row of each group."
        )
    sentences += [" ".join(causes) or "Each row is taken as independent of the others."]
    if table["test_rows"]:
        sentences[0] += f" They measure the error on {table['about']}."
    return sentences
