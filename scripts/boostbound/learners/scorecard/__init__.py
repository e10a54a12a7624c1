"""A booster that certifies itself: integer points for rules, chosen for their `occam` bound."""
