"""Decides whether a column holds numbers, and in which unit and with which decimal mark."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boostbound.errors import UserError, option
from boostbound.tables.cells import Cells
from boostbound.tables.spelling import CURRENCIES, DURATION

LARGEST = 1e30  # well within a float32
_DAY = 86_400
_MANY = 10  # with more distinct numbers than this, a column is no list of choices on a form
_FACTORS = {"k", "m", "mn", "mio", "b", "bn", "thousand", "million", "billion"}
_MEASURES = """mg g kg t lb oz st mm cm km in ft mi mile ms s sec second min minute h hr hour d day
    wk week mo month y yr year ml cl dl l gal °c °f c f kb mb gb tb w kw hp mph km/h % m2 m²"""
_KNOWN_UNITS = {*_MEASURES.split(), DURATION} | _FACTORS | CURRENCIES


def to_numbers(cells: Cells, how: Mapping[str, Any]) -> NDArray[np.float64]:
    """Each distinct value as a number. One in another unit than the column's is NaN."""
    numbers, unit = cells.numbers, how.get("unit", "")
    values = numbers.under(how["decimal"])
    for place in np.flatnonzero(numbers.unit != "").tolist():
        own = numbers.unit[place]
        if {own, unit} == {"day", DURATION}:  # pandas writes whole days as "3 days"
            values[place] = values[place] * _DAY if own == "day" else values[place] / _DAY
        elif own != unit and (unit or own not in CURRENCIES):
            values[place] = np.nan
    return values


class Quantity:
    """A column on trial as numbers. Its arrays have one entry for each distinct value."""

    def __init__(self, cells: Cells) -> None:
        self.cells, numbers = cells, cells.numbers
        self.rows = np.where(numbers.blank, 0, cells.counts)
        self.filled = int(self.rows.sum())
        values = numbers.under(".")
        self._parsed = ~np.isnan(values) & (self.rows > 0)  # a number in any unit
        self._units = Counter[str]()  # the rows in each unit
        for place in np.flatnonzero(self._parsed & (numbers.unit != "")).tolist():
            self._units[numbers.unit[place]] += self.rows[place]
        self._bare, self.unit = np.empty(0), ""  # `_bare` has the numbers that lack a unit
        if self._units:
            self._bare = np.abs(values[self._parsed & (numbers.unit == "") & (values != 0)])
            self.unit = self._main_unit()
            values = to_numbers(cells, {"decimal": ".", "unit": self.unit})
        self.readable = ~np.isnan(values) & (self.rows > 0)  # a number in the column's unit
        self.stray = ~self.readable & (self.rows > 0)  # neither that nor blank
        self.is_numeric = self._is_numeric()

    def share(self, chosen: Any) -> float:
        return float(self.rows[chosen].sum() / max(self.filled, 1))

    def _main_unit(self) -> str:
        unit, rows = self._units.most_common(1)[0]
        # An unknown unit needs more rows, since among bare numbers the "a" of 12a marks a code.
        needed = 0.2 if unit in _KNOWN_UNITS or not len(self._bare) else 0.8
        return unit if unit in CURRENCIES or unit == "%" or rows >= needed * self.filled else ""

    def _is_numeric(self) -> bool:
        count, share = int(self.readable.sum()), self.share(self.readable)
        censored = self.readable & self.cells.numbers.censored
        if censored.any() and count - censored.sum() <= 4:
            return False  # these are the choices on a form, such as 0, 1, 2 and 3+
        if count <= _MANY:
            keys = (self.cells.keys[place] for place in np.flatnonzero(self.readable))
            booleans = self.cells.type in "UOb" and all(key in ("true", "false") for key in keys)
            return share == 1 and not booleans
        # A few words among many numbers, such as "refused", stand for blanks however common.
        few_words = count > 2 * _MANY and self.stray.sum() <= 5 and share >= 0.2
        return bool(share >= 0.8 or few_words)

    def evident_mark(self) -> str | None:
        """The decimal mark, if over four times as many rows need it as need the other one."""
        numbers = self.cells.numbers
        if not self.is_numeric:
            return None
        point = self.rows[self.readable & np.isnan(numbers.with_comma)].sum()
        comma = self.rows[self.readable & np.isnan(numbers.with_point)].sum()
        return "." if point > 4 * comma else "," if comma > 4 * point else None

    def check(self) -> None:
        """Refuses numbers that no single reading would get right."""
        cells = self.cells
        if self.stray.any():
            cells.check_saved()
            hidden = cells.matching("#{2,}") & self.stray
            if hidden.any() and self.share(hidden | self._parsed) >= 0.8:
                raise UserError(
                    f"The column {cells.name!r} has {self.rows[hidden].sum():,} cells of '####', "
                    "which a spreadsheet shows where a column is too narrow. Widen it and export "
                    f"again, or use {option('drop')} to leave it out."
                )
        if mixed := self._mixed_units():
            places = (np.argmax(self._parsed & (cells.numbers.unit == unit)) for unit in mixed)
            one, other = (cells.keys[place] for place in places)
            raise UserError(
                f"The column {cells.name!r} mixes units, as in {one!r} and {other!r}. Convert it "
                f"to one unit, or name it in {option('drop')} or {option('text')} instead."
            )

    def _mixed_units(self) -> list[str]:
        """Two units that the column mixes, where "" stands for bare numbers, or else nothing."""
        if not self._units or self.share(self._parsed) < 0.8:
            return []
        values = self.cells.numbers.under(".")[self._parsed]
        units = [unit for unit, _ in self._units.most_common(2)]
        if len(units) == 2 and set(units) != {"day", DURATION}:
            # Whole numbers with unknown or many different suffixes are codes, not measurements.
            known = set(units) <= _KNOWN_UNITS or (values % 1 != 0).any()
            measured = known and len(self._units) <= 6 and len(values) > _MANY
            return units if measured or set(units) <= CURRENCIES else []
        if len(self._bare) and self.unit:
            # Beside 20%, a bare 0.2 may be the same share. Beside 5k, a bare 900 has another unit.
            fractions = self.unit == "%" and self._bare.max() < 1 and values.max() > 5
            if fractions or self.unit in _FACTORS:
                return [self.unit, ""]
        return []

    def read(self, decimal: str | None) -> tuple[NDArray[np.float64], dict[str, Any], str]:
        """Each row's number, how to read more of them, and a note on what was done."""
        cells, numbers = self.cells, self.cells.numbers
        ambiguous = self.readable & (np.abs(numbers.with_point - numbers.with_comma) > 0)
        how = {"decimal": decimal or ".", "unit": self.unit}
        values = to_numbers(cells, how)
        # If every value is ambiguous, the wrong mark only rescales the column, which is harmless.
        if not decimal and ambiguous.any() and values[self.readable & ~ambiguous].any():
            raise UserError(
                f"In the column {cells.name!r}, {cells.keys[ambiguous.argmax()]!r} can be read "
                f"with a decimal point or a decimal comma. Use {option('decimal')} to say which."
            )
        if np.abs(values[self.readable]).max() > LARGEST:
            raise UserError(
                f"The column {cells.name!r} has values beyond 1e30. Rescale or drop it."
            )
        notes = []
        if decimal == "," and (numbers.with_point != values)[self.readable].any():
            notes.append("decimal comma")
        if self.unit:
            notes.append(f"in {self.unit}")
        censored = self.readable & numbers.censored
        for chosen, fate in ((censored, "at their limit"), (self.stray, "as blank")):
            if chosen.any():
                example = cells.keys[chosen.argmax()]
                notes.append(f"{self.rows[chosen].sum():,} cells such as {example!r} taken {fate}")
        return values[cells.codes], how, "; ".join(notes)
