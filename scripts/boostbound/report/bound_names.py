"""How figures and pages name a bound and write its value, and which bounds they bring out."""

import math

import pandas as pd

from boostbound.bounds.certificates import CERTIFICATES
from boostbound.promise.wording import rounded_up

HELD_OUT, SHORT_CODE, ALIAS = "test_set", "occam", "best"  # ALIAS repeats another bound's value
_PAPER_CURVES = {"published": "The paper's dashed curve", "equation2": "The paper's equation 2"}


def is_verified(name: str) -> bool:
    return name in CERTIFICATES and CERTIFICATES[name].verified


def label(name: str) -> str:
    if name in _PAPER_CURVES:
        return f"{_PAPER_CURVES[name]} (no guarantee)"
    plain = CERTIFICATES[name].label if name in CERTIFICATES else name
    return plain if is_verified(name) else f"{plain} (unverified)"


def source(name: str) -> str:
    if name in CERTIFICATES:
        return CERTIFICATES[name].source
    return "" if name in _PAPER_CURVES else "Your own, from plugins/"


def needs_held_out(name: str) -> bool:
    return name in CERTIFICATES and "held_out" in CERTIFICATES[name].needs


def basis(name: str) -> str:
    """A bound's source, and whether it takes rows that the model has not seen."""
    return f"{source(name)}; needs held-out rows" if needs_held_out(name) else source(name)


def cited(name: str) -> str:
    return f"“{label(name)}” ({source(name)})"


def upper(value: float | None) -> str:
    if value is None or math.isnan(value):
        return ""
    if value < 1:
        return rounded_up(value)
    return f"vacuous ({math.ceil(100 * value):,}%)" if value < 1000 else "vacuous"


def without_held_out(values: pd.Series) -> str | None:
    """The bound to show for training rows alone, if any applies. `values` are indexed by bound."""
    values = values.dropna()
    if SHORT_CODE in values:
        return SHORT_CODE
    verified = filter(is_verified, values.index)
    rivals = [name for name in verified if name != ALIAS and not needs_held_out(name)]
    return values[rivals].idxmin() if rivals else None


def advice() -> list[tuple[str, str]]:
    return [
        (
            "With held-out rows",
            f"quote the {cited(HELD_OUT)}. It is nearly always the tightest, and suits any model.",
        ),
        (
            "Without them, for stumps (trees of one split)",
            f"quote the {cited(SHORT_CODE)}. It is for a rounded copy of the model, so use that "
            "copy.",
        ),
        (
            "Without them, for other learners",
            f"quote what boostbound.certify calls “{ALIAS}”: the least of the bounds from training "
            "rows, with the risk shared among them.",
        ),
    ]
