"""Brings the config of a study folder from an earlier release up to today's settings."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from boostbound.config.experiments import Experiment
from boostbound.errors import UserError


def migrated(config: dict[str, Any]) -> dict[str, Any]:
    """Turns the old `summary`, which named three sweeps, into `model`. It changes `config`."""
    if (summary := config.pop("summary", None)) is None:
        return config
    try:
        roles = {role: name for role, name in summary.items() if role != "recall"}
        sweeps = {role: config["experiments"][name] for role, name in roles.items()}
        with suppress(ValidationError):  # the experiment's own check will name that fault
            rows = Experiment.model_validate(sweeps["rows"])
            first = rows.series[0]  # the old model was the first series of the sweep over rows
            keys = "dataset", "learner", "rounds", "learning_rate"
            model = {key: getattr(first, key) for key in keys}
            model |= {"early_stop": rows.early_stop, "recall": summary.get("recall")}
            config["model"] = model | config.get("model", {})
            config["datasets"][first.dataset].setdefault("test", 0.5)  # the old default
        for sweep in sweeps.values():
            sweep["within_table"] = True
    except (LookupError, TypeError, AttributeError):
        message = "The setting summary is now `model: {dataset: ..., learner: ...}`."
        raise UserError(message) from None
    return config
