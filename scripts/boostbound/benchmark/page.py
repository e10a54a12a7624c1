"""The benchmark's page."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from boostbound.benchmark import letter, reading
from boostbound.benchmark.published import MARGIN_PAPER, title
from boostbound.benchmark.table import PUBLISHED_ROW
from boostbound.experiments.results import Results, read_table
from boostbound.report import bound_names
from boostbound.report.bound_names import HELD_OUT, SHORT_CODE
from boostbound.report.rendering import Table, counted, render

_TEMPLATE = Path(__file__).with_name("page.html.jinja")


def render_page(method: Mapping[str, Any], inputs: Mapping[str, list[Path]]) -> str:
    table, trees = read_table(inputs["table"][0]), None
    if method["letter"]:
        tables = Results.load(method["letter"]["experiment"], inputs["tables"]).tables
        curves, is_usual = tables["curves"], method["letter"]["is_usual"]
        trees = {
            "dataset": title(curves["dataset"].iloc[0]),
            "is_usual": is_usual,
            "finding": letter.keeps_falling(curves),
            "stages": letter.stages(curves, tables["margins"], is_usual),
            "figure": inputs["figure"][0],
        }
    alone, every = reading.without_held_out(table), list(reading.every_bound(table))
    sections = [
        ("findings", "Findings", True),
        ("held-out", "With held-out rows", True),
        ("alone", "From the training rows alone", len(alone.cells)),
        ("every", "Every bound", every),
        ("letter", "The experiment that started the field", trees),
        ("notes", "Method and sources", True),
    ]
    return render(
        [_TEMPLATE],
        title="Boosting and its bounds on the field's data",
        sections={anchor: heading for anchor, heading, is_there in sections if is_there},
        missing=reading.missing_note(method) if method["missing"] else "",
        findings=list(_findings(table)),
        held_out=reading.with_held_out(table),
        alone=alone,
        every=every,
        sources=_sources(table),
        trees=trees,
        claim=letter.CLAIM,
        rule=letter.RULE,
        paper=MARGIN_PAPER,
        notes=list(reading.notes(table, {**method, "missing": []})),  # that note is at the top
        version=method["version"],
    )


def _findings(table: pd.DataFrame) -> Iterator[tuple[str, str]]:
    def where_lower(ours: pd.DataFrame, theirs: pd.DataFrame) -> str:
        lead = (theirs["value"] - ours["value"]).dropna()
        return f"on {(lead > 0).sum()} of {counted(len(lead), 'data set')}" if len(lead) else ""

    auto, stumps = (reading.pick(table, learner, HELD_OUT) for learner in ("auto", "stump"))
    if where := where_lower(auto, stumps):
        yield "With held-out rows", f"Auto's promise is below that of boosted stumps {where}."
    card = reading.pick(table, "scorecard", SHORT_CODE)
    published = reading.pick(table, PUBLISHED_ROW)
    rivals = {
        "that of rounded stumps": reading.pick(table, "stump", SHORT_CODE),
        "the published one": published,
    }
    wins = {name: where_lower(card, rows) for name, rows in rivals.items()}
    if parts := [f"below {name} {where}" for name, where in wins.items() if where]:
        sentence = f"The scorecard's bound is {', and '.join(parts)}."
        if unlike := published.loc[published.index.intersection(card.index), "note"].count():
            sentence += f" On {unlike}, the published features or splits differ from ours."
        yield "From the training rows alone", sentence


def _sources(table: pd.DataFrame) -> Table:
    bounds = table.dropna(subset=["bound", "value"]).drop_duplicates("bound")
    names = bounds["bound"].map(bound_names.label)
    return Table(pd.DataFrame({"Bound": names, "Source": bounds["source"].fillna("")}))
