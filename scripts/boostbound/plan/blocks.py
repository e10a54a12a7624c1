"""Cuts a series into blocks of fits that are each worth starting a job for.

A value's block depends on the value and the spacing of the sweep, never on where the sweep starts
or ends. So extending a sweep leaves the other blocks as they were.
"""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from boostbound.config.experiments import Learner

BLOCK_SECONDS = 20.0


class Block(NamedTuple):
    values: list[int]  # of the swept axis
    repeats: range
    seconds: float


def fit_seconds(learner: Learner, rounds: int, m: int, d: int) -> float:
    """A rough cost on one core. It sizes and orders jobs, and never affects a result."""
    if learner.estimator == "stump" and not learner.params:
        return 2e-3 + rounds * (2e-4 + m * (12 + d) * 1e-9)
    if learner.estimator == "perceptron" and not learner.params:
        # Most stop early. Wide data runs more rounds, and more epochs in each.
        return 2e-3 + min(rounds, 100) * (5e-5 + m * d * min(0.5 + d / 150, 5.0) * 1e-9)
    return rounds * (2e-3 + m * d * (learner.depth or 1) * 1.5e-7)


def cut(
    values: list[int], step: int | None, repeats: int, cost: Callable[[int], float]
) -> Iterator[Block]:
    """`step` is None for a list of values, which is taken to be sparse."""

    def number(value: int) -> int:
        values_up_to_here = value / step if step else 4
        return int(values_up_to_here * cost(value) / 2 / BLOCK_SECONDS)

    for _, group in groupby(values, number):
        members = list(group)
        seconds = sum(map(cost, members))
        together = max(1, int(BLOCK_SECONDS / seconds))
        for first in range(0, repeats, together):
            taken = range(first, min(first + together, repeats))
            yield Block(members, taken, seconds * len(taken))
