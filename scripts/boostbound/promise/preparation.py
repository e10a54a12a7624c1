"""Everything that is done to a table once, before any fit."""

from collections.abc import Mapping
from typing import Any

from boostbound.groups import find_groups
from boostbound.promise.share import held_out_share
from boostbound.splits.dividing import require_two_classes
from boostbound.splits.prepared import Prepared
from boostbound.tables.formats.opening import Source, breast_cancer
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table


def examine(
    source: Source | None, options: Mapping[str, Any], seed: int, test: Source | None = None
) -> Prepared:
    """Reads a table and finds its units. `options` are a data set's. None is the bundled one."""
    reading = Reading.from_dict(options)
    table = read_table(breast_cancer() if source is None else source, reading, test)
    if last := options.get("test_last"):
        table = table.testing_last(last)
    independent, share = bool(options.get("independent")), options["test"]
    units = find_groups(
        table, group=reading.group, time=reading.time, independent=independent, seed=seed
    )
    return Prepared(
        table, units, held_out_share(units.count) if share == "auto" else share, seed, {}
    )


def prepare(
    source: Source | None, options: Mapping[str, Any], seed: int, test: Source | None = None
) -> Prepared:
    """As `examine`, with the description that the workflow shows and plans by."""
    prepared = examine(source, options, seed, test)
    divided = prepared.for_sweeps()
    require_two_classes(divided)
    return prepared._replace(description=divided.describe())
