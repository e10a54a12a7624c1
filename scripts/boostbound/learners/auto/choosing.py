"""Takes the best recipe, and a second if their mean is better, and fits them to all rows."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from boostbound.boosting.threads import Team
from boostbound.learners.auto.directions import SlantedVote
from boostbound.learners.auto.recipes import boost_recipe, candidates
from boostbound.learners.auto.trials import Trial, Trials
from boostbound.model.vote import Array, Floats
from boostbound.promise.problem import Problem

_THREADS_FROM_CELLS = 2**15  # on fewer, threads would only wait for the interpreter
_DECIMALS = 4  # of a leaf's vote


class Chosen(NamedTuple):
    vote: SlantedVote
    recipe: dict[str, Any]  # the best one, from which `boost_recipe` fits the like on other rows
    tried: list[dict[str, Any]]  # each recipe, how it did, and its weight in the vote
    unseen_rows: Array  # training rows, with the scores of models that had not seen them
    unseen_scores: Floats


def choose(problem: Problem) -> Chosen:
    team = Team(problem.threads if problem.X.size >= _THREADS_FROM_CELLS else 1)
    trials = Trials(problem)
    results: list[Trial] = team.map(trials.run, candidates(problem.classes))
    best = min(results, key=lambda trial: trial.loss)
    partner = min(results, key=lambda trial: trials.least_loss((best.scores + trial.scores) / 2))
    members = [best] if partner is best else [best, partner]
    tried = [
        {
            **trial.recipe,
            "loss": trial.loss,
            "error": trials.error(trial.scores),
            "weight": ((trial is best) + (trial is partner)) / 2,
            "chosen": trial is best,
        }
        for trial in results
    ]
    scores = (best.scores + partner.scores) / 2
    return Chosen(
        _refit(problem, members, team), dict(best.recipe), tried, trials.unseen_rows, scores
    )


def _refit(problem: Problem, members: list[Trial], team: Team) -> SlantedVote:
    """The mean of the members' boosters, each at its scale, as one vote."""
    sample = problem.X, problem.labels, problem.classes, problem.weights, problem.seed
    threads = max(team.size // len(members), 1)
    votes = team.map(lambda member: boost_recipe(member.recipe, *sample, threads), members)
    # The same rows give the same directions, which come after the features that all trees read.
    widest = max(votes, key=lambda vote: vote.features)
    mean = replace(widest, start=np.zeros_like(widest.start), trees=[], values=[])
    for member, vote in zip(members, votes, strict=True):
        factor = member.scale / len(members)
        mean.start += factor * vote.start
        mean.trees += vote.trees
        mean.values += [(factor * values).round(_DECIMALS) for values in vote.values]
    return mean
