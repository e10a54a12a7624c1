"""Predict for the rows of a table"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from boostbound.cli import reading
from boostbound.errors import UserError
from boostbound.files import file_digest, written_whole
from boostbound.jobs import receipts

if TYPE_CHECKING:
    from boostbound.promise.model import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_and_rows(parser, "the new rows")
    parser.add_argument("--out", type=Path, metavar="FILE", help="a CSV file (default: print it)")


def add_model_and_rows(parser: argparse.ArgumentParser, rows: str) -> None:
    parser.add_argument("model", type=Path, help="a saved model, or the folder of a study")
    parser.add_argument("file", type=Path, help=rows)
    reading.add_arguments(parser, needs_label=False)


def open_model(path: Path) -> "Model":
    from boostbound.promise.loading import load
    from boostbound.study.folder import certified_model

    return certified_model(path) if path.is_dir() else load(path)


def main(options: argparse.Namespace) -> int:
    from boostbound.promise.scope import NewRowTally, scope_of
    from boostbound.report.spreadsheet import write_csv

    model, tally = open_model(options.model), NewRowTally()
    batches = model.batches(options.file, reading.given(options), model.description.identifiers)
    with _output(options.out) as file:
        for number, batch in enumerate(batches):
            scope = scope_of(model.description, batch)
            write_csv(_answers(model, batch, scope.covered), file, header=number == 0)
            tally.add(batch, scope)
    print(f"Predicted {tally.rows:,} rows.", *tally.notices(), sep="\n", file=sys.stderr)
    return 0


def _answers(model: "Model", batch: Any, covered: Any) -> Any:
    import pandas as pd

    scores = model.scorer.scores(batch)
    # Classes keep the table's spelling, such as TRUE, but whole numbers are written plainly.
    pairs = zip(model.classes, model.description.table.classes, strict=True)
    names = [value if type(value) is int else name for value, name in pairs]
    own = pd.DataFrame(model.probabilities(scores), columns=names).add_prefix("probability_")
    own.insert(0, "prediction", pd.Series(names).to_numpy()[model.class_numbers(scores)])
    return batch.kept.join(own.assign(covered=covered), lsuffix=" (given)")


@contextmanager
def _output(path: Path | None) -> Iterator[IO[str]]:
    """Opens the output. A file is replaced only if its receipt shows that we wrote it."""
    if path is None:
        yield sys.stdout
        return
    if path.suffix.lower() != ".csv":
        raise UserError(f"The predictions are CSV, so give --out a .csv file, not {path}.")
    is_ours = path.name in receipts.vouched(path)
    for each in (path, receipts.receipt_path(path)):
        if each.is_symlink() or (each.exists() and (not is_ours or receipts.is_damaged(path))):
            raise UserError(
                f"{each} is not as boostbound wrote it, so it was left. Choose another --out."
            )
    # A file without a name leaves nothing behind if a long run is killed.
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=path.parent) as file:
        yield file
        file.seek(0)
        with written_whole(path) as scratch:
            with scratch.open("w", encoding="utf-8", newline="") as target:
                shutil.copyfileobj(file, target)
            receipts.write_receipt(path, {"key": "predictions"}, {path: file_digest(scratch)})
