"""Turns a label column into two classes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boostbound.data.cells import UNKNOWN, distinct, to_numbers
from boostbound.errors import UserError

_YES = ("1", "yes", "true", "y", "t", "positive", "pos", "+")


class Labels(NamedTuple):
    known: NDArray[np.bool_]  # of all rows
    positive: NDArray[np.bool_]  # of the known ones
    classes: tuple[str, str]  # negative, positive


def _canonical(values: pd.Series) -> pd.Series:
    """So that 1, 1.0 and 1,0 are one value."""
    whole = values.str.fullmatch(r"[-+]?\d{1,15}(?:[.,]0{1,2})?")
    numbers = to_numbers(values.where(whole, "").str.replace(",", "."), ".")
    return values.mask(whole, pd.Series(np.nan_to_num(numbers).astype(np.int64)).astype("str"))


def read_labels(column: pd.Series, positive: str | None) -> Labels:
    codes, values = distinct(column)
    text = _canonical(values).take(codes).reset_index(drop=True)
    known = ~text.isin(UNKNOWN).to_numpy()
    text, spelled = text[known], column[known]
    counts = text.value_counts()
    seen = ", ".join(f"{value!r} ({count:,})" for value, count in counts.head(8).items())
    subject = f"The label {column.name!r}"
    if len(counts) < 2:
        raise UserError(f"{subject} needs two values, but has {seen or 'none'}.")
    if positive is not None:
        _, typed = distinct(pd.Series([positive.strip()]))
        wanted = [_canonical(typed)[0]]
        wanted += {"true": ["yes", "on"], "false": ["no", "off"]}.get(wanted[0], [])  # from YAML
        chosen = next((value for value in wanted if value in counts), None)
        if chosen is None:
            raise UserError(f"--positive: {subject} is never {positive!r}. It has {seen}.")
    elif len(counts) > 2:
        raise UserError(
            f"{subject} has {len(counts):,} values, such as {seen}. Name the one to predict with "
            "--positive (the setting positive), and the others count as one class."
        )
    else:
        rarer = min(counts.index, key=lambda value: (counts[value], value))
        chosen = next((value for value in _YES if value in counts), rarer)

    is_positive = (text == chosen).to_numpy()
    positive_name = str(spelled[is_positive].mode().iloc[0])
    negative_name = str(spelled[~is_positive].mode().iloc[0])
    if len(counts) > 2:
        negative_name = f"not {positive_name}"
    return Labels(known, is_positive, (negative_name, positive_name))
