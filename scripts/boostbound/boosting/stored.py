"""Reads a stored model's numbers. Kernels check no index, so nothing here is trusted."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from boostbound.errors import UserError
from boostbound.model.vote import Array, Floats


@contextmanager
def reading_model() -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise UserError(f"The stored model is damaged: {cause}. Fit it again.") from None


def numbers(data: Any, *shape: int | None) -> Floats:
    """The data as finite numbers. It must have the `shape`, where None is any length."""
    values = np.array(data)
    fits = values.ndim == len(shape) and all(
        length in (None, found) for length, found in zip(shape, values.shape, strict=True)
    )
    if not fits or values.dtype.kind not in "if" or not np.isfinite(values).all():
        raise ValueError("a list has the wrong length, or something other than finite numbers")
    return values.astype(np.float64)


def indices(data: Any, low: int, end: int, *shape: int | None) -> Array:
    values = numbers(data, *shape)
    if not ((low <= values) & (values < end) & (values % 1 == 0)).all():
        raise ValueError(f"a whole number from {low} to {end - 1} was expected")
    return values.astype(np.int64)


def count(data: Any, least: int = 1) -> int:
    return int(indices(data, least, 2**31))


def check_sizes(data: Any, features: int, classes: int) -> None:
    """The stated sizes decide how much memory a vote takes, so they must be the table's."""
    if data.get("features", features) != features or data.get("classes", classes) != classes:
        raise ValueError("its vote is for other numbers of features or classes than its table has")
