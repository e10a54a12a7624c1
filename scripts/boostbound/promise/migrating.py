"""Brings the content of a saved model of an earlier format up to today's."""

from typing import Any

from boostbound.tables.encoding import MOST_CATEGORIES

_COUNTED_ONCE = (
    "Each group counted once, however many rows it had. Where groups differ in size, the share of "
    "wrong answers among all rows can be higher: fit the model again for a promise about that."
)
_CAUSES = {"subject": "column", "clumps": "neighbours"}  # format 2's names, and today's


def migrated(content: dict[str, Any]) -> dict[str, Any]:
    for upgrade in (_from_format_1, _from_format_2)[content["format_version"] - 1 :]:
        content = upgrade(content)
    return content


def _categories(table: dict[str, Any], fewer_than: float) -> dict[str, list[str]]:
    texts = [entry for entry in table["encoder"] if "categories" in entry]
    few = [entry for entry in texts if len(entry["categories"]) < fewer_than]
    return {entry["name"]: entry["categories"] + entry["others"] for entry in few}


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 promised for one row of each group, and knew no values of numeric columns."""
    table = old["table"] | {"copied_rows": 0, "rows_outside": 0, "largest_group": None}
    table |= {"leaks": {}, "label_notices": [], "merged": {}}
    rows, groups = (table[f"train_{each}"] + table[f"test_{each}"] for each in ("rows", "units"))
    caveats = [_COUNTED_ONCE] if groups < rows and old["promise"] is not None else []
    new = {"table": table, "known_values": _categories(table, MOST_CATEGORIES), "periods": None}
    return old | new | {"reason": " ".join([old["reason"], *caveats]), "caveats": caveats}


def _from_format_2(old: dict[str, Any]) -> dict[str, Any]:
    """Format 2 had the same content as format 3, under other names and in other places."""
    table, settings, scorer = old["table"], old["recipe"], old["scorer"]
    causes = [each | {"kind": _CAUSES.get(each["kind"], each["kind"])} for each in table["causes"]]
    groups = {f"{side}_groups": table[f"{side}_units"] for side in ("train", "test")}
    request = {key: old[key] for key in ("delta", "recall", "sha256", "test_sha256")}
    request |= {"learner": settings | settings["learner"], "header": old["reading"]["header"]}
    if scorer:
        tried = old["choice"]["tried"] if old["choice"] else None
        scorer |= {"tried": tried, "known": _categories(table, float("inf"))}
    new = {"request": request, "group_columns": old["unit_columns"]}
    return old | new | {"table": table | groups | {"causes": causes}}
