"""What a page says of the one model of a table. `facts` is the content of model.json."""

import math
from collections.abc import Mapping
from itertools import count
from typing import Any

import pandas as pd

from boostbound.bounds.binomial import interval
from boostbound.bounds.certificates import ONE_ROW_OF_EACH
from boostbound.promise.wording import rounded_down, rounded_up
from boostbound.report import bound_names, data_parts
from boostbound.report.experiment_parts import not_applying
from boostbound.report.rendering import Table, counted, filled_columns
from boostbound.report.text_tables import formatted

Facts = Mapping[str, Any]

_MEANINGS = {
    "error": "Wrong answers, of all rows",
    "recall": "Rows found, of those that are “{yes}”",
    "precision": "Right answers, of those that say “{yes}”",
    "specificity": "Right answers, of the rows that are “{no}”",
    "balanced error": "The error if all classes were equally common",
}
_TRIED = {"loss": "Validation loss", "error": "Validation error", "weight": "Share of the vote"}
_TRIED |= {"directions": "Cuts on sums", "feature_share": "Share of features"}


def describe(facts: Facts) -> dict[str, Any]:
    promises, is_promised = pd.DataFrame(facts["promises"]), facts["promise"] is not None
    is_general = promises["measure"].isin(_MEANINGS)
    scope = facts["reason"] if is_promised else f"There is no promise. {facts['reason']}"
    certificates = pd.DataFrame(facts["certificates"]).set_index("bound").drop(bound_names.ALIAS)
    own = certificates.index[certificates["value"] == facts["promise"]][:1]
    if is_promised:
        if facts["table"]["largest_group"] > 1:
            scope += " Each limit allows for the rows of a group erring together."
        else:
            scope += "".join(f" It comes from the {bound_names.cited(name)}." for name in own)
        each = "Each limit holds on its own" if len(promises) > 1 else "It holds"
        scope += f" {each} with {confidence(facts['delta'])} confidence."
    return {
        "is_promised": is_promised,
        "scope": scope,
        "promises": _promises(facts, promises[is_general]),
        "by_class": _promises(facts, promises[~is_general]),
        "certificates": _certificates(certificates.drop(own)) if is_promised else [],
        "tried": facts["choice"] and _tried(facts["choice"]["tried"]),
        "card": _card(facts) if "card" in (facts["scorer"] or {}) else None,
        "periods": _periods(facts) if facts["periods"] and facts["periods"]["errors"] else None,
        "confusion": _confusion(facts) if facts["table"]["test_units"] else None,
        "reliability": _reliability(facts) if facts.get("reliability") else None,
        "split": data_parts.split(facts["table"]),
    }


def confidence(delta: float) -> str:
    return f"{100 * (1 - delta):.14g}%"


def _promises(facts: Facts, rows: pd.DataFrame) -> Table | None:
    def limit(value: float, side: str) -> str:
        if pd.isna(value):
            return ""
        return (
            f"at most {rounded_up(value)}" if side == "upper" else f"at least {rounded_down(value)}"
        )

    no, *_, yes = facts["table"]["classes"]
    cells = pd.DataFrame({
        "Measure": [name[0].upper() + name[1:] for name in rows["measure"]],
        "Meaning": [_MEANINGS.get(name, "").format(yes=yes, no=no) for name in rows["measure"]],
        "Promised": list(map(limit, rows["limit"], rows["side"])),
        "On the test rows": formatted(rows["estimate"], "{:.1%}").to_list(),
    })  # fmt: skip
    values = filled_columns(cells.iloc[:, 2:])
    return None if values.empty else Table(cells.iloc[:, :2].join(values), names=2)


def _certificates(rows: pd.DataFrame) -> list[Table]:
    applying = rows[rows["certified"]].sort_values("value")
    if applying.empty:
        return []
    models = {"fitted": "this model", "rounded": "a rounded copy"}
    cells = {
        "Bound": applying.index.map(bound_names.label),
        "Source": applying.index.map(bound_names.source),
        "Error at most": applying["value"].map(bound_names.upper),
        "For": applying["model"].map(models)
        + applying["reason"].map({ONE_ROW_OF_EACH: ", on one row of each group"}).fillna(""),
    }
    caption = (
        "Each holds on its own, but the least of several does not. So the promise was chosen by a "
        "rule fixed beforehand, and is the one to quote. A bound of 100% or more is vacuous."
    )
    others = rows.loc[~rows["certified"], "reason"]
    return [
        Table(pd.DataFrame(cells), caption, 2),
        *([not_applying(others)] if len(others) else []),
    ]


def _tried(rows: list[dict[str, Any]]) -> Table:
    def cell(key: str, value: Any) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if key in ("error", "weight"):
            return f"{value:.1%}"
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    cells = [
        {"Trial": f"Trial {number}{' (chosen)' * bool(row.get('chosen'))}"}
        | {
            _TRIED.get(key, key.replace("_", " ").capitalize()): cell(key, value)
            for key, value in row.items()
            if key != "chosen"
        }
        for number, row in enumerate(rows, 1)
    ]
    caption = "Each trial was judged on training rows that it had not seen, never on test rows."
    return Table(pd.DataFrame(cells).fillna(""), caption)


def _card(facts: Facts) -> Table:
    from boostbound.learners.scorecard.card import Card  # its package is slow to import

    lines = Card.from_data(facts["scorer"]["card"]).table()
    cells = {
        "If": (lines["column"] + " " + lines["condition"]).mask(lines.index == 0, "Start with"),
        "Points": formatted(lines["points"], "{:+d}"),
    }
    # A score is the total less a half, and `recall` moves the threshold.
    cut = facts["threshold"]
    least = next(total for total in count(math.floor(cut)) if total - 0.5 > cut)
    no, yes = facts["table"]["classes"]
    caption = (
        f"Add the points of every line that holds. With a total of {least} or more, "
        f"“{facts['table']['label']}” is “{yes}”, and otherwise “{no}”. A blank is above no number."
    )
    return Table(pd.DataFrame(cells), caption)


def _confusion(facts: Facts) -> Table:
    table = facts["table"]
    cells = pd.DataFrame(facts["confusion"]).map("{:,}".format)
    cells.columns = [f"Said “{name}”" for name in table["classes"]]
    cells.insert(0, "True class", table["classes"])
    rows = f"the {counted(table['test_rows'], 'test row')}"
    return Table(cells, f"The model's answers on {rows}. Those on the diagonal are right.")


def _periods(facts: Facts) -> dict[str, Any]:
    periods, promise = pd.DataFrame(facts["periods"]["errors"]), facts["promise"]
    cells = {
        "Period": periods["period"],
        "Test rows": periods["rows"].map("{:,}".format),
        "Error": formatted(periods["error"], "{:.1%}"),
    }
    caption = (
        f"The error on the test rows of {counted(len(periods), 'period')}, in the order of time."
    )
    if promise is not None and facts["periods"]["rank"]:
        caption += " The dashed line is the promise for a coming period."
    elif promise is not None:
        caption += (
            " The dashed line is the promise. It is for the average, so a period may exceed it."
        )
    highest = max(periods["error"].max(), promise or 0)
    return {
        "errors": periods["error"].tolist(),
        "ends": periods["period"].iloc[[0, -1]].tolist(),
        "promise": promise,
        "is_for_one": bool(facts["periods"]["rank"]),
        "top": min(top for top in (0.05, 0.1, 0.25, 0.5, 0.75, 1) if top >= highest),
        "caption": caption,
        "table": Table(pd.DataFrame(cells)),
    }


def _reliability(facts: Facts) -> dict[str, Any]:
    found, classes = facts["reliability"], facts["table"]["classes"]
    bins = [
        (said, observed, *interval(round(observed * rows), rows))
        for said, observed, rows in zip(
            found["probability"], found["observed"], found["rows"], strict=True
        )
    ]
    of = f"“{classes[1]}”" if len(classes) == 2 else "the likeliest class"
    caption = (
        f"Test rows in {counted(len(bins), 'bin')}, by the probability that the model gave to "
        f"{of}. True probabilities lie on the diagonal. A bar is a 95% interval"
    )
    caption += (
        " if rows are independent, so here it is too short."
        if facts["table"]["largest_group"] > 1
        else "."
    )
    top = min(top for top in (0.1, 0.25, 0.5, 1) if top >= min(1, max(map(max, bins))))
    return {"bins": bins, "top": top, "caption": caption}
