"""Finds which rows of a table belong together, and splits the table between such units."""

from boostbound.data.units.search import Units, find_units, units_like
from boostbound.data.units.splitting import Partition, objection, split

__all__ = ["Partition", "Units", "find_units", "objection", "split", "units_like"]
