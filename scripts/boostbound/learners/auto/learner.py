"""`auto` takes the best recipe, and a second if their mean is better, and fits them to all rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from boostbound.boosting.stored import check_sizes
from boostbound.boosting.threads import Team
from boostbound.learners.auto.directions import SlantedVote
from boostbound.learners.auto.recipes import boost_recipe, candidates
from boostbound.learners.auto.trials import Trial, Trials
from boostbound.learners.base import Explanation, Features, Learner, Scorer
from boostbound.learners.calibration import Calibration
from boostbound.model.vote import Floats
from boostbound.splits.rows import Rows

_THREADS_FROM_CELLS = 2**15  # on fewer, threads would only wait for the interpreter
_DECIMALS = 4  # a leaf's vote is rounded, which keeps a saved model short


class TreesScorer(Scorer):
    """`tried` has each recipe, with its validation `loss` and its `weight` in the scores."""

    def __init__(self, trees: SlantedVote, tried: list[dict[str, Any]]) -> None:
        self.trees, self.tried, self.rounds = trees, tried, len(trees.trees)

    def scores(self, rows: Features) -> Floats:
        return self.trees.scores(rows.X)

    def staged_scores(self, rows: Features) -> Iterator[Floats]:
        return self.trees.staged_scores(rows.X)

    def explanation(self, classes: Sequence[str], threshold: float) -> Explanation:
        used = [str(number) for number, trial in enumerate(self.tried, 1) if trial["weight"]]
        which = ("the average of recipes " if len(used) > 1 else "recipe ") + " and ".join(used)
        text = (
            f"The model adds up {self.rounds:,} small decision trees. It is {which}, which did "
            f"best when {len(self.tried)} recipes were tried on unseen parts of the training rows."
        )
        losses = sorted(trial["loss"] for trial in self.tried)
        table = [
            {
                "Recipe": str(number),
                "Share of the model": f"{trial['weight']:.0%}" if trial["weight"] else "",
                "Rank on its own": str(losses.index(trial["loss"]) + 1),
                "Trees": f"{trial['rounds']:,}",
                "Leaves in each": str(trial["leaves"]),
                "Learning rate": f"{trial['learning_rate']:g}",
            }
            for number, trial in enumerate(self.tried, 1)
        ]
        return Explanation("How it was made", text, table)

    def to_data(self) -> dict[str, Any]:
        return {"vote": self.trees.to_data(), "tried": self.tried}

    @classmethod
    def from_data(cls, data: Mapping[str, Any], features: int, classes: int) -> Self:
        check_sizes(data["vote"], features + len(data["vote"]["directions"]), classes)
        return cls(SlantedVote.from_data(data["vote"]), data["tried"])


class Auto(Learner):
    scorer_class = TreesScorer

    def fit(self, rows: Rows) -> TreesScorer:
        team = Team(self.threads if rows.X.size >= _THREADS_FROM_CELLS else 1)
        trials = Trials(rows, self.settings.seed)
        results: list[Trial] = team.map(trials.run, candidates(rows.classes))
        best = min(results, key=lambda trial: trial.loss)
        partner = min(results, key=lambda each: trials.least_loss((best.scores + each.scores) / 2))
        members = [best] if partner is best else [best, partner]
        shares = [1 / len(members) if each is best or each is partner else 0.0 for each in results]
        pairs = zip(results, shares, strict=True)
        tried = [{**each.recipe, "loss": each.loss, "weight": share} for each, share in pairs]
        scorer = TreesScorer(self._refit(rows, members, team), tried)
        unseen_scores = (best.scores + partner.scores) / 2
        scorer.calibration = Calibration.fit(unseen_scores, trials.unseen_labels).factors
        return scorer

    def _refit(self, rows: Rows, members: list[Trial], team: Team) -> SlantedVote:
        """The mean of the members' boosters, each at its scale, as one vote."""
        seed, threads = self.settings.seed, max(team.size // len(members), 1)
        votes = team.map(lambda member: boost_recipe(member.recipe, rows, seed, threads), members)
        # Members with directions have the same ones, after the features, so the widest suits all.
        widest = max(votes, key=lambda vote: vote.features)
        mean = replace(widest, start=np.zeros_like(widest.start), trees=[], values=[])
        for member, vote in zip(members, votes, strict=True):
            factor = member.scale / len(members)
            mean.start += factor * vote.start
            mean.trees += vote.trees
            mean.values += [(factor * values).round(_DECIMALS) for values in vote.values]
        return mean
