"""A booster that certifies itself: integer points for rules, chosen for their `occam` bound."""

from boostbound.learners.scorecard.card import Card, Rule
from boostbound.learners.scorecard.fitting import fit_scorecard

__all__ = ["Card", "Rule", "fit_scorecard"]
