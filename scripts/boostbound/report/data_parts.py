"""What a page says of a table: its label, its columns, and how its rows were split."""

from typing import Any

import pandas as pd

from boostbound.groups.causes import ties
from boostbound.promise.notices import table_notices
from boostbound.report.rendering import Table, counted, filled_columns
from boostbound.splits.description import TableDescription
from boostbound.study.summary import split


def describe(table: TableDescription, with_split: bool) -> dict[str, Any]:
    """`with_split` is false for a model's table, whose split the report has described already."""
    leaks = {name: f"; likely leak, by its {how}" for name, how in table.leaks.items()}
    cells = pd.DataFrame(
        {
            "Column": each.column,
            "Read as": each.read_as,
            "Blanks": f"{each.blanks:,}" if each.blanks else "",
            "Note": (each.note + leaks.get(each.column, "")).removeprefix("; "),
        }
        for each in table.columns
    )
    columns = counted(len(table.encoder), "column")
    encoded = f"{columns}, encoded as {counted(len(table.features), 'feature')}"
    sentences = [f"The label is {table.label!r}. It is learnt from {encoded}."]
    # The serious notices open the page.
    sentences += [notice.text for notice in table_notices(table) if not notice.is_serious]
    if with_split:
        sentences += [split(table), f"The test rows stand for {table.about}."]
    if with_split and table.is_grouped:
        sentences.append(
            f"Rows that {ties(table.causes)} form a group. Every row counts in the errors and in "
            "the held-out bound. Any other certificate is for one row of each group."
        )
    return {"sentences": sentences, "readings": Table(filled_columns(cells))}
