"""Writes the config of `boostbound study`: one table, its model, and any sweeps."""

import glob
import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from boostbound.cli.run import CONFIG
from boostbound.cli.sweeps import sweeps_for
from boostbound.config.datasets import share_or_file
from boostbound.config.loading import load_settings, read_yaml
from boostbound.errors import UserError
from boostbound.files import digest, written_whole
from boostbound.jobs.inventory import Inventory
from boostbound.learners.registry import DEFAULT_LEARNER, check_classes, complete_learner
from boostbound.promise.defaults import DELTA, SEED, check_share, usual_test_share

# The config's first line ends with a hash of the other lines, so that an edit shows.
_SEAL = "# Written by `boostbound study`, which leaves this file alone once you edit it. Seal: "


def default_folder(file: Path) -> Path:
    """The folder whose config names this table, or else the first that holds no config."""
    is_packed = file.suffix.lower() in (".gz", ".zip") and Path(file.stem).suffix[1:].isalpha()
    stem = Path(file.stem).stem if is_packed else file.stem
    for folder in sorted(Path().glob(f"{glob.escape(file.name.partition('.')[0])}*-study*")):
        with suppress(UserError, LookupError, TypeError):
            named = folder / read_yaml(folder / CONFIG)["datasets"]["table"]["path"]
            if named.resolve() == file.resolve():
                return folder
    names = (f"{stem}-study-{number}" if number > 1 else f"{stem}-study" for number in count(1))
    return next(Path(name) for name in names if not os.path.lexists(Path(name, CONFIG)))


def plan(
    folder: Path,
    notes: Path,
    file: Path,
    options: dict[str, Any],
    learner: str | None = None,
    recall: float | None = None,
    sweeps: bool | None = None,
) -> dict[str, Any]:
    """Returns the config, and leaves the table in `notes` so that it need not be read again."""
    with suppress(UserError):  # a folder with a study keeps its learner and sweeps by default
        before = load_settings(read_yaml(folder / CONFIG))
        learner = learner or before.table_model.learner.written
        sweeps = bool(before.run) if sweeps is None else sweeps
    learner = learner or DEFAULT_LEARNER
    estimator = complete_learner(learner)["estimator"]
    check_share("recall", recall)
    test = share_or_file(options.get("test", usual_test_share(recall)))
    has_second_file = isinstance(test, str) and test != "auto"
    files = {"path": file, "test": Path(str(test))} if has_second_file else {"path": file}
    dataset = options | {"test": test} | {key: str(path.absolute()) for key, path in files.items()}
    model = {"dataset": "table", "learner": learner} | ({"recall": recall} if recall else {})
    config: dict[str, Any] = {"run": [], "delta": DELTA, "seed": SEED, "offline": True}
    config |= {"datasets": {"table": dataset}, "model": model}

    settings = load_settings(config)
    inventory = Inventory(settings, folder, notes)
    inventory.check_learner(settings.table_model.learner)
    shape = inventory.table("table")
    assert shape, "the command has found its file"
    check_classes(estimator, shape.classes)
    for key, path in files.items():
        if path.resolve().is_relative_to(folder.parent):  # so that both can move together
            dataset[key] = os.path.relpath(path.absolute().parent.resolve() / path.name, folder)
    if sweeps:
        dataset["resplit"] = True
        config |= sweeps_for(shape, learner)
    return config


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
