"""What a model computes: a score for each row, which depends on that row alone.

Scores are shaped like a tally: for two classes one number, which is positive for the second.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from boostbound.boosting.loop import Ensemble
from boostbound.boosting.stored import numbers
from boostbound.boosting.tally import normalised
from boostbound.learners.auto.directions import SlantedVote
from boostbound.learners.scorecard import Card
from boostbound.model.vote import Floats
from boostbound.splits.dividing import Scaling
from boostbound.tables.encoding import Encoder, category_places, feature_names


@dataclass(frozen=True)
class Discrete:
    """AdaBoost's weighted vote of classifiers."""

    vote: Ensemble
    scaling: Scaling | None

    def scaled(self, X: Floats) -> Floats:
        return X if self.scaling is None else self.scaling.apply(X)

    def scores(self, X: Floats, values: Sequence[Any]) -> Floats:
        return self.vote.tally(self.scaled(X))

    def decision(self, scores: Floats) -> Floats:
        return normalised(scores, self.vote.steps)

    def to_data(self) -> dict[str, Any]:
        scaling = self.scaling and [each.tolist() for each in self.scaling]
        return {"kind": "discrete", "vote": self.vote.to_data(), "scaling": scaling}

    @classmethod
    def from_data(cls, data: Mapping[str, Any], encoder: Encoder) -> Self:
        scaling = data["scaling"] and Scaling(*numbers(data["scaling"], 2, None))
        return cls(Ensemble.from_data(data["vote"]), scaling)


@dataclass(frozen=True)
class Gentle:
    """Trees whose leaves vote real numbers."""

    vote: SlantedVote

    def scores(self, X: Floats, values: Sequence[Any]) -> Floats:
        return self.vote.scores(X)

    def decision(self, scores: Floats) -> Floats:
        return np.tanh(scores / 2)

    def to_data(self) -> dict[str, Any]:
        return {"kind": "gentle", "vote": self.vote.to_data()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any], encoder: Encoder) -> Self:
        return cls(SlantedVote.from_data(data["vote"]))


@dataclass(frozen=True)
class Points:
    """A scorecard. It reads the columns themselves, so no fill value has a part in it."""

    card: Card
    encoder: Encoder

    def scores(self, X: Floats, values: Sequence[Any]) -> Floats:
        points = self.card.score(list(map(_as_trained, self.encoder, values)))
        return np.subtract(points, 0.5, dtype=np.float64)

    def decision(self, scores: Floats) -> Floats:
        return np.tanh(self.card.slope * scores / 2)

    def to_data(self) -> dict[str, Any]:
        return {"kind": "points", "card": self.card.to_data()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any], encoder: Encoder) -> Self:
        numbers(data["card"]["slope"])
        return cls(Card.from_data(data["card"]), encoder)


def _as_trained(entry: Mapping[str, Any], values: Any) -> Any:
    """Categories as the training rows spelled them, and all that are new as one other."""
    if "categories" not in entry:
        return values
    known = list(dict.fromkeys([*entry["categories"], *entry["others"], "", "\0"]))
    return pd.Categorical.from_codes(category_places(known, values) % len(known), pd.Index(known))


Scorer = Discrete | Gentle | Points
_KINDS: dict[str, type[Scorer]] = {"discrete": Discrete, "gentle": Gentle, "points": Points}


def scorer_from_data(data: Mapping[str, Any], encoder: Encoder, classes: int) -> Scorer:
    """The stated sizes decide how much memory a vote takes, so they must be the table's."""
    vote = data.get("vote", {})
    sizes = vote.get("voters", vote)
    features = len(feature_names(encoder)) + len(vote.get("directions", ()))
    if sizes.get("features", features) != features or sizes.get("classes", classes) != classes:
        raise ValueError("its vote is for other numbers of features or classes than its table has")
    return _KINDS[data["kind"]].from_data(data, encoder)
