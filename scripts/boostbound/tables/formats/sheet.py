"""What the reader of every format is asked for, and what it gives."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from boostbound.tables.cells import Raw
from boostbound.tables.options import Reading

CHUNK_CELLS = 500_000


class Request(NamedTuple):
    title: str  # of the source, for messages
    reading: Reading
    wanted: Sequence[str]  # names by which the header is found
    whole: bool  # whether all rows are kept at once, which the limits are for


class Sheet(NamedTuple):
    names: list[str]
    chunks: Iterable[list[Raw]]  # at least one, each with all columns of some rows
    is_text: bool = False  # whether the format cannot tell the number 1 from the text "1"
    is_sparse: bool = False  # whether a column that it does not mention is 0
    separator: str | None = None
