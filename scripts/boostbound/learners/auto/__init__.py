"""Chooses and fits boosted trees whose leaves vote real numbers."""
