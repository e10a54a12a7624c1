"""The model of a study's folder."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boostbound import plugins
from boostbound.config.loading import load_settings, read_yaml
from boostbound.config.settings import Settings
from boostbound.errors import UserError
from boostbound.experiments.results import read_table
from boostbound.files import read_note
from boostbound.groups.search import groups_like
from boostbound.learners.base import make_learner
from boostbound.learners.training import train
from boostbound.promise.description import ModelDescription, Request
from boostbound.promise.loading import load, read_model
from boostbound.promise.model import Model
from boostbound.promise.promising import make_promise
from boostbound.splits.dividing import TableSplit
from boostbound.splits.prepared import Prepared, prepare
from boostbound.splits.sides import held_out_share
from boostbound.tables.columns import IDENTIFIER
from boostbound.tables.formats.source import content_digest, locate

_RERUN = "Run the study again for a model that is saved."


def certified_model(folder: str | Path) -> Model:
    """The model that `boostbound study` certified in `folder`.

    One that could not be saved is fitted again, and is refused unless it is the very same.
    """
    folder = Path(folder).expanduser()
    config = read_yaml(folder / "config.yaml")
    results = folder / Path(str(config.get("results") or "results")).expanduser()
    path = results / "model.json"
    saved, scorer = read_model(path) if path.exists() else (None, None)
    if scorer:
        return load(path)
    settings = load_settings(config)
    if settings.model is None:
        raise UserError(f"{folder} holds no study of one table: its config has no model.")
    with plugins.importable(folder):
        if saved is None:
            return _from_folder_format_1(folder, settings, results, config)
        request = Request(**settings.request(saved.request.sha256, saved.request.test_sha256))
        if saved.table.largest_group is None:  # only format 1 lacks it
            return _from_model_format_1(folder, settings, request, saved)
        split = _prepared(folder, settings, request).divide(settings.model_fitting()["test"])
        model = _fitted(split, request)
    if model.description.confusion != saved.confusion or model.promise != saved.promise:
        raise _not_the_same(folder)
    return model


def _prepared(folder: Path, settings: Settings, request: Request, **options: Any) -> Prepared:
    """The study's table, if it is unchanged. The `options` replace those of its data set."""
    dataset = settings.datasets[settings.table_model.dataset]
    sources = []
    for name, hashed in ((dataset.path, request.sha256), (dataset.test_file, request.test_sha256)):
        path = locate(folder / name) if name else None
        sources.append(path)
        if name and (path is None or content_digest(path) != hashed):
            raise UserError(
                f"The study's table, {name}, {'has changed' if path else 'is missing'}, so its "
                "model cannot be fitted again. Put the table back, or run the study again."
            )
    return prepare(sources[0], dataset.reading() | options, settings.seed, sources[1])


def _fitted(split: TableSplit, request: Request) -> Model:
    return make_promise(train(make_learner(request.learner), split.training), split, request)


def _from_model_format_1(
    folder: Path, settings: Settings, request: Request, saved: ModelDescription
) -> Model:
    """Refits a model of format 1, in which each group had a total weight of 1."""
    prepared = _prepared(folder, settings, request, independent=True)
    table, used = prepared.table, {entry["name"] for entry in saved.table.encoder}
    ids = groups_like(saved.table.causes, table.columns, table.labels.codes, False)[0]
    columns = [
        each.as_text() if each.kind == IDENTIFIER and each.name in used else each
        for each in table.columns
    ]
    columns = [replace(each, dropped=each.name not in used) for each in columns]
    groups = replace(prepared.groups, ids=ids, columns=columns)
    share = settings.model_fitting()["test"]
    share = held_out_share(groups.count) if share == "auto" else share
    for cause in saved.table.causes:
        if cause.kind == "drift":  # then at most the latest quarter was tested
            clock = table.column(str(cause.column))
            groups, share = replace(groups, held_out="latest", clocks=[clock]), min(share, 0.25)
    rows = prepared._replace(groups=groups).divide(share).training
    weights = 1 / np.bincount(rows.group_ids)[rows.group_ids]
    scorer = train(make_learner(request.learner), replace(rows, weights=weights))
    # The calibration follows from every row, its weight and its features, so it shows any change.
    if not np.allclose(np.array(scorer.calibration), saved.calibration, rtol=1e-9, atol=0):
        raise _not_the_same(folder)
    return Model(saved, scorer)


def _from_folder_format_1(folder: Path, settings: Settings, results: Path, config: Any) -> Model:
    """The earliest studies saved no model. Theirs was the first fit with the most training rows."""
    name = settings.table_model.dataset
    fits = results / config.get("summary", {}).get("rows", "") / "fits.csv"
    receipt = read_note(fits.with_name("fits.csv.meta.json"))
    table = read_note(results / "datasets" / name / "description.json")
    # Only the descriptions of later formats have causes.
    if not (receipt and fits.exists() and table) or "causes" in table:
        raise UserError(f"The study in {folder} has no model.json. Run it to its end.")
    request = Request(**settings.request(receipt["settings"]["datasets"][name]["sha256"], None))
    unused = [each["column"] for each in table["columns"] if each["read_as"] == IDENTIFIER]
    as_then = {"group": table["group"], "drop": [*settings.datasets[name].drop, *unused]}
    prepared = _prepared(folder, settings, request, independent=True, **as_then)
    found = _prepared(folder, settings, request).groups
    if found.refusal or found.time or found.count < prepared.groups.count:
        why = f"Rows of this table belong together, or drift, which its split ignored. {_RERUN}"
        prepared = prepared._replace(groups=replace(prepared.groups, refusal=why))
    model = _fitted(prepared.divide(), request)
    rows = read_table(fits)
    final = rows[rows["m"] == rows["m"].max()].iloc[0]
    errors = np.array([model.description.train_error, model.description.test_error])
    if not np.allclose(errors, final[["train_error", "test_error"]].astype(float), atol=1e-12):
        raise _not_the_same(folder)
    return model


def _not_the_same(folder: Path) -> UserError:
    return UserError(
        f"The model of the report in {folder} cannot be fitted again, as its settings have "
        f"changed or its table is now read differently. {_RERUN}"
    )
