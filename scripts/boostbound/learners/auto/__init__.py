"""Chooses and fits real-valued boosted trees, on the training rows alone. See docs/auto.md."""

from boostbound.learners.auto.choosing import Chosen, choose
from boostbound.learners.auto.recipes import boost_recipe
from boostbound.promise.share import held_out_share

__all__ = ["Chosen", "boost_recipe", "choose", "held_out_share"]
