"""Why rows belong together, as data and in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_TIES = {
    "copies": "are equal",
    "near-copies": "are very similar",
    "neighbours": "are very similar",
    "runs": "follow each other and are alike",
}


@dataclass(frozen=True)
class Cause:
    """Why rows belong together, in enough detail to group new rows in the same way."""

    kind: Literal["column", "copies", "near-copies", "runs", "neighbours", "drift"]
    column: str | None = None  # the one whose value the rows share, or along which the error drifts
    cut: tuple[int, int] = (0, 0)  # how many parts to cut from the start and end of that value
    apart_from: tuple[str, ...] = ()  # the columns in which copies may differ
    along: str | None = None  # the date by which runs are ordered, if not by the file


def ties(causes: Sequence[Cause]) -> str:
    """The causes in words, to complete "rows that"."""
    phrases = []
    for cause in causes:
        if cause.kind == "column":
            verb = "share a part of" if any(cause.cut) else "have the same"
            phrases.append(f"{verb} {cause.column!r}")
        elif cause.kind != "drift":
            phrases.append(_TIES[cause.kind])
    return " or that ".join(dict.fromkeys(phrases))
