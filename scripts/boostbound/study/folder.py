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
from boostbound.files import read_json, read_note
from boostbound.groups import groups_like
from boostbound.promise.assessing import Aims
from boostbound.promise.fitting import fit_divided
from boostbound.promise.loading import load, read_facts
from boostbound.promise.model import Model
from boostbound.promise.preparation import examine
from boostbound.promise.share import held_out_share
from boostbound.promise.training import train
from boostbound.splits.prepared import Prepared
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
    saved = read_facts(results / "model.json") if (results / "model.json").exists() else None
    if saved and saved["scorer"]:
        return load(results / "model.json")
    settings = load_settings(config)
    if settings.summary is None:
        raise UserError(f"{folder} holds no study of one table: its config has no summary.")
    with plugins.importable(folder):
        if saved is None:
            return _from_folder_format_1(folder, settings, results)
        if saved["table"]["largest_group"] is None:
            return _from_model_format_1(folder, settings, saved)
        prepared = _examined(folder, settings, saved["sha256"], saved["test_sha256"])
        model = fit_divided(prepared.for_model(), _aims(settings, saved), threads=1)
    if model.facts["confusion"] != saved["confusion"] or model.promise != saved["promise"]:
        raise UserError(f"The settings in {folder} no longer give the model of its report.")
    return model


def _examined(
    folder: Path, settings: Settings, sha256: str, test_sha256: str | None = None, **options: Any
) -> Prepared:
    """The study's table, if it is unchanged. The `options` replace those of its data set."""
    dataset = settings.datasets[settings.subject]
    sources = []
    for name, hashed in ((dataset.path, sha256), (dataset.test_file, test_sha256)):
        sources.append(path := locate(folder / name) if name else None)
        if name and (path is None or content_digest(path) != hashed):
            raise UserError(
                f"The study's table, {name}, {'has changed' if path else 'is missing'}, so its "
                "model cannot be fitted again. Put the table back, or run the study again."
            )
    return examine(sources[0], dataset.reading() | options, settings.seed, sources[1])


def _aims(settings: Settings, saved: dict[str, Any]) -> Aims:
    hashes = {key: saved[key] for key in ("sha256", "test_sha256")}
    return Aims.from_settings(settings.modelling() | hashes)


def _from_model_format_1(folder: Path, settings: Settings, saved: dict[str, Any]) -> Model:
    """Its groups follow from its recorded causes, and each of them had the weight 1 in the fit."""
    prepared = _examined(folder, settings, saved["sha256"], saved["test_sha256"], independent=True)
    table, units, described = prepared.table, prepared.units, saved["table"]
    used = {entry["name"] for entry in described["encoder"]}
    ids = groups_like(described["causes"], table.columns, table.labels.codes, False)[0]
    columns = [
        each.as_text() if each.kind == IDENTIFIER and each.name in used else each
        for each in table.columns
    ]
    columns = [replace(each, dropped=each.name not in used) for each in columns]
    share = settings.datasets[settings.subject].reading()["test"]
    share = held_out_share(ids.max() + 1) if share == "auto" else share
    units = replace(units, ids=ids, columns=columns)
    for cause in described["causes"]:
        if cause["kind"] == "drift":  # then at most the latest quarter was tested
            units = replace(units, held_out="latest", clocks=[table.column(cause["column"])])
            share = min(share, 0.25)
    divided = prepared._replace(units=units, test_share=share).for_model()
    groups, aims = ids[divided.partition.train], _aims(settings, saved)
    scorer, calibration, _ = train(
        divided, aims.recipe, aims.delta, 1, 1 / np.bincount(groups)[groups]
    )
    # The calibration follows from every row, its weight and its features, so it shows any change.
    if not np.allclose(calibration.weights, saved["calibration"], rtol=1e-9, atol=0):
        raise _not_the_same(folder)
    facts = {key: value for key, value in saved.items() if key not in ("scorer", "rounded")}
    return Model(facts, scorer)


def _from_folder_format_1(folder: Path, settings: Settings, results: Path) -> Model:
    """It saved no model. That was the first fit at the largest m of the sweep over rows."""
    assert settings.summary
    fits = results / settings.summary.rows / "fits.csv"
    receipt = read_note(fits.with_name("fits.csv.meta.json"))
    description = results / "datasets" / settings.subject / "description.json"
    if not (receipt and fits.exists() and description.exists()):
        raise UserError(f"The study in {folder} has not been run to its end.")
    table = read_json(description)
    if "causes" in table:
        raise UserError(f"{results / 'model.json'} is missing. Run the study again.")
    sha256 = receipt["settings"]["datasets"][settings.subject]["sha256"]
    unused = [each["column"] for each in table["columns"] if each["read_as"] == "identifier"]
    drop = [*settings.datasets[settings.subject].drop, *unused]
    found = _examined(folder, settings, sha256).units
    prepared = _examined(
        folder, settings, sha256, group=table["group"], drop=drop, independent=True
    )
    if found.refusal or found.time or found.count < prepared.units.count:
        why = f"Rows of this table belong together, or drift, which its split ignored. {_RERUN}"
        prepared = prepared._replace(units=replace(prepared.units, refusal=why))
    aims = _aims(settings, {"sha256": sha256, "test_sha256": None})
    model = fit_divided(prepared.for_model(), aims, threads=1)
    rows = read_table(fits)
    final = rows[rows["m"] == rows["m"].max()].iloc[0]
    errors = model.facts["train_error"], model.facts["test_error"]
    if not np.allclose(errors, final[["train_error", "test_error"]].astype(float), atol=1e-12):
        raise _not_the_same(folder)
    return model


def _not_the_same(folder: Path) -> UserError:
    return UserError(
        f"The model of the report in {folder} cannot be fitted again, as its settings have "
        f"changed or its table is now read differently. {_RERUN}"
    )
