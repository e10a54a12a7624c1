"""Opens a saved model. Nothing in the file is trusted, so a damaged one gets a plain message."""

import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from boostbound.boosting.stored import count, indices, numbers, reading_model
from boostbound.bounds.rounding import RoundedVote
from boostbound.errors import UserError
from boostbound.promise.migrating import from_format_1
from boostbound.promise.model import FORMAT_VERSION, Model
from boostbound.promise.scorers import scorer_from_data
from boostbound.tables.encoding import feature_names
from boostbound.tables.limits import LIMITS

_ROW_COUNTS = "train_rows", "test_rows", "train_units", "test_units", "copied_rows", "positives"
_HEAVIEST = 2**8  # of a rounded vote's weights


def load(path: str | os.PathLike[str]) -> Model:
    """A saved model. The file is only data, so loading it runs no code."""
    facts = read_facts(Path(path).expanduser())
    with reading_model():
        scorer, rounded = facts.pop("scorer"), facts.pop("rounded")
        if scorer is None:
            raise UserError(
                f"{path} describes a model whose learner cannot be saved. "
                "`boostbound.certified_model` fits it again from the study's folder."
            )
        _check_numbers(facts)
        _check_columns(facts)
        encoder, classes = facts["table"]["encoder"], len(facts["classes"])
        rounded = None if rounded is None else _rounded_vote(rounded, len(feature_names(encoder)))
        model = Model(facts, scorer_from_data(scorer, encoder, classes), rounded)
        # Whatever else is amiss shows on one row, and not in the middle of a long file.
        blank = pd.DataFrame({entry["name"]: [None] for entry in encoder})
        with warnings.catch_warnings(action="ignore"):  # that the promise does not cover it
            if model.predict_proba(blank, header=True).shape[1] != len(model.classes):
                raise ValueError("it has the wrong number of classes")
            model.decision_function(blank, header=True)
        str(model), model.promises, model.certificates, model.periods, model.columns, model.rows
    return model


def read_facts(path: Path) -> dict[str, Any]:
    """The file's content, in today's format."""
    try:
        content = json.loads(path.read_bytes())
        is_ours = content.pop("format") == "boostbound model"
        version = content.pop("format_version")
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        is_ours = False
    if not is_ours:
        raise UserError(f"{path} is no boostbound model, or is damaged.")
    if version not in (1, FORMAT_VERSION):
        raise UserError(f"{path} has format version {version}, which needs a newer boostbound.")
    with reading_model():
        return from_format_1(content) if version == 1 else content


def _check_numbers(facts: Mapping[str, Any]) -> None:
    table, classes = facts["table"], len(facts["classes"])
    numbers(facts["threshold"])
    numbers(facts["calibration"], 4 if classes == 2 else 1)
    shares = [facts[key] for key in ("promise", "recall") if facts[key] is not None]
    if not (0 < numbers(facts["delta"]) < 1 and all(0 <= numbers(each) <= 1 for each in shares)):
        raise ValueError("a share is not between 0 and 1")
    indices([table[key] for key in _ROW_COUNTS], 0, LIMITS["rows"] + 1, None)
    indices(facts["confusion"], 0, LIMITS["rows"] + 1, classes, classes)
    indices(facts["constant_answer"], 0, classes)
    count(table["train_units"])
    if table["largest_group"] is not None:
        indices(table["largest_group"], 1, LIMITS["rows"] + 1)
    if len(table["classes"]) != classes:
        raise ValueError("it has the wrong number of classes")
    indices(list(facts["label_rule"]["codes"].values()), 0, classes, None)


def _check_columns(facts: Mapping[str, Any]) -> None:
    """With the parts that only `check` reads."""
    table = facts["table"]
    texts = [facts["reading"]["label"], *(each["name"] for each in facts["unit_columns"])]
    texts += [each["bound"] for each in facts["certificates"]]
    for entry in table["encoder"]:
        indices(int(entry.get("flags_blanks", False)), 0, 2)
        bins = facts["profile"][entry["name"]]
        if "categories" in entry:
            texts += bins["categories"]
            numbers(bins["shares"], len(bins["categories"]) + 1)
        else:
            numbers(bins["shares"], len(numbers(bins["edges"], None)) + 2)
    for cause in table["causes"]:
        texts.append(cause["kind"])
        indices(cause.get("cut", [0, 0]), 0, 10, 2)
    if facts["periods"] and facts["periods"]["rank"] is not None:
        indices(facts["periods"]["rank"], 0, len(facts["periods"]["errors"]) + 1)
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("a name is no text")


def _rounded_vote(data: Mapping[str, Any], features: int) -> RoundedVote:
    splits = len(data["features"])
    return RoundedVote(
        indices(data["features"], 0, features, splits).tolist(),
        numbers(data["thresholds"], splits).tolist(),
        indices(data["weights"], -_HEAVIEST, _HEAVIEST, splits).tolist(),
        float(numbers(data["intercept"])),
        float(numbers(data["bits"])),
    )
