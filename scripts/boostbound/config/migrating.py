"""Brings the config of a study folder from an earlier release up to today's settings."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from boostbound.config.experiments import Experiment
from boostbound.errors import UserError


def migrated(config: dict[str, Any]) -> dict[str, Any]:
    """Its `summary` named three sweeps, and the model was the first series of that over `rows`."""
    if (summary := config.pop("summary", None)) is None:
        return config
    try:
        sweeps = {
            role: config["experiments"][name] for role, name in summary.items() if role != "recall"
        }
        with suppress(ValidationError):  # the experiment's own check will name that fault
            rows = Experiment.model_validate(sweeps["rows"])
            first = rows.series[0]
            model = {
                key: getattr(first, key)
                for key in ("dataset", "learner", "rounds", "learning_rate")
            }
            model |= {"early_stop": rows.early_stop, "recall": summary.get("recall")}
            config["model"] = model | config.get("model", {})
            config["datasets"][first.dataset].setdefault("test", 0.5)
        for sweep in sweeps.values():
            sweep["within_table"] = True
    except (LookupError, TypeError, AttributeError):
        raise UserError(
            "The setting summary is now `model: {dataset: ..., learner: ...}`."
        ) from None
    return config
