"""A promise in words. A limit is always rounded so as to promise less."""

import math
from collections import Counter


def rounded_up(share: float) -> str:
    return f"{math.ceil(1000 * share - 1e-9) / 10:.1f}%"


def rounded_down(share: float) -> str:
    return f"{math.floor(1000 * share + 1e-9) / 10:.1f}%"


def limit_in_words(limit: float, side: str) -> str:
    return f"at most {rounded_up(limit)}" if side == "upper" else f"at least {rounded_down(limit)}"


def confidence(delta: float) -> str:
    return f"{100 * (1 - delta):.14g}% confidence"


def cell_notices(unreadable: Counter[str], unseen: Counter[str]) -> list[str]:
    kinds = {
        "Some cells could not be read as numbers, and were taken as blank": unreadable,
        "Some cells have a category that no training row had": unseen,
    }
    return [f"{text}: {by_column(counts)}." for text, counts in kinds.items() if counts]


def by_column(counts: Counter[str], most: int | None = None) -> str:
    return ", ".join(f"{count:,} in {name!r}" for name, count in counts.most_common(most))
