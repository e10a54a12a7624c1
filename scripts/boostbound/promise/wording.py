"""A promise in words. A limit is always rounded so as to promise less."""

import math
from collections import Counter
from collections.abc import Mapping
from typing import Any


def rounded_up(share: float) -> str:
    return f"{math.ceil(1000 * share - 1e-9) / 10:.1f}%"


def rounded_down(share: float) -> str:
    return f"{math.floor(1000 * share + 1e-9) / 10:.1f}%"


def promise_sentence(facts: Mapping[str, Any]) -> str:
    if facts["promise"] is None:
        return f"No error can be promised. {facts['reason']}"
    confidence = f"{100 * (1 - facts['delta']):g}% confidence"
    text = f"With {confidence}, the model's error is at most {rounded_up(facts['promise'])}"
    text += f" on {facts['table']['about']}."
    if facts["recall"]:
        recall = rounded_down(facts["promises"][1]["limit"])
        text += f" With {confidence}, it finds at least {recall} of the positives."
    return " ".join([text, *facts["caveats"]])


def cell_notices(unreadable: Counter[str], unseen: Counter[str]) -> list[str]:
    kinds = {
        "Cells that could not be read as numbers were taken as blank": unreadable,
        "Cells had a category that no training row had": unseen,
    }
    return [
        f"{text}: {', '.join(f'{count:,} in {name!r}' for name, count in counts.most_common())}."
        for text, counts in kinds.items()
        if counts
    ]
