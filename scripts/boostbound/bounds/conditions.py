"""Checks a formula's arguments. An unmet condition of its theorem is `DoesNotApply`."""

import math

from boostbound.model.evidence import DoesNotApply

FALSE_ALARM = 1e-4  # the chance that a check for groups finds some among independent rows
PERIOD_ALARM = 0.01  # the chance of finding that the error differs by period when it does not


def log_inverse(delta: float) -> float:
    if not 0 < delta < 1:
        raise ValueError(f"delta must lie strictly between 0 and 1; got {delta}.")
    return -math.log(delta)


def delta_after_search(delta: float) -> float:
    """What is left of delta where the search for groups and periods has read the labels."""
    if delta < 2 * FALSE_ALARM:
        raise DoesNotApply(
            f"delta must be at least {2 * FALSE_ALARM:g}, as the search for rows that belong "
            f"together may itself err with a chance of {FALSE_ALARM:g}"
        )
    return delta * (1 - PERIOD_ALARM) - FALSE_ALARM


def check_counts(mistakes: float, rows: int) -> None:
    if rows < 1 or not 0 <= mistakes <= rows:
        raise ValueError(f"Expected 0 to {rows} mistakes in at least one row; got {mistakes}.")
