"""One self-contained page: findings first, and the detail folded away."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from boostbound.experiments.results import Results, read_table
from boostbound.files import read_json
from boostbound.promise.notices import model_notices, table_notices
from boostbound.report import bound_names, data_parts, experiment_parts, model_parts
from boostbound.report.rendering import Table, render

_TEMPLATES = (
    Path(__file__).with_name("report.html.jinja"),
    Path(__file__).with_name("model.html.jinja"),
)


def render_report(settings: Mapping[str, Any], inputs: Mapping[str, list[Path]]) -> str:
    def read(name: str) -> Any:
        return next(map(read_json, inputs.get(name, [])), {})

    experiments = [Results.load(each, inputs["tables"]) for each in settings["experiments"]]
    titles = {each["name"]: each["title"] for each in settings["experiments"]}
    descriptions = {path.parent.name: read_json(path) for path in inputs["descriptions"]}
    summary, facts = read("summary"), read("model")
    serious = _serious_notices(facts, descriptions)
    model = facts and model_parts.describe(facts)
    claims = [claim for path in inputs["claims"] for claim in _claims(read_table(path), titles)]
    # Beside a promise, the means of other fits would only compete with it.
    quotes = [] if summary else [t for each in experiments for t in experiment_parts.quotes(each)]
    table1 = settings.get("table1") and _by_series(titles, *settings["table1"])
    tables = [
        each
        | data_parts.describe(
            each["name"],
            descriptions[each["name"]],
            model,
        )
        for each in settings["tables"]
    ]
    sections = [
        ("findings", "Findings", True),
        ("model", "What is promised" if model and model["is_promised"] else "The model", model),
        ("card", "The scorecard", model and model["card"]),
        ("periods", "The error by period", model and model["periods"]),
        ("mistakes", "Where it errs", model and model["confusion"]),
        ("split", "How the rows were split", model),
        ("quote", "Which bound to quote", quotes),
        ("claims", "The verdict on each claim", claims),
        ("paper", "The paper's figures and table", settings["paper_figures"] or table1),
        ("experiments", "Experiments", experiments),
        ("data", "Data", tables),
        ("provenance", "Provenance", True),
    ]
    return render(
        _TEMPLATES,
        title=f"Boosting on {settings['subject']}"
        if summary
        else "AdaBoost's error, measured and guaranteed",
        settings=settings,
        sections={anchor: heading for anchor, heading, is_there in sections if is_there},
        notices=serious + _notices(settings, titles),
        summary=[each for each in summary.items() if each[1] not in serious],
        findings=list(read("findings").items()),
        model=model,
        confidence=model_parts.confidence(settings["resolved"]["delta"]),
        advice=bound_names.advice(),
        quotes=quotes,
        claims=claims,
        table1=table1,
        figures={f"{path.parent.name}/{path.stem}": path for path in inputs["figures"]},
        experiments=list(map(experiment_parts.describe, experiments)),
        tables=tables,
        resolved=yaml.safe_dump(
            settings["resolved"], sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    )


def _serious_notices(facts: Mapping[str, Any], descriptions: Mapping[str, Any]) -> list[str]:
    """Those of the model, or else of each table. The others are among the findings or the data."""
    if facts:
        return [notice.text for notice in model_notices(facts) if notice.is_serious]
    return [
        f"{name}: {notice.text}"
        for name, table in descriptions.items()
        for notice in table_notices(table)
        if notice.is_serious
    ]


def _notices(settings: Mapping[str, Any], titles: Mapping[str, str]) -> list[str]:
    found = []
    if missing := ", ".join(settings["missing"]):
        found.append(f"No file was found for {missing}, so all that needs it is left out.")
    if changed := ", ".join(f"“{titles[name]}”" for name in settings["departures"]):
        found.append(
            "These experiments did not run on the paper's settings, so their verdicts are not "
            f"verdicts on the paper: {changed}."
        )
    return found


def _claims(table: pd.DataFrame, titles: Mapping[str, str]) -> list[dict[str, Any]]:
    """Those that were tested, each with a row of evidence for each series."""
    table = table[table["verdict"] != "not tested"]
    shown = ["experiment", "series", "statistic", "verdict"]
    return [
        {
            **rows.iloc[0],
            "evidence": _by_series(titles, rows[shown][1:].rename(columns=str.capitalize)),
        }
        for _, rows in table.groupby("claim", sort=False)
    ]


def _by_series(titles: Mapping[str, str], cells: pd.DataFrame, caption: str = "") -> Table:
    """A row is named by its series, with its experiment's title below."""
    names = cells[["Series", "Experiment"]].replace({"Experiment": titles})
    return Table(names.join(cells.drop(columns=names.columns)), caption, 2)
