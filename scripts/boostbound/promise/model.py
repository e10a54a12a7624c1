"""A fitted model with its preprocessing and its promise, and the file that stores it."""

import json
import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from boostbound import __version__
from boostbound.boosting.tally import winners
from boostbound.bounds.rounding import RoundedVote
from boostbound.errors import UserError
from boostbound.files import written_whole
from boostbound.learners.calibration import Calibration
from boostbound.model.vote import Array, Flags, Floats
from boostbound.promise.notices import model_notices
from boostbound.promise.scope import Oddities, scope_of
from boostbound.promise.scorers import Points, Scorer
from boostbound.promise.wording import promise_sentence
from boostbound.tables.label_types import class_from_data
from boostbound.tables.new_rows import Batch, read_rows
from boostbound.tables.options import Reading

FORMAT_VERSION = 2
_OPENING = b'{"format":"boostbound model",'


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Takes a DataFrame or a path with the table's columns, and any options for reading it."""

    facts: dict[str, Any]  # plain data
    scorer: Scorer
    rounded: RoundedVote | None = None  # the model of the `occam` certificate

    @property
    def promise(self) -> float | None:
        """An upper bound on the true error, if one is justified."""
        return self.facts["promise"]

    @property
    def reason(self) -> str:
        """What the promise is about, or why there is none."""
        return self.facts["reason"]

    @property
    def notices(self) -> list[str]:
        """What you must know of the table and the model, the serious things first."""
        return [notice.text for notice in model_notices(self.facts)]

    @property
    def periods(self) -> pd.DataFrame:
        """The test rows' error in each period, if the table has a time."""
        errors = self.facts["periods"]["errors"] if self.facts["periods"] else []
        return pd.DataFrame(errors, columns=["period", "rows", "error"])

    @property
    def promises(self) -> pd.DataFrame:
        return pd.DataFrame(self.facts["promises"]).astype({"estimate": float, "limit": float})

    @property
    def certificates(self) -> pd.DataFrame:
        return pd.DataFrame(self.facts["certificates"]).astype({"value": float})

    @property
    def columns(self) -> pd.DataFrame:
        return pd.DataFrame(self.facts["table"]["columns"])

    @property
    def rows(self) -> int:
        """Those with a label that were read."""
        table = self.facts["table"]
        kinds = "train_rows", "test_rows", "rows_on_neither_side", "rows_outside", "copied_rows"
        return sum(table[kind] for kind in kinds)

    @property
    def classes(self) -> tuple[Any, ...]:
        """In the order of `predict_proba`. Of two, the second is the positive one."""
        return tuple(map(class_from_data, self.facts["classes"]))

    def predict(self, rows: Any, rounded: bool = False, **reading: Any) -> Array:
        if not rounded or isinstance(self.scorer, Points):
            return self.answers(self._scores(rows, reading, self.scorer))
        if self.rounded is None:
            why = self.certificates.set_index("bound").loc["occam", "reason"]
            raise UserError(f"There is no rounded model, as occam {why}. It needs --learner stump.")
        return self.answers(self._scores(rows, reading, None))

    def predict_proba(self, rows: Any, **reading: Any) -> Floats:
        return self.probabilities(self._scores(rows, reading, self.scorer))

    def decision_function(self, rows: Any, **reading: Any) -> Floats:
        """The vote for the positive class from -1 to 1, or with more classes that for each."""
        return self.scorer.decision(self._scores(rows, reading, self.scorer))

    def covers(self, rows: Any, **reading: Any) -> Flags:
        """Whether the promise covers each row.

        It does not if the row has a value that the training rows lacked, such as a ninth hospital,
        in a column where under 1% of the test rows had one. Without a promise no row is covered.
        """
        batches = self.batches(rows, reading)
        return np.concatenate([scope_of(self.facts, batch.values).covered for batch in batches])

    def class_numbers(self, scores: Floats) -> Array:
        return winners(scores - self.facts["threshold"])

    def answers(self, scores: Floats) -> Array:
        return pd.Series(self.classes).to_numpy()[self.class_numbers(scores)]

    def probabilities(self, scores: Floats) -> Floats:
        return Calibration(self.facts["calibration"]).probabilities(scores)

    def reading(self, options: Mapping[str, Any]) -> Reading:
        """The table's options, but those that describe one file do not carry over to another."""
        given = {name: value for name, value in options.items() if value is not None}
        return Reading(**self.facts["reading"] | given)

    def batches(
        self, rows: Any, options: Mapping[str, Any], keep: Sequence[str] = ()
    ) -> Iterator[Batch]:
        return read_rows(
            as_source(rows), self.reading(options), self.facts["table"]["encoder"], keep
        )

    def _scores(self, rows: Any, options: Mapping[str, Any], scorer: Scorer | None) -> Floats:
        scores, oddities = [], Oddities()
        for batch in self.batches(rows, options):
            if scorer:
                scores.append(scorer.scores(batch.X, batch.values))
            elif self.rounded:
                scores.append(self.rounded.tally(batch.X))
            oddities.add(batch, scope_of(self.facts, batch.values))
        for notice in oddities.notices():
            warnings.warn(notice, stacklevel=3)
        return np.concatenate(scores)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As JSON. It replaces a saved model, and no other file."""
        path, content = Path(path).expanduser(), self.to_json(self.scorer.to_data())
        if path.exists() and not (path.is_file() and _is_model(path)):
            raise UserError(f"{path} is no boostbound model, so it was left as it is.")
        with written_whole(path) as scratch:
            scratch.write_bytes(content)

    def to_json(self, scorer: dict[str, Any] | None) -> bytes:
        content = {"format_version": FORMAT_VERSION, "boostbound": __version__, **self.facts}
        content |= {"scorer": scorer, "rounded": self.rounded and asdict(self.rounded)}
        text = json.dumps(content, separators=(",", ":"), allow_nan=False)
        return _OPENING + text[1:].encode() + b"\n"

    def __str__(self) -> str:
        card = ""
        if isinstance(self.scorer, Points) and not self.facts["recall"]:
            no, yes = self.facts["table"]["classes"]
            card = f"{self.scorer.card.text(yes, no)}\n"
        notices = (f"- {notice}" for notice in self.notices)
        return "\n".join([card + promise_sentence(self.facts), *notices])

    def __repr__(self) -> str:
        return f"<boostbound model. {promise_sentence(self.facts)}>"


def _is_model(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING


def as_source(table: Any) -> Any:
    if not isinstance(table, pd.DataFrame | str | os.PathLike):
        raise UserError(f"A table is a DataFrame or a path, not a {type(table).__name__}.")
    return table if isinstance(table, pd.DataFrame) else Path(table).expanduser()


def as_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {name: None if pd.isna(value) else value for name, value in row.items()}
        for row in table.to_dict("records")
    ]
