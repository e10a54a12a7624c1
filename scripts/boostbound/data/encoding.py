"""Turns columns into a matrix of numbers, with all that it needs learnt from the training rows.

An encoder is a list of plain mappings, one for each column, so that it can be stored as JSON.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boostbound.data.columns import NUMBER, Column

MOST_CATEGORIES = 100  # of one column; rarer ones, and any that are new, get no feature

Encoder = Sequence[Mapping[str, Any]]


def learn_encoder(columns: list[Column], training_rows: NDArray[np.intp]) -> Encoder:
    encoder = []
    for column in columns:
        values = column.values[training_rows]
        entry: dict[str, Any] = {"name": column.name, "kind": column.kind}
        if column.kind == NUMBER:
            known = values[~np.isnan(values)]
            fill = float(np.float32(np.median(known))) if len(known) else 0.0
            entry |= {"decimal": column.decimal, "fill": fill, "flags_blanks": column.blanks > 0}
        else:
            counts = pd.Series(values).value_counts()
            ranked = sorted(counts[counts > 0].items(), key=lambda pair: (-pair[1], pair[0]))
            # Of two categories, one says it all.
            kept = ranked[1:] if len(ranked) == 2 else ranked[:MOST_CATEGORIES]
            entry["categories"] = [str(category) for category, _ in kept]
        encoder.append(entry)
    return encoder


def feature_names(encoder: Encoder) -> list[str]:
    names = []
    for entry in encoder:
        if entry["kind"] == NUMBER:
            names += [entry["name"]] + [f"{entry['name']} is blank"] * entry["flags_blanks"]
        else:
            names += [f"{entry['name']} is {each or 'blank'}" for each in entry["categories"]]
    return names


def encode(encoder: Encoder, values: Sequence[Any]) -> NDArray[np.float64]:
    """`values` has each column's rows, in the encoder's order."""
    matrix = np.empty((len(values[0]), len(feature_names(encoder))), order="F")
    for place, feature in enumerate(_features(encoder, values)):
        matrix[:, place] = feature
    return matrix


def _features(encoder: Encoder, values: Sequence[Any]) -> Iterator[Any]:
    for entry, column in zip(encoder, values, strict=True):
        if entry["kind"] == NUMBER:
            blank = np.isnan(column)
            yield np.where(blank, entry["fill"], column)
            if entry["flags_blanks"]:
                yield blank
        else:
            yield from (column == category for category in entry["categories"])


def learnt_parts(encoder: Encoder) -> dict[str, int]:
    """What the encoder took from the training rows, for which certificates must account."""
    filled = sum(entry.get("flags_blanks", False) for entry in encoder)
    vocabularies = [entry["categories"] for entry in encoder if "categories" in entry]
    # A prefix code: a fill value is a float32, and a word or a list of them ends in a spare byte.
    words = sum(len(word.encode()) + 1 for vocabulary in vocabularies for word in vocabulary)
    return {
        "columns": len(encoder),
        "filled": filled,
        "text": len(vocabularies),
        "bits": 32 * filled + 8 * (words + len(vocabularies)),
    }
