"""How a table was read and split, as a saved model and description.json have it."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from boostbound.groups.causes import Cause
from boostbound.tables.limits import LIMITS


def _check_rule(rule: dict[str, Any]) -> dict[str, Any]:
    """The other keys depend on the column's kind, and are tried when a model is loaded."""
    if not (isinstance(rule["name"], str) and isinstance(rule["kind"], str)):
        raise ValueError("a column's name or kind is no text")
    return rule


RowCount = Annotated[int, Field(ge=0, le=LIMITS["rows"])]
ColumnRule = Annotated[dict[str, Any], AfterValidator(_check_rule)]  # see `Column.rule`


class Description(BaseModel):
    """Data that is saved as JSON. Its annotations are checked when it is made and when read."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class ColumnDescription(Description):
    column: str
    read_as: str
    blanks: RowCount
    note: str


class TableDescription(Description):
    label: str
    classes: Annotated[list[str], Field(min_length=2)]  # as the table spells them
    positives: RowCount
    label_notices: list[tuple[str, str]]  # each a topic and a text
    columns: list[ColumnDescription]
    merged: dict[str, list[str]]  # by column, spellings that were read as one category
    leaks: dict[str, str]  # by column, whether its "value" or its "emptiness" tells the label
    encoder: Annotated[list[ColumnRule], Field(min_length=1)]
    features: list[str]

    train_rows: RowCount
    test_rows: RowCount
    left_out_rows: dict[str, RowCount]  # the rows without a usable label, counted by reason
    copied_rows: RowCount
    rows_on_neither_side: RowCount  # left out because their group is on the other side
    rows_outside: RowCount  # held out but not tested, as the promise does not cover them

    train_groups: Annotated[RowCount, Field(ge=1)]
    test_groups: RowCount
    largest_group: Annotated[RowCount, Field(ge=1)] | None  # a model of format 1 does not know it
    causes: list[Cause]
    about: str  # the rows that the test rows stand for, in words

    @property
    def labelled_rows(self) -> int:
        unused = self.copied_rows + self.rows_on_neither_side + self.rows_outside
        return self.train_rows + self.test_rows + unused

    @property
    def is_grouped(self) -> bool:
        return self.train_groups + self.test_groups < self.train_rows + self.test_rows


def load_description(path: Path) -> TableDescription:
    """The stored description of the sweeps' first split."""
    with np.load(path) as stored:
        return TableDescription.model_validate_json(stored["description"].tobytes())
