"""What the reader of every format is asked for, and what it gives."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from boostbound.tables.cells import Raw
from boostbound.tables.options import Reading

CHUNK_CELLS = 500_000
HEADER_WITHIN = 100  # the header is sought in this many rows

Rows = list[list[str]]


class Request(NamedTuple):
    title: str  # what messages call the source
    reading: Reading
    wanted: Sequence[str]  # names by which the header is found
    whole: bool  # whether all rows are kept in memory at once, so that the size limits apply

    @property
    def needs_label(self) -> bool:
        return self.reading.label in self.wanted


class Header(NamedTuple):
    names: list[str]
    end: int  # the number of the first row below it
    found: int = 0  # how many of the wanted names it has


class Sheet(NamedTuple):
    names: list[str]
    chunks: Iterable[list[Raw]]  # at least one, each with all columns of some rows
    is_text: bool = False  # whether the format cannot tell the number 1 from the text "1"
    is_sparse: bool = False  # whether a column that it does not mention is 0
    separator: str | None = None
