"""A column's cells, held as its distinct values, so that each of those is read only once."""

from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from boostbound.errors import UserError, option
from boostbound.tables import spelling
from boostbound.tables.spelling import BLANK, NO_VALUE, canonical, is_typed_number, spelled

Raw: TypeAlias = pa.Array | pd.Series  # a text file's column, or one of any type

_BARE_NUMBER = r"^[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?$"
_MAYBE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # as in 1,234
_ONE_BLANK = pa.array([""], pa.large_string())
_UNSAVED = pa.scalar(spelling.UNSAVED_FORMULA, pa.large_string())
_NAN = pa.scalar("nan", pa.large_string())


class Numbers(NamedTuple):
    """The fields of `spelling.Number` for each distinct value, and whether it is blank."""

    with_point: NDArray[np.float64]
    with_comma: NDArray[np.float64]
    unit: NDArray[np.object_]
    censored: NDArray[np.bool_]
    blank: NDArray[np.bool_]

    @classmethod
    def plain(cls, values: NDArray[np.float64], unit: str = "") -> Self:
        blank = ~np.isfinite(values)
        values = np.where(blank, np.nan, values)
        units = np.empty(len(values), object)
        units.fill(unit)
        return cls(values, values.copy(), units, np.zeros(len(values), bool), blank)

    def under(self, decimal: str) -> NDArray[np.float64]:
        """The numbers with this decimal mark, or with the other where a cell allows only that."""
        if decimal == ".":
            return np.where(np.isnan(self.with_point), self.with_comma, self.with_point)
        return np.where(np.isnan(self.with_comma), self.with_point, self.with_comma)


class Cells:
    """One column. `codes` has each row's place among its distinct values, the last being null.

    `counts`, `values`, `keys`, `text` and `numbers` have one entry for each distinct value.
    """

    def __init__(self, name: str, raw: Raw) -> None:
        self.name = name
        codes, self._distinct = _factorize(raw)
        self.size = len(self._distinct) + 1
        self.codes = np.where(codes < 0, self.size - 1, codes).astype(np.int32)
        self.counts = np.bincount(self.codes, minlength=self.size)
        # NumPy's letter for the column's type, with "U" for text and "O" for anything else.
        self.type = "U" if isinstance(self._distinct, pa.Array) else self._distinct.dtype.kind
        self.may_hold_text = self.type in "UO"

    def take(self, rows: Any) -> Self:
        """The column with only these rows. A value that loses all its rows gets a count of 0."""
        taken = copy(self)
        taken.codes = self.codes[rows]
        taken.counts = np.bincount(taken.codes, minlength=self.size)
        return taken

    @cached_property
    def values(self) -> list[Any]:
        return [*self._distinct.tolist(), None]

    @cached_property
    def keys(self) -> list[str]:
        return [canonical(value) for value in self.values]

    @cached_property
    def text(self) -> pa.Array:
        """Each value as text, but "" for one that the source already holds as a number."""
        if self.type == "U":
            return pc.utf8_trim_whitespace(pa.concat_arrays([self._distinct, _ONE_BLANK]))
        texts = ["" if is_typed_number(value) else spelled(value) for value in self.values]
        return pa.array(texts, pa.large_string())

    @cached_property
    def numbers(self) -> Numbers:
        if self.type in "iuf":
            return Numbers.plain(np.append(self._distinct.to_numpy(np.float64), np.nan))
        if self.type == "m":  # durations
            seconds = pd.TimedeltaIndex(self._distinct.to_numpy()) / pd.Timedelta(seconds=1)
            return Numbers.plain(np.append(seconds, np.nan), spelling.DURATION)
        if self.type == "M":  # dates, which are neither numbers nor blank
            none = Numbers.plain(np.full(self.size, np.nan))
            return none._replace(blank=np.arange(self.size) == self.size - 1)
        typed = np.full(self.size, np.nan)
        if self.type != "U":
            typed[:] = [float(value) if is_typed_number(value) else np.nan for value in self.values]
        return _read_numbers(self.text, typed)

    def moments(self) -> pd.DatetimeIndex:
        """The values of a typed column of dates."""
        return pd.to_datetime(self._distinct.to_numpy(), utc=True).insert(self.size - 1, pd.NaT)

    @cached_property
    def cased_keys(self) -> list[str]:
        return [canonical(value, cased=True) for value in self.values]

    def categories(self, code: bool = False, cased: bool = False) -> pd.Categorical:
        """Each row's category, or "" if blank. Among identifiers (`code`), "unknown" is blank."""
        blank, places = NO_VALUE if code else BLANK, dict[str, int]()
        merged, keys = np.zeros(self.size, np.int32), self.cased_keys if cased else self.keys
        for value in np.flatnonzero(self.counts).tolist():
            key = "" if self.keys[value] in blank else keys[value]
            merged[value] = places.setdefault(key, len(places))
        kind = pd.CategoricalDtype(pd.Index(list(places), dtype="str"))
        return pd.Categorical.from_codes(merged[self.codes], dtype=kind, validate=False)

    def spellings(self) -> list[list[str]]:
        """The sets of values that are one category, as they differ only in letter case."""
        by_key: dict[str, set[str]] = {}
        for value in np.flatnonzero(self.counts).tolist():
            by_key.setdefault(self.keys[value], set()).add(self.cased_keys[value])
        return [sorted(each) for key, each in by_key.items() if len(each) > 1 and key not in BLANK]

    def matching(self, pattern: str) -> NDArray[np.bool_]:
        """Marks the values whose whole text matches the pattern."""
        if not self.may_hold_text:
            return np.zeros(self.size, bool)
        return _flags(pc.match_substring_regex(self.text, f"^(?:{pattern})$"))

    def check_saved(self) -> None:
        if self.may_hold_text and self.counts[_flags(pc.equal(self.text, _UNSAVED))].any():
            raise UserError(
                f"The column {self.name!r} has formulas with no saved value. Open the workbook in "
                f"a spreadsheet program and save it again, or use {option('drop')} to leave it out."
            )


def as_series(raw: Raw) -> pd.Series:
    return raw if isinstance(raw, pd.Series) else pd.Series(raw, dtype="str").str.strip()


def cut(raw: Raw, rows: slice) -> Raw:
    return raw.iloc[rows] if isinstance(raw, pd.Series) else raw[rows]


def joined(parts: list[Raw]) -> Raw:
    """The parts of a column one below the other. Each cell keeps its type."""
    if len(parts) == 1:
        return parts[0]
    if all(isinstance(part, pa.Array) for part in parts):
        return pa.concat_arrays(parts)
    series = [as_series(part) for part in parts]
    if any(each.dtype != series[0].dtype for each in series):
        series = [each.astype(object) for each in series]
    return pd.concat(series, ignore_index=True)


def _factorize(raw: Raw) -> tuple[Any, Any]:
    """Each row's place among the distinct values (-1 for a null), and those values."""
    if isinstance(raw, pa.Array):
        encoded = raw.dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary
    if isinstance(raw.dtype, pd.CategoricalDtype):
        codes, distinct = _factorize(pd.Series(raw.cat.categories))
        return np.append(codes, -1)[raw.cat.codes.to_numpy()], distinct
    if raw.dtype.kind in "iufbmM":
        return pd.factorize(raw.astype(np.float32) if raw.dtype == np.float16 else raw)
    if pd.api.types.infer_dtype(raw) == "string":
        codes, distinct = pd.factorize(raw)
        return codes, pa.array(distinct.to_numpy(object), pa.large_string())
    # The type is part of the key, because True == 1. A list cannot be a key, so its text is used.
    places: dict[tuple[type, Any], int] = {}
    cells = (each if pd.api.types.is_hashable(each) else str(each) for each in raw.tolist())
    codes = np.array([places.setdefault((type(each), each), len(places)) for each in cells], int)
    return codes, pd.Series([value for _, value in places], dtype=object)


def _flags(array: pa.Array) -> NDArray[np.bool_]:
    return array.to_numpy(zero_copy_only=False)


def _read_numbers(text: pa.Array, typed: NDArray[np.float64]) -> Numbers:
    """Bare numbers are read all at once, and only the rest one by one."""
    digits = pc.if_else(pc.match_substring_regex(text, _BARE_NUMBER), text, _NAN)
    point, comma = (_flags(pc.match_substring(digits, mark)) for mark in ".,")
    bare = pc.replace_substring(digits, ",", ".") if comma.any() else digits
    values = np.where(np.isnan(typed), bare.cast(pa.float64()).to_numpy(), typed)
    numbers = Numbers.plain(values)
    if point.any() or comma.any():
        # If the other mark is the decimal one, this one separates thousands or is unreadable.
        possible = _flags(pc.match_substring_regex(digits, _MAYBE_THOUSANDS))
        thousands = np.round(np.where(possible, values, np.nan) * 1000)
        numbers.with_point[comma], numbers.with_comma[point] = thousands[comma], thousands[point]
    for place in np.flatnonzero(np.isnan(values)).tolist():
        key = canonical(text[place].as_py())
        numbers.blank[place] = key in NO_VALUE
        if number := spelling.read_number(key):
            numbers.with_point[place], numbers.with_comma[place] = number[:2]
            numbers.unit[place], numbers.censored[place] = number.unit, number.censored
    return numbers
