"""Finds the rows of a sheet that are no cases: totals, repeated headers, notes and blank rows."""

import re

import numpy as np
from numpy.typing import NDArray

from boostbound.tables.cells import Cells
from boostbound.tables.quantities import LARGEST
from boostbound.tables.spelling import canonical

_TOTAL = r"(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totaal|totale|合计|合計|总计|итого"
_SUMMARY = re.compile(f"{_TOTAL}|average|avg|mean|overall")
_STATISTICS = {"median", "min", "minimum", "max", "maximum", "count", "std", "sd"}
_WITH_TOTAL = rf"(?i)(?:.* )?(?:{_TOTAL})(?:[ :].*)?"
_EDGE = 8  # summaries and notes are sought in this many rows at the end
_ENOUGH = 25  # this many columns of a wide table are enough to recognise a header or a total


def blank_rows(table: list[Cells], label: Cells) -> NDArray[np.intp]:
    rows = np.flatnonzero(is_empty(label)[label.codes])
    for cells in table:
        if len(rows):
            rows = rows[is_empty(cells)[cells.codes[rows]]]
    return rows


def is_empty(cells: Cells) -> NDArray[np.bool_]:
    if not cells.may_hold_text:
        return np.arange(cells.size) == cells.size - 1
    return cells.matching("") & cells.numbers.blank


def other_rows(table: list[Cells], label: Cells) -> dict[str, list[int]]:
    """The numbers of the rows to leave out, by reason. `table` has all columns but the label."""
    sample = [label, *table[:_ENOUGH]]
    return {
        "a repeated header": _repeated_headers(sample),
        "a total or other summary": _totals(sample),
        "a note below the table": _notes(table, label),
    }


def _repeated_headers(sample: list[Cells]) -> list[int]:
    """The rows that repeat the header, as happens where files were joined."""
    rows = np.arange(len(sample[0].codes))
    for cells in sample:
        if not cells.may_hold_text:
            return []
        name = canonical(re.sub(r"^Unnamed: \d+$| \(column \d+\)$", "", cells.name))
        values = np.unique(cells.codes[rows]).tolist()
        named = [value for value in values if cells.keys[value] == name]
        rows = rows[np.isin(cells.codes[rows], named)]
        if not len(rows):
            break
    return rows.tolist()


def _last_rows(cells: Cells) -> range:
    return range(max(len(cells.codes) - _EDGE, 0), len(cells.codes))


def _notes(table: list[Cells], label: Cells) -> list[int]:
    """The rows at the end that hold only a note, which happens to be in the label's column."""
    if not label.may_hold_text or len(table) < 2:
        return []
    alone = [row for row in _last_rows(label) if label.counts[label.codes[row]] == 1]
    return [row for row in alone if all(is_empty(cells)[cells.codes[row]] for cells in table)]


def _totals(sample: list[Cells]) -> list[int]:
    """Rows that call themselves a summary at the table's end, or that hold the sums of others."""
    size = len(sample[0].codes)
    if size < 3:
        return []
    texts = [each for each in sample if each.may_hold_text]
    texts = [each for each in texts if np.isnan(each.numbers.with_point[:-1]).any()]
    worded = set()  # the rows that say "total", unless so many do that it is a category
    for cells in texts:
        rows = np.flatnonzero(cells.matching(_WITH_TOTAL)[cells.codes])
        if len(rows) <= size / 3:
            worded.update(rows.tolist())
    return sorted(_named_summaries(texts) | _sums(sample, worded))


def _named_summaries(texts: list[Cells]) -> set[int]:
    """The last rows with a unique word like "Mean". A lone "Max" may be a name, so it stays."""
    rows = set()
    for cells in texts:
        once = [row for row in _last_rows(cells) if cells.counts[cells.codes[row]] == 1]
        words = {row: canonical(cells.text[cells.codes[row]].as_py()).rstrip(":.") for row in once}
        named = {row for row in once if _SUMMARY.fullmatch(words[row]) or words[row] in _STATISTICS}
        if len(named) > 1 or any(_SUMMARY.fullmatch(words[row]) for row in named):
            rows |= named
    return rows


def _sums(sample: list[Cells], worded: set[int]) -> set[int]:
    """The rows that hold sums of others. Only the first, the last and `worded` rows are tried."""
    edges = {0, *_last_rows(sample[0])}
    candidates = np.array(sorted(edges | worded))
    values, sums_above = np.empty((2, len(candidates), len(sample)))
    column_sums, varied = np.empty(len(sample)), np.empty(len(sample), bool)
    for place, cells in enumerate(sample):
        numbers = cells.numbers.under(".")
        column = np.where(abs(numbers) < LARGEST, numbers, 0)[cells.codes]
        values[:, place], column_sums[place] = column[candidates], column.sum()
        sums_above[:, place] = column.cumsum()[candidates] - values[:, place]
        varied[place] = np.count_nonzero(column) > 3
    # A small whole number often equals a sum by chance, so it is no evidence.
    evidence = varied & ((abs(values) > 5) | (values % 1 != 0))

    totals, last_total = set(), -1
    in_totals, up_to_last_total = np.zeros((2, len(sample)))
    for place, row in enumerate(candidates.tolist()):
        value, above, usable = values[place], sums_above[place], evidence[place]
        sums = [column_sums - value] if row == 0 else []  # a total above all rows
        if row > _EDGE:  # a total of all rows above it, other than earlier totals
            sums.append(above - in_totals)
        if row in worded and row - last_total > 2:  # a subtotal of the rows since the last total
            sums.append(above - up_to_last_total)
        needed = max(usable.sum() / 2, 1 if row in worded and row in edges else 2)
        if any((abs(value - each) <= 1e-3 * abs(value))[usable].sum() >= needed for each in sums):
            totals.add(row)
            in_totals, up_to_last_total, last_total = in_totals + value, above + value, row
    return totals
