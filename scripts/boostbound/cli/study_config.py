"""Writes the settings of `boostbound study`: grids that suit one table."""

import glob
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from boostbound.boosting.base_learners import BASE_LEARNERS, FOR_TABLES, usual_rounds
from boostbound.cli.run import CONFIG
from boostbound.config.blocks import checked_sizes
from boostbound.config.loading import load_settings, read_yaml
from boostbound.errors import UserError
from boostbound.files import digest, written_whole
from boostbound.jobs.inventory import Inventory, TableFacts

_SEAL = "# Written by `boostbound study`, which leaves this file alone once you edit it. Seal: "
_SMALLEST_M, _SIZES, _FEATURE_COUNTS = 20, 8, 8
_MANY_ROWS = 20_000  # from which repeats differ little, and cost much
_WORDING = {
    "by_rounds": {"title": "More rounds", "purpose": "Does boosting for longer help, or overfit?"},
    "by_rows": {"title": "More rows", "purpose": "Would more training rows lower the error?"},
    "by_features": {
        "title": "Fewer features",
        "purpose": "What does it cost to keep only the most important features?",
    },
}


def default_folder(file: Path) -> Path:
    """One whose config names this table, or else the first that holds no config."""
    packed = file.suffix.lower() in (".gz", ".zip") and Path(file.stem).suffix[1:].isalpha()
    stem = Path(file.stem).stem if packed else file.stem
    kin = Path().glob(f"{glob.escape(file.name.partition('.')[0])}*-study*")
    for folder in sorted(kin):
        with suppress(UserError, LookupError, TypeError):
            named = folder / read_yaml(folder / CONFIG)["datasets"]["table"]["path"]
            if named.resolve() == file.resolve():
                return folder
    names = (f"{stem}-study" + f"-{number}" * (number > 1) for number in count(1))
    return next(Path(name) for name in names if not os.path.lexists(Path(name, CONFIG)))


def plan(
    folder: Path,
    notes: Path,
    file: Path,
    options: dict[str, Any],
    learner: str | None = None,
    recall: float | None = None,
) -> dict[str, Any]:
    """The config. With the `notes` that this leaves, the workflow need not read the table again."""
    if recall is not None and not 0 < recall < 1:
        raise UserError(f"--recall is a share between 0 and 1, such as 0.9; got {recall:g}.")
    learner = learner or _last_learner(folder) or "auto"
    dataset = {"path": str(file), "test": 0.5 if recall else "auto", "resplit": True, **options}
    trial = {"dataset": "table", "learner": learner, "sweep": "m", "m": 1}
    try:
        given = load_settings({"datasets": {"table": dataset}}).datasets["table"]
        files = ["path", "test"] if given.test_file else ["path"]
        dataset |= {"test": given.test}
        dataset |= {key: str(Path(dataset[key]).absolute()) for key in files}
        settings = load_settings({"datasets": {"table": dataset}, "experiments": {"trial": trial}})
        inventory, experiment = Inventory(settings, folder, notes), settings.experiments["trial"]
        inventory.check_learner(experiment.series[0].learner)
        facts = inventory.table("table")
        checked_sizes(experiment, experiment.series[0], given, facts)
    except UserError as error:
        # The user gave options, and has not seen these names.
        message = re.sub(r"(experiments.trial|datasets.table)\.", "--", str(error))
        raise UserError(re.sub("^(datasets.table|dataset): ", "", message)) from None
    assert facts
    for key, path in ((key, Path(dataset[key])) for key in files):
        if path.resolve().is_relative_to(folder.parent):  # so that both can move together
            dataset[key] = os.path.relpath(path.parent.resolve() / path.name, folder)
    config = _config(dataset, facts, learner, experiment.series[0].learner.estimator)
    config["summary"] |= {"recall": recall} if recall else {}
    return config


def _last_learner(folder: Path) -> str | None:
    """A folder keeps its learner until another is asked for."""
    with suppress(UserError, LookupError, TypeError):
        return read_yaml(folder / CONFIG)["experiments"]["by_rows"]["learner"]
    return None


def check_replaceable(folder: Path) -> None:
    if os.path.lexists(path := folder / CONFIG):
        first, _, body = path.read_text("utf-8", "replace").partition("\n")
        if first != f"{_SEAL}{digest(body)}" or path.is_symlink():
            raise UserError(
                f"{path} has been edited, or is not boostbound's, so it was left as it is. Run it "
                f"with `boostbound run -d {folder}`, or choose another folder with --out."
            )


def write_config(folder: Path, config: dict[str, Any]) -> None:
    check_replaceable(folder)
    body = yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None)
    with written_whole(folder / CONFIG) as scratch:
        scratch.write_text(f"{_SEAL}{digest(body)}\n{body}", "utf-8")


def _config(dataset: dict[str, Any], facts: TableFacts, learner: str, kind: str) -> dict[str, Any]:
    """All is chosen from the table's shape, as a choice by test error would void the promise."""
    rows, features, is_whole = facts.train_rows, facts.features, kind in FOR_TABLES
    is_quick = kind in BASE_LEARNERS and (kind != "perceptron" or facts.classes == 2)
    repeats = 3 if rows >= _MANY_ROWS else 10 if is_quick else 5 if kind == "auto" else 3
    shared = {"dataset": "table", "learner": learner, "repeats": repeats, "test_size": "all"}
    shared |= {} if is_whole else {"rounds": usual_rounds(kind)}
    sizes = {rows // 2**halvings for halvings in range(_SIZES)}
    counts = {round(features ** (k / (_FEATURE_COUNTS - 1))) for k in range(_FEATURE_COUNTS)}
    sweeps: dict[str, dict[str, Any]] = {
        "by_rounds": {"sweep": "rounds", "m": rows, "views": ["errors"]},
        "by_rows": {
            "sweep": "m",
            "m": sorted(size for size in sizes if size >= min(_SMALLEST_M, rows // 2) and size),
            "views": ["errors"] if is_whole else ["errors", "certificates"],
        },
        "by_features": {
            "sweep": "d",
            "m": min(rows, _MANY_ROWS) if is_whole else rows,
            "d": sorted(count + 1 for count in counts),
            "views": ["errors"],
        },
    }
    if kind == "scorecard":  # which has no rounds
        del sweeps["by_rounds"]
    return {
        "run": list(sweeps),
        "delta": 0.05,
        "seed": 42,
        "offline": True,
        "ranking": {"trees": 200 if rows < _MANY_ROWS else 50},
        "datasets": {"table": dataset},
        "experiments": {name: _WORDING[name] | shared | sweep for name, sweep in sweeps.items()},
        "summary": {name.removeprefix("by_"): name for name in sweeps},
    }
