"""The prefix code for cards. docs/internals/scorecard.md gives it bit by bit.

A card is a series of choices. Each takes a slice of the interval that the earlier ones left, and
the message is the shortest binary fraction whose every continuation lies in the last slice. The
slices of different cards do not overlap, so no message starts another. All arithmetic is exact.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import accumulate, count
from typing import NamedTuple

from boostbound.learners.scorecard.grid import LEVELS, MOST_CUTS, Axis

MOST_POINTS = 64
_BALL = 1 << 20  # the weight 1 in an urn: what being chosen adds to an option

Entries = tuple[tuple[int, int], ...]  # an axis's rules as (place, points), by rising place
Slice = tuple[int, int, int]  # start and width, out of a total


class Draft(NamedTuple):
    """A card in the grid's terms. It says yes where the points add up to more than 0."""

    rules: dict[int, Entries]  # by axis; an axis without rules is left out
    intercept: int

    def sizes(self) -> list[int]:
        return [abs(points) for entries in self.rules.values() for _, points in entries]

    def intercepts(self) -> range:
        """The intercepts that the code can write: from always saying no to always saying yes."""
        points = [points for entries in self.rules.values() for _, points in entries]
        return range(-sum(p for p in points if p > 0), 2 - sum(p for p in points if p < 0))

    def clipped(self) -> "Draft":
        """A draft that gives the same answers, with an intercept that the code can write."""
        allowed = self.intercepts()
        return Draft(self.rules, min(max(self.intercept, allowed[0]), allowed[-1]))


class _Urn:
    """Options that get cheaper each time that they are chosen."""

    def __init__(self, weights: Sequence[int]) -> None:
        self.weights = list(weights)

    def take(self, option: int, options: int | None = None) -> Slice:
        """The slice of `option` among the first `options`, or all. It then gains weight."""
        weights = self.weights
        taken = sum(weights[:option]), weights[option], sum(weights[:options])
        weights[option] += _BALL
        return taken


@cache
def _falling(options: int) -> tuple[int, ...]:
    return tuple(2 * _BALL // (k * (k + 1)) for k in range(1, options + 1))


@cache
def _harmonic(options: int) -> tuple[int, ...]:
    return tuple(_BALL // k + 1 for k in range(1, options + 1))  # the 1 keeps each above 0


class _Urns:
    """The urns as the writer and the reader both know them before the first bit."""

    def __init__(self, axes: int) -> None:
        self.axes = _Urn(_harmonic(axes + 1))  # how many axes have rules
        self.level = _Urn([_BALL] * LEVELS)  # an axis's finest level
        self.count = _Urn(_falling(MOST_CUTS + 1))  # how many rules it has
        self.size = _Urn(_falling(MOST_POINTS))  # a rule's points, without the sign
        self.turn = _Urn([3 * _BALL, _BALL])  # whether a sign keeps to the last one, or turns


def _subset(chosen: Sequence[int], among: int) -> Slice:
    """The slice of some rising numbers below `among`, ranked by the combinatorial number system."""
    return sum(map(math.comb, chosen, count(1))), 1, math.comb(among, len(chosen))


def _slices(draft: Draft, grid: Sequence[Axis]) -> Iterator[Slice]:
    urns, used = _Urns(len(grid)), sorted(draft.rules)
    yield urns.axes.take(len(used))
    yield _subset(used, len(grid))
    for index in used:
        axis, entries = grid[index], draft.rules[index]
        level = max(axis.levels[place] for place, _ in entries)
        members = axis.members[level]
        yield urns.level.take(level, len(axis.members))
        yield urns.count.take(len(entries) - 1, len(members))
        yield _subset([bisect_left(members, place) for place, _ in entries], len(members))
        last = 0
        for _, points in entries:
            in_run = last and axis.ordered  # a threshold that follows another
            yield urns.turn.take(points * last < 0) if in_run else (points < 0, 1, 2)
            yield urns.size.take(abs(points) - 1)
            last = points
    allowed = draft.intercepts()
    yield allowed.index(draft.intercept), 1, len(allowed)


def information(draft: Draft, grid: Sequence[Axis]) -> float:
    """The message's length as the search reckons it. The real one is under two bits longer."""
    return sum(math.log2(total) - math.log2(width) for _, width, total in _slices(draft, grid))


def size_bits(draft: Draft) -> list[float]:
    """Roughly the bits that one more rule would pay for having 1, 2, ... points."""
    urn = _Urns(0).size
    for size in draft.sizes():
        urn.take(size - 1)
    total = sum(urn.weights)
    return [math.log2(total / weight) for weight in urn.weights]


def encode(draft: Draft, grid: Sequence[Axis]) -> str:
    low, span, whole = 0, 1, 1  # the interval is from low / whole to (low + span) / whole
    for start, width, total in _slices(draft, grid):
        low, span, whole = low * total + start * span, span * width, whole * total
    bits = 1
    # Round its start up to `bits` bits, and add bits until the next such fraction is within it too.
    while ((number := -(-(low << bits) // whole)) + 1) * whole > (low + span) << bits:
        bits += 1
    return format(number, f"0{bits}b")


class _Reader:
    def __init__(self, message: str) -> None:
        self.point = Fraction(int(message, 2), 1 << len(message))

    def uniform(self, total: int) -> int:
        option, self.point = divmod(self.point * total, 1)
        return option

    def draw(self, urn: _Urn, options: int | None = None) -> int:
        ends = list(accumulate(urn.weights[:options]))
        option = bisect_right(ends, self.point * ends[-1])
        start, width, total = urn.take(option, options)
        self.point = (self.point * total - start) / width
        return option

    def subset(self, size: int, among: int) -> list[int]:
        rank, chosen = self.uniform(math.comb(among, size)), []
        for remaining in range(size, 0, -1):
            while math.comb(among, remaining) > rank:
                among -= 1
            rank -= math.comb(among, remaining)
            chosen.append(among)
        return chosen[::-1]


def decode(message: str, grid: Sequence[Axis]) -> Draft:
    """The card whose message starts these bits. What follows it makes no difference."""
    reader, urns, rules = _Reader(message), _Urns(len(grid)), {}
    for index in reader.subset(reader.draw(urns.axes), len(grid)):
        axis = grid[index]
        members = axis.members[reader.draw(urns.level, len(axis.members))]
        entries, sign = [], 0
        for member in reader.subset(reader.draw(urns.count, len(members)) + 1, len(members)):
            in_run = sign and axis.ordered
            sign = sign * (-1) ** reader.draw(urns.turn) if in_run else (-1) ** reader.uniform(2)
            entries.append((members[member], sign * (reader.draw(urns.size) + 1)))
        rules[index] = tuple(entries)
    allowed = Draft(rules, 0).intercepts()
    return Draft(rules, allowed[reader.uniform(len(allowed))])
