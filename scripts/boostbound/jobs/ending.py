"""What a run says when it ends."""

import csv
import shutil
import sys
from collections.abc import Collection, Iterable
from contextlib import chdir
from pathlib import Path

from snakemake.logging import logger

from boostbound.config.settings import Settings
from boostbound.files import read_json
from boostbound.jobs import receipts
from boostbound.jobs.store import Store
from boostbound.tables.formats.source import locate


def findings(results: Path, built: Collection[Path] | None = None) -> list[str]:
    """The answers about a table, or else the verdicts. Only files that were `built` are quoted."""
    summary, claims, page = (results / n for n in ("summary.json", "claims.csv", "report.html"))
    lines = []
    if built is None or summary in built:
        lines = [f"{heading}: {sentence}" for heading, sentence in read_json(summary).items()]
    elif claims in built:
        rows = csv.DictReader(claims.read_text("utf-8").splitlines())
        tested = [row for row in rows if not row["experiment"] and row["verdict"] != "not tested"]
        for row in tested:
            caveat = ", on other settings than the paper's" if row["other_settings"] else ""
            lines.append(f"{row['statement']} [{row['verdict']}{caveat}]")
    pages = [page] if built is None else sorted(each for each in built if each.name == page.name)
    return lines + [f"\nThe report is {each.absolute()}" for each in pages]


def announce(results: str, outputs: Iterable[str]) -> None:
    """Lists the current and the leftover results. `outputs` include those that were up to date."""
    folder = Path(results)
    built = {path for path in map(Path, outputs) if path.exists()}
    receipt_files = folder.rglob(f"*{receipts.SUFFIX}")  # each lies beside a job's first output
    first_outputs = (Path(str(each).removesuffix(receipts.SUFFIX)) for each in receipt_files)
    shown = (first for first in first_outputs if not first.is_relative_to(folder / "store"))
    ours = {first.with_name(name) for first in shown for name in receipts.vouched(first)}
    logger.info("\n".join(["Up to date:", *_by_folder(ours & built)]))
    if left := _by_folder(filter(Path.exists, ours - built)):
        logger.warning("\n".join(["Left from other runs, and NOT brought up to date:", *left]))
    if lines := findings(folder, built):
        logger.info("\n".join(["", *lines]), extra={"is_finding": True})


def _by_folder(paths: Iterable[Path]) -> list[str]:
    folders: dict[Path, list[str]] = {}
    for path in sorted(paths):
        folders.setdefault(path.parent, []).append(path.name)
    return [f"  {folder}/  {' '.join(names)}" for folder, names in folders.items()]


def missing_message(settings: Settings, dataset: str) -> str:
    message = f"The data set {dataset} is missing. "
    for file in settings.datasets[dataset].files:
        if locate(path := Path(file["path"])):
            continue
        message += f"Put its file, or a zip of it, at\n  {path.absolute()}\n"
        if file["urls"]:
            why = "offline is true" if settings.offline else "no address answered"
            message += f"It was not downloaded, as {why}. It is at\n"
            message += "".join(f"  {url}\n" for url in file["urls"])
    return message + "Then run the same command again. It keeps what is finished."


def say_what_is_missing(store: Store, wanted: Iterable[str], attempts: Path, folder: Path) -> None:
    """This runs at exit, when Snakemake has already left the working `folder`."""
    with chdir(folder):
        shutil.rmtree(attempts, ignore_errors=True)
        for dataset in sorted(wanted):
            if not store.settings.datasets[dataset].optional and not store.is_available(dataset):
                print(f"\n{missing_message(store.settings, dataset)}", file=sys.stderr)
