"""The learners, by name. None is imported here, so that settings load quickly."""

import re
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, NamedTuple

from boostbound.boosting.base_learners import BASE_LEARNERS
from boostbound.errors import UserError, option


class Entry(NamedTuple):
    path: str  # module:Class, of a `base.Learner`
    takes: tuple[str, ...] = ()  # the settings that it reads, beside the seed
    two_classes_only: bool = False
    has_rounds: bool = True  # whether it fits in rounds that a sweep can follow


ADABOOST = Entry(
    "boostbound.learners.adaboost:AdaBoost", ("rounds", "learning_rate", "early_stop", "scale")
)
LEARNERS = {
    **dict.fromkeys(BASE_LEARNERS, ADABOOST),
    "auto": Entry("boostbound.learners.auto.learner:Auto"),
    "scorecard": Entry(
        "boostbound.learners.scorecard.learner:Scorecard",
        ("delta",),
        two_classes_only=True,
        has_rounds=False,
    ),
}
DEFAULT_LEARNER = "auto"


def entry_of(estimator: str) -> Entry:
    """A name that is not listed is a plugin or an import path, and is AdaBoost's base learner."""
    return LEARNERS.get(estimator, ADABOOST)


def learner_class(estimator: str) -> Any:
    return resolve_name(entry_of(estimator).path)


def complete_learner(given: Any) -> dict[str, Any]:
    """A `learner` setting in full, also from a short form such as tree3."""
    if isinstance(given, str):
        with_depth = re.fullmatch(r"([a-z_]*[a-z])[:_ ]?(\d+)", given.lower())
        if given.lower() in LEARNERS:
            given = {"estimator": given.lower()}
        elif with_depth and with_depth[1] in LEARNERS:
            given = {"estimator": with_depth[1], "depth": int(with_depth[2])}
        else:
            given = {"estimator": given}
    if not isinstance(given, Mapping) or not isinstance(name := given.get("estimator"), str):
        raise UserError(f"A learner is a name such as tree3, or an import path, not {given!r}.")
    usual: dict[str, Any] = {"estimator": name, "depth": None, "params": {}, "vc_dimension": None}
    learner, base = {key: given.get(key, usual[key]) for key in usual}, BASE_LEARNERS.get(name)
    if not re.fullmatch(r"\w+(\.\w+)*", name):
        raise UserError(f"{name} is no learner or import path; choose from {', '.join(LEARNERS)}.")
    if bool(base and base.takes_depth) != (learner["depth"] is not None):
        raise UserError("The learner tree needs a depth, as in tree3, and no other takes one.")
    if entry_of(name) != ADABOOST and learner["params"]:
        raise UserError(f"The learner {name} chooses its own params.")
    if base and "max_depth" in learner["params"]:
        raise UserError("Give the learner's depth as in tree3, not in params.")
    if name in LEARNERS and learner["vc_dimension"]:
        raise UserError(f"The learner {name} takes no vc_dimension.")
    return learner


def usual_rounds(estimator: str) -> int:
    """The default for a table's model. Base learners that are not compiled are slow, so get few."""
    return 200 if estimator in BASE_LEARNERS else 50


def learner_settings(learner: Any, seed: int, **offered: Any) -> dict[str, Any]:
    """A `base.LearnerSettings` as data, without the `offered` settings that its learner ignores."""
    complete = complete_learner(learner)
    offered["rounds"] = offered.get("rounds") or usual_rounds(complete["estimator"])
    takes = entry_of(complete["estimator"]).takes
    return complete | {"seed": seed} | {key: offered[key] for key in takes if key in offered}


def check_classes(estimator: str, classes: int) -> None:
    if classes > 2 and entry_of(estimator).two_classes_only:
        raise UserError(
            f"The learner {estimator} needs two classes, and the label has {classes}. Name the one "
            f"to predict with {option('positive')}."
        )
