"""Everything that is done to a table once, before any fit."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from boostbound.data.leaks import find_leaks
from boostbound.data.prepared import Prepared
from boostbound.data.table import load_table


def prepare(path: Path | None, options: Mapping[str, Any], seed: int) -> Prepared:
    table = load_table(path, options, seed)
    leaks = find_leaks(table.used, table.labels.positive, table.train, table.test)
    description = table.describe() | {"leaks": leaks}
    return Prepared(table.halves(), table.independent_test_rows(), description)
