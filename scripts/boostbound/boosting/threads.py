"""Threads for one fit. Work is cut up by its size alone, so their number never changes a result."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")

_BLOCK_ROWS = 2**18


class Team:
    """A pool whose threads start on first use and end when it is dropped, as a fit ends."""

    def __init__(self, threads: int = 1) -> None:
        self.size = threads
        self._pool = ThreadPoolExecutor(threads - 1) if threads > 1 else None

    def map(self, task: Callable[[Item], Any], items: Sequence[Item]) -> list[Any]:
        if self._pool is None or len(items) < 2:
            return [task(item) for item in items]
        results: list[Any] = [None] * len(items)
        waiting = enumerate(items)  # shared, so each thread takes the next item that is left

        def work() -> None:
            for place, item in waiting:
                results[place] = task(item)

        others = [self._pool.submit(work) for _ in range(min(self.size, len(items)) - 1)]
        work()
        for other in others:
            if not other.cancel():  # a thread that has not started has nothing left to do
                other.result()
        return results


def row_blocks(count: int) -> list[slice]:
    """Slices of the rows that fit the cache, cut where NumPy's pairwise sum halves an array."""
    blocks = [slice(0, count)]
    while count > _BLOCK_ROWS * len(blocks):
        halves = []
        for block in blocks:
            middle = block.start + (block.stop - block.start) // 16 * 8  # half, in whole eights
            halves += [slice(block.start, middle), slice(middle, block.stop)]
        blocks = halves
    return blocks


def sum_of_blocks(sums: Sequence[Any]) -> Any:
    """Adds the sums of `row_blocks` in pairs, which gives NumPy's whole sum to the last bit."""
    half = len(sums) // 2
    return sum_of_blocks(sums[:half]) + sum_of_blocks(sums[half:]) if half else sums[0]
