"""A tally is the weight of the votes for each class, as [row, class].

For two classes it is one number a row: the second class's lead.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from boostbound.boosting.jit import kernel
from boostbound.model.vote import Array, Flags, Floats


def new_tally(rows: int, classes: int) -> Floats:
    return np.zeros(rows if classes == 2 else (rows, classes))


def running_tallies(votes: Iterable[Array], steps: Floats, tally: Floats) -> Iterator[Floats]:
    """Adds each voter's votes, which are class numbers, to `tally`, and yields it each time."""
    for step, chosen in zip(steps, votes, strict=True):
        if tally.ndim == 1:
            add_votes(tally, chosen.astype(bool, copy=False), step)
        else:
            tally[np.arange(len(tally)), chosen] += step
        yield tally


@kernel
def add_votes(tally: Floats, in_favour: Flags, step: float) -> None:
    for row in range(len(tally)):
        tally[row] += step if in_favour[row] else -step


def winners(tally: Floats) -> Array:
    """The number of each row's winning class. A tie goes to the first."""
    return (tally > 0).view(np.int8) if tally.ndim == 1 else tally.argmax(axis=1)


def leads(tally: Floats, labels: Array) -> Floats:
    """By how much each row's own class, given by its number, leads all others."""
    if tally.ndim == 1:
        return tally * (2.0 * labels - 1)
    own = np.asarray(labels)[:, None] == np.arange(tally.shape[1])
    rivals = np.where(own, -np.inf if tally.shape[1] > 1 else 0.0, tally)  # 0 if there is no rival
    return tally[own] - rivals.max(axis=1)


def normalised(tally: Floats, steps: Floats) -> Floats:
    """A tally scaled to [-1, 1]. Under Algorithm 1 every step can be zero, and the vote with it."""
    return tally / (np.abs(steps).sum() or 1.0)
