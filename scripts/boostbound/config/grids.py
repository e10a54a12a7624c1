"""The values that a setting takes: one, a list, or a range."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from boostbound.config.base import Count, Number, Plain, Positive, Section, as_list

MAX_FITS, MAX_SERIES, MAX_ROUNDS = 5_000_000, 10_000, 100_000
ALL_ROWS = 2**62  # stands for `m: all` until the table's size is known, and sorts last


class Range(Section):
    """Evenly or logarithmically spaced values. They are whole if `from`, `to` and `step` are."""

    start: Number = Field(alias="from")
    """The first value."""
    to: Number
    """The last value, if the steps reach it."""
    step: Annotated[Number, Field(gt=0)] | None = None
    """The spacing. Defaults to 1."""
    per_decade: Annotated[Count, Field(le=100)] | None = None
    """In place of `step`, the steps in each factor of ten. From 10, three give 10, 22, 46, 100."""

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if self.to < self.start:
            raise ValueError(f"to ({self.to}) is below from ({self.start})")
        if self.per_decade and self.step:
            raise ValueError("give step or per_decade, not both; step: null removes a default's")
        if self.per_decade and self.start <= 0:
            raise ValueError("per_decade needs a from above 0")
        limit = MAX_FITS if self.is_whole else MAX_SERIES
        if not self.per_decade and self.to - self.start >= limit * (self.step or 1):
            raise ValueError(f"more than the limit of {limit:,} values")
        return self

    @property
    def is_whole(self) -> bool:
        return all(isinstance(each, int) for each in (self.start, self.to, self.step or 1))

    @property
    def values(self) -> Sequence[Any]:
        """No value depends on `to`, so extending a range keeps the fits that it had."""
        start, step = self.start, self.step or 1
        if self.per_decade:
            count = int(self.per_decade * (math.log10(self.to) - math.log10(start)) + 1e-9)
            exact = (start * 10 ** (k / self.per_decade) for k in range(1, count + 1))
            others = (round(each) if self.is_whole else float(f"{each:.3g}") for each in exact)
            return sorted({start, *others})
        if self.is_whole:
            return range(int(start), int(self.to) + 1, int(step))
        count = int((self.to - start) / step + 1e-9)  # rounding must not lose the last value
        places = 9 - math.floor(math.log10(step))  # so that three steps of 0.1 are 0.3
        return [round(float(start + k * step), places) for k in range(count + 1)]


def _counts_up_to(most: int) -> AfterValidator:
    def check(given: Range) -> Range:
        if not (given.is_whole and given.start >= 1 and given.to <= most):
            limit = f"from 1 to {most:,}" if most < ALL_ROWS - 1 else "from 1 up"
            raise ValueError(f"this range must hold whole numbers {limit}")
        return given

    return AfterValidator(check)


def _above_zero(given: Range) -> Range:
    if given.start <= 0:
        raise ValueError("from must be above 0")
    return given


def one_or_more(item: Any) -> BeforeValidator:
    return BeforeValidator(as_list, json_schema_input_type=item | list[item])


def _form(value: Any) -> str:
    return "[range]" if isinstance(value, dict | Range) else "[values]"


# With tags, pydantic checks only the form that the user meant, and reports only its faults.
_RANGE, _VALUES, _NOT_EMPTY = Tag("[range]"), Tag("[values]"), Field(min_length=1)
Counts = Annotated[list[Count], _NOT_EMPTY, one_or_more(Count)]
_CountRange = Annotated[Range, _counts_up_to(ALL_ROWS - 1), _RANGE]
_Size = Annotated[
    Annotated[Literal["all"], Tag("[all]")] | Annotated[Count, Tag("[count]")],
    Discriminator(lambda value: "[all]" if value == "all" else "[count]"),
]
_Round = Annotated[Count, Field(le=MAX_ROUNDS)]
_SizeList = Annotated[list[_Size], _NOT_EMPTY, one_or_more(_Size), _VALUES]
_RateList = Annotated[list[Positive], _NOT_EMPTY, one_or_more(Positive), _VALUES]
_ValueList = Annotated[list[Plain], _NOT_EMPTY, one_or_more(Plain), _VALUES]
_BY_FORM = Discriminator(_form)

Grid = Annotated[_CountRange | Annotated[Counts, _VALUES], _BY_FORM]
Sizes = Annotated[_CountRange | _SizeList, _BY_FORM]
Rates = Annotated[Annotated[Range, AfterValidator(_above_zero), _RANGE] | _RateList, _BY_FORM]
Values = Annotated[Annotated[Range, _RANGE] | _ValueList, _BY_FORM]
Rounds = Annotated[
    Annotated[_Round, Tag("[one]")]
    | Annotated[list[_Round], _NOT_EMPTY, _VALUES]
    | Annotated[Range, _counts_up_to(MAX_ROUNDS), _RANGE],
    Discriminator(
        lambda given: _form(given) if isinstance(given, list | dict | Range) else "[one]"
    ),
]


def values(grid: Any) -> Sequence[Any]:
    return grid.values if isinstance(grid, Range) else as_list(grid)


def sorted_counts(grid: Any) -> Sequence[int]:
    """The distinct values of m, d or rounds, in rising order."""
    if isinstance(grid, Range):
        return grid.values
    return sorted({ALL_ROWS if each == "all" else each for each in as_list(grid)})
