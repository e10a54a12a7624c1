"""AdaBoost's generalisation gap, measured and set beside what learning theory guarantees."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Imported on first use: every cluster job parses the Snakefile, which must not load scikit-learn.
_HOMES = {
    "AdaBoostClassifier": "boostbound.boosting.estimator",
    "DoesNotApply": "boostbound.model.evidence",
    "Evidence": "boostbound.model.evidence",
    "ScorecardClassifier": "boostbound.learners.scorecard.estimator",
    "certified_model": "boostbound.study.folder",
    "certify": "boostbound.promise.certify",
    "fit": "boostbound.promise.fitting",
    "load": "boostbound.promise.loading",
    "rounded_model": "boostbound.promise.certify",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'boostbound' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
