"""Brings the content of a saved model of an earlier format up to today's."""

from typing import Any

from boostbound.tables.encoding import MOST_CATEGORIES

_COUNTED_ONCE = (
    "Each group counted once, however many rows it had. Where groups differ in size, the share of "
    "wrong answers among all rows can be higher: fit the model again for a promise about that."
)


def from_format_1(facts: dict[str, Any]) -> dict[str, Any]:
    """Its promise was for one row of each group, and it kept no numbers of the training rows."""
    table = facts["table"]
    is_grouped = (
        table["train_units"] + table["test_units"] < table["train_rows"] + table["test_rows"]
    )
    added: dict[str, Any] = {"copied_rows": 0, "rows_outside": 0, "largest_group": None}
    added |= {"leaks": {}, "label_notices": [], "merged": {}}
    known = {
        entry["name"]: entry["categories"] + entry["others"]
        for entry in table["encoder"]
        if "categories" in entry and len(entry["categories"]) < MOST_CATEGORIES
    }
    upgraded = facts | {"table": table | added, "known_values": known, "periods": None}
    caveats = [_COUNTED_ONCE] if is_grouped and facts["promise"] is not None else []
    return upgraded | {"reason": " ".join([facts["reason"], *caveats]), "caveats": caveats}
