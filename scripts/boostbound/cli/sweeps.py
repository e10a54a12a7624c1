"""The experiments that `boostbound study --sweeps` adds, on grids that suit the table's shape."""

from typing import Any

from boostbound.boosting.base_learners import BASE_LEARNERS
from boostbound.jobs.inventory import TableShape
from boostbound.learners.registry import ADABOOST, complete_learner, entry_of, usual_rounds

_SMALLEST_M = 20
_POINTS = 8  # the most values of m or of d in a sweep, which are spaced logarithmically
_MANY_ROWS = 20_000  # with so many rows, repeats differ little and cost much


def sweeps_for(table: TableShape, learner: str) -> dict[str, Any]:
    rows, estimator = table.train_rows, complete_learner(learner)["estimator"]
    entry = entry_of(estimator)
    is_quick = estimator in BASE_LEARNERS and (estimator != "perceptron" or table.classes == 2)
    shared = {"dataset": "table", "learner": learner, "test_size": "all", "within_table": True}
    shared |= {"repeats": 10 if is_quick and rows < _MANY_ROWS else 3, "views": ["errors"]}
    shared |= {"rounds": usual_rounds(estimator)} if "rounds" in entry.takes else {}
    sizes = {rows // 2**halvings for halvings in range(_POINTS)}
    features = {round(table.features ** (k / (_POINTS - 1))) for k in range(_POINTS)}
    sweeps: dict[str, dict[str, Any]] = {
        "by_rounds": {
            "title": "More rounds",
            "purpose": "Does boosting for longer help, or overfit?",
            "sweep": "rounds",
            "m": rows,
        },
        "by_rows": {
            "title": "More rows",
            "purpose": "Would more training rows lower the error?",
            "sweep": "m",
            "m": sorted(size for size in sizes if size >= max(min(_SMALLEST_M, rows // 2), 1)),
            "views": ["errors", "certificates"] if entry == ADABOOST else ["errors"],
        },
        "by_features": {
            "title": "Fewer features",
            "purpose": "What does it cost to keep only the most important features?",
            "sweep": "d",
            "m": rows if entry == ADABOOST else min(rows, _MANY_ROWS),
            "d": sorted(count + 1 for count in features),  # d is the number of features plus one
        },
    }
    if not entry.has_rounds:
        del sweeps["by_rounds"]
    experiments = {name: shared | sweep for name, sweep in sweeps.items()}
    ranking = {"trees": 200 if rows < _MANY_ROWS else 50}
    return {"run": list(sweeps), "ranking": ranking, "experiments": experiments}
