"""A fitted scorecard, in the columns' own names and units."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from boostbound.bounds.binomial import occam
from boostbound.learners.scorecard.grid import Values, category_names
from boostbound.model.vote import Flags


@dataclass(frozen=True)
class Rule:
    """Holds if the column is above `threshold`, or is `category`, or, given neither, is blank."""

    column: str
    points: int
    threshold: float | None = None
    category: str | None = None

    def holds(self, cells: Any) -> Flags:
        if isinstance(cells, pd.Categorical):
            return (category_names(cells) == (self.category or ""))[cells.codes]
        cells = np.asarray(cells, dtype=np.float64)
        return np.isnan(cells) if self.threshold is None else cells > self.threshold

    @property
    def condition(self) -> str:
        if self.threshold is not None:  # `repr` has the fewest digits that mean just this number
            return f"> {self.threshold!r}".removesuffix(".0")
        return "is blank" if self.category is None else f"is {_quoted(self.category)}"


@dataclass(frozen=True)
class Card:
    """Says yes where the intercept and the points of the rules that hold add up to more than 0."""

    names: tuple[str, ...]  # all the columns, in the order in which `score` takes them
    rules: tuple[Rule, ...]
    intercept: int
    message: str  # the rules and the intercept as 0s and 1s
    rows: int  # how many rows were scored, which leaves out the reserved ones
    mistakes: int
    slope: float  # the log odds of a point; no answer depends on it

    @property
    def bits(self) -> int:
        return len(self.message)

    def certificate(self, delta: float) -> float:
        return occam(self.mistakes, self.rows, self.bits, delta)

    def score(self, values: Sequence[Values]) -> NDArray[np.intp]:
        columns = dict(zip(self.names, values, strict=True))
        scores = np.full(len(values[0]), self.intercept)
        for rule in self.rules:
            scores += rule.points * rule.holds(columns[rule.column])
        return scores

    def probability(self, scores: NDArray[Any]) -> NDArray[np.float64]:
        """The chance of a yes at these scores: over a half exactly where the card says yes."""
        return expit(self.slope * (scores - 0.5))

    def to_data(self) -> dict[str, Any]:
        rules = [asdict(rule) for rule in self.rules]
        return vars(self) | {"names": list(self.names), "rules": rules}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        rules = tuple(Rule(**rule) for rule in data["rules"])
        fields: dict[str, Any] = data | {"names": tuple(data["names"]), "rules": rules}
        return cls(**fields)

    def table(self) -> pd.DataFrame:
        """The intercept, and then a row for each rule."""
        rows = [(rule.column, rule.condition, rule.points) for rule in self.rules]
        start = "", "start with", self.intercept
        return pd.DataFrame([start, *rows], columns=["column", "condition", "points"])

    def text(self, yes: str = "yes", no: str = "no") -> str:
        labels = [f"{_plain(rule.column)} {rule.condition}" for rule in self.rules]
        width = max(map(len, ["Start with", *labels]))
        lines = [f"{'Start with':<{width}}  {self.intercept:4d}"]
        for label, rule in zip(labels, self.rules, strict=True):
            lines.append(f"{label:<{width}}  {rule.points:+4d}")
        lines.append("Add the points of every line that holds. A blank is never above a number.")
        lines.append(f"Above 0, answer {_plain(yes)}. Otherwise answer {_plain(no)}.")
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.text()


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _plain(text: str) -> str:
    """The text as it is, or quoted if something in it cannot be seen or would break the line."""
    return text if text and text.isprintable() and text == text.strip() else _quoted(text)
