"""The rules that a card may use. They come from the reserved rows alone, so they cost no bits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boostbound.model.vote import Flags

Values: TypeAlias = NDArray[np.float64] | pd.Categorical  # NaN or "" is a blank

LEVELS = 6  # of cuts, from coarse to fine
MOST_CUTS = 2 ** (LEVELS + 1)
FILLED = -np.inf  # the cut that every number passes and no blank does


@dataclass(frozen=True)
class Axis:
    """One column's candidate rules, or cuts: rising thresholds if `ordered`, else categories.

    Each cut has a level. The few cuts of the first levels take fewer bits to name.
    """

    column: int
    ordered: bool
    cuts: list[Any]
    levels: NDArray[np.intp]

    @cached_property
    def members(self) -> list[list[int]]:
        """For each level, the places in `cuts` of those at that level or a coarser one."""
        return [np.flatnonzero(self.levels <= top).tolist() for top in range(self.levels.max() + 1)]

    def bins(self, values: Any) -> NDArray[np.intp]:
        """Each row's bin: how many thresholds it passes, or its category's place plus 1, or 0."""
        if self.ordered:
            # Even minus infinity passes FILLED, as it is no blank.
            passed = np.searchsorted(self.cuts, values).clip(min=int(self.cuts[0] == FILLED))
            return np.where(np.isnan(values), 0, passed)
        places = pd.Index(self.cuts, dtype=object).get_indexer(category_names(values))
        return places[values.codes] + 1

    def holds(self, place: int, bins: NDArray[np.uint8]) -> Flags:
        return bins > place if self.ordered else bins == place + 1


def category_names(values: pd.Categorical) -> NDArray[np.object_]:
    """The names by code. The last is a blank, as a missing value has the code -1."""
    return np.array([*map(str, values.categories.tolist()), ""], dtype=object)


def reserve(rows: int, seed: int) -> Flags:
    """Which rows make the grid. A finer grid gains ever less, so their share falls."""
    stream = np.random.default_rng([seed, *b"reserved"])  # unrelated to other uses of the seed
    return stream.permutation(rows) < max(rows ** (2 / 3) / 2, min(rows / 3, 12))


def make_grid(values: Sequence[Values], reserved: Flags) -> list[Axis]:
    """An axis for each column that is not constant in the reserved rows.

    So the grid is the same if a caller has dropped the columns that are constant in all rows.
    """
    grid = []
    for column, cells in enumerate(values):
        if isinstance(cells, pd.Categorical):
            cuts, levels = _categories(category_names(cells)[cells.codes[reserved]])
        else:
            cuts, levels = _thresholds(cells[reserved])
        if cuts:
            without_gaps = np.unique(levels, return_inverse=True)[1]
            grid.append(Axis(column, not isinstance(cells, pd.Categorical), cuts, without_gaps))
    return grid


def _categories(cells: NDArray[np.object_]) -> tuple[list[Any], Any]:
    """Cuts and levels, the commonest first. Ties go by the order of the reserved rows alone."""
    names = [name for name, _ in Counter(cells).most_common(MOST_CUTS)]
    if len(names) <= 2:  # one follows from the other, so drop the blank, or else the rarer
        names = sorted(names, key=lambda name: name == "")[:-1]
    return names, [(place // 8).bit_length() for place in range(len(names))]  # 8, 16, 32, ... cuts


def _thresholds(cells: NDArray[np.float64]) -> tuple[list[Any], Any]:
    """Cuts and levels: a round number in each gap between values. Each level is twice as fine."""
    numbers = np.sort(cells[np.isfinite(cells)])
    marks = np.unique(numbers)
    if len(marks) > MOST_CUTS:
        marks = np.unique(np.quantile(numbers, _shares(MOST_CUTS), method="nearest"))
    cuts = _roundest(marks[:-1], marks[1:])
    levels = np.full(len(cuts), LEVELS - 1)
    if len(cuts):
        share_below = np.searchsorted(numbers, cuts, side="right") / len(numbers)
        borders = (share_below[:-1] + share_below[1:]) / 2
        # A level takes the cuts nearest to its quantiles, and coarser levels overwrite finer ones.
        for level in reversed(range(LEVELS - 1)):
            levels[np.searchsorted(borders, _shares(4 << level)[1:-1])] = level
    if 0 < np.isnan(cells).sum() < len(cells):
        return [FILLED, *cuts.tolist()], [0, *levels]
    return cuts.tolist(), levels


def _shares(steps: int) -> NDArray[np.float64]:
    """Shares from 0 to 1 that lie closer in the tails, where even shares span the most values."""
    return np.sin(np.arange(steps + 1) * (np.pi / 2 / steps)) ** 2


def _roundest(low: NDArray[np.float64], high: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each gap, a number with few digits that is at least `low` and below `high`."""
    best = low
    with np.errstate(all="ignore"):  # a trial that overflows is not in the gap
        middle, coarse = low / 2 + high / 2, np.floor(-np.log10(high - low))
        for digits in (coarse + 1, coarse, coarse - 1):  # decimals; the fewest that fit win
            up, down = 10 ** digits.clip(min=0), 10 ** (-digits).clip(min=0)
            trial = np.ceil(middle * up / down - 0.500001) * down / up  # halves go down
            best = np.where((low <= trial) & (trial < high), trial, best)
    return best + 0.0  # adding zero turns -0.0 into 0.0
