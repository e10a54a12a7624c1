"""Defaults and checks that `fit`, the command and the settings share. It imports nothing slow."""

from numbers import Real
from typing import Any

from boostbound.errors import UserError, option

DELTA, SEED = 0.05, 42


def usual_test_share(recall: float | None) -> float | str:
    """A recall rests on the test rows' positives alone, so it needs more of them."""
    return 0.5 if recall else "auto"


def check_share(name: str, value: Any, may_be_zero: bool = False) -> None:
    lowest = 0 if may_be_zero else 1e-12
    is_left_out = value is None and name != "delta"
    if not (is_left_out or (isinstance(value, Real) and lowest <= float(value) < 1)):
        raise UserError(f"Give {option(name)} a share between 0 and 1, like 0.3, not {value!r}.")
