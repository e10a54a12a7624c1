"""The fits of `auto` or a scorecard that take a whole table: on each split, the model of `fit`.

A sweep's fits borrow `auto`'s choice from the first split, and give a scorecard encoded features.
That is quick, but leaves the one without a promise and the other without its own certificate.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from boostbound.experiments.fitting import Fit, new_record
from boostbound.promise.assessing import applied, scores_of
from boostbound.promise.evaluating import evaluate
from boostbound.promise.scorers import Gentle
from boostbound.promise.training import Recipe, train
from boostbound.splits.prepared import Prepared

_AIM = 0.05  # the delta that a scorecard aims at. Its certificate holds at any


class WholeFitter:
    """Stands in for `Fitter`."""

    def __init__(
        self, settings: Mapping[str, Any], inputs: Mapping[str, list[Path]], threads: int = 1
    ) -> None:
        self._recipe = Recipe(**{key: settings[key] for key in Recipe._fields})
        self._resplit, self._threads = settings["resplit"], threads
        self._prepared = Prepared.load(inputs["table"][0])

    def fit(self, m: int, d: int, repeat: int, test_size: int) -> Fit:
        divided = self._prepared.for_sweeps(repeat * self._resplit)
        rows = divided.encoded()
        record = new_record(m, d, repeat, rows)
        if rows.y_train.min() == rows.y_train.max():
            return Fit(record | {"status": "one_class"})

        scorer = train(divided, self._recipe, _AIM, self._threads).scorer
        rounds = len(scorer.vote.trees) if isinstance(scorer, Gentle) else 1
        record |= {"status": "ok", "rounds_run": rounds, "stop_reason": "completed"}
        fitted = applied(scorer, divided, rows, self._recipe, scores_of(scorer, divided, rows))
        found = evaluate(*fitted, self._recipe.seed)
        record |= found.errors | {"labels_searched": divided.partition.units.labels_searched}
        return Fit(record | {"evidence": found.evidence}, scorer)
