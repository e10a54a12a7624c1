"""Stores classes as plain data, so that a saved model answers with the values it was given."""

import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from boostbound.tables.spelling import spelled

# For each type that JSON lacks: the parts that are stored, and how they are put together again.
# A datetime is a date too, so it comes first.
_TYPES: dict[str, tuple[Any, Any, Any]] = {
    "timestamp": (datetime.datetime, lambda value: [value.isoformat()], pd.Timestamp),
    "date": (datetime.date, lambda value: [value.isoformat()], datetime.date.fromisoformat),
    "time": (datetime.time, lambda value: [value.isoformat()], datetime.time.fromisoformat),
    "duration": (datetime.timedelta, lambda value: [str(pd.Timedelta(value))], pd.Timedelta),
    "period": (pd.Period, lambda value: [str(value), value.freqstr], pd.Period),
    "interval": (pd.Interval, lambda value: [value.left, value.right, value.closed], pd.Interval),
    "decimal": (Decimal, lambda value: [str(value)], Decimal),
    "bytes": (bytes, lambda value: [value.hex()], bytes.fromhex),
    "infinity": (float, lambda value: [str(value)], float),  # as the end of an interval
    "tuple": (tuple, list, lambda *parts: parts),
}


def class_to_data(value: Any) -> Any:
    """The class in a form that JSON can hold. A value of an unknown type becomes its text."""
    if isinstance(value, np.generic):
        value = pd.Series([value]).tolist()[0]
    if isinstance(value, int | str) or (isinstance(value, float) and np.isfinite(value)):
        return value
    for name, (kind, parts_of, _) in _TYPES.items():
        if isinstance(value, kind):
            return {"type": name, "parts": list(map(class_to_data, parts_of(value)))}
    return spelled(value)


def class_from_data(data: Any) -> Any:
    if isinstance(data, int | float | str):
        return data
    _, _, rebuild = _TYPES[data["type"]]
    return rebuild(*map(class_from_data, data["parts"]))
