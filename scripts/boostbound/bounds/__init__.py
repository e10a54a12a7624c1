"""Bounds on the true error, as pure functions of numbers. The manual states each."""

PAPER_CURVES = "equation2", "published"  # listed beside the bounds, but they guarantee nothing
