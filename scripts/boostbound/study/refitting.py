"""The sweeps' fits for the learners that make a whole model of a table."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from boostbound.boosting.tally import leads
from boostbound.files import read_json
from boostbound.learners.auto import boost_recipe
from boostbound.learners.scorecard import Card, fit_scorecard
from boostbound.model.evidence import Missing
from boostbound.model.vote import Array, Floats
from boostbound.splits.rows import Split


class Refitter:
    """`auto` takes what it chose for the table's model, and a scorecard starts afresh."""

    def __init__(self, settings: Mapping[str, Any], inputs: Mapping[str, list[Path]]) -> None:
        self._seed = settings["seed"]
        self._recipe = (
            read_json(inputs["model"][0])["choice"]["recipe"] if inputs["model"] else None
        )

    def fit(self, split: Split, classes: int) -> Any:
        X, labels = split.X_train, split.y_train
        if self._recipe:
            return boost_recipe(self._recipe, X, labels, classes, np.ones(len(X)), self._seed)
        names = list(map(str, range(X.shape[1])))
        return _CardVote(fit_scorecard(names, list(X.T), labels == 1, 0.05, self._seed))

    def rounds(self, vote: Any) -> int:
        return len(vote.trees) if self._recipe else 1


class _CardVote:
    """A scorecard on encoded features, as a `Vote`. Its code does not pay for the encoding."""

    steps = np.empty(0)

    def __init__(self, card: Card) -> None:
        self._card = card

    def tally(self, X: Floats) -> Floats:
        return np.subtract(self._card.score(list(X.T)), 0.5, dtype=np.float64)

    def staged_tally(self, X: Floats) -> Iterator[Floats]:
        yield self.tally(X)

    def margins(self, X: Floats, labels: Array) -> Floats:
        return np.tanh(self._card.slope * leads(self.tally(X), labels) / 2)

    def base_class(self, features: int) -> Missing:
        return Missing("a scorecard is no vote")

    def stumps(self) -> None:
        return None
