"""Finds which rows of a table belong together, and splits the table between such units."""

from boostbound.groups.search import Groups, find_groups, groups_like
from boostbound.splits.sides import Partition, objection, split

__all__ = ["Groups", "Partition", "find_groups", "groups_like", "objection", "split"]
