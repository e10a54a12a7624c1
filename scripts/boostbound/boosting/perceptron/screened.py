"""A pass for long rows, where the cost is memory: only mistakes are read at full precision."""

from typing import NamedTuple

import numpy as np

from boostbound.boosting.interface import Array, Floats, Index
from boostbound.boosting.jit import aligned_zeros, helper, kernel
from boostbound.boosting.perceptron.rows import (
    CODE_LIMIT,
    ROW_STEP,
    SINGLE_ROUNDING,
    SignedRows,
    move,
    norm,
    padded,
    quick_score,
    round_if_single,
    score_rounding,
    settle,
)
from boostbound.boosting.simd import (
    load,
    load_halves,
    multiply_add,
    opaque,
    prefetch,
    splat,
    store,
    total,
)

_CODE_STEP, _PREFETCH_ROWS = 32, 3  # the codes in a cache line, and how far to fetch ahead
_UNDERFLOW = 1e-30  # covers what float32 loses on numbers too small for it


class Screen(NamedTuple):
    codes: Array  # each row scaled to the length CODE_LIMIT, which keeps its sign, and rounded
    coef: Array  # a float32 copy of the coefficients


def build_screen(sample: SignedRows) -> Screen:
    width = padded(sample.rows.shape[1], _CODE_STEP)
    codes = aligned_zeros((len(sample.rows), width), np.int16)
    _encode(sample.rows, sample.lengths, codes)
    return Screen(codes, aligned_zeros((width,), np.float32))


@kernel
def _encode(rows: Array, lengths: Floats, codes: Array) -> None:
    for i in range(rows.shape[0]):
        scale = CODE_LIMIT / lengths[i]
        for start in range(0, rows.shape[1], ROW_STEP):
            # Of each 32 codes, the first 16 take the odd places, which `load_halves` returns first.
            place = (start & -_CODE_STEP) + 2 * (start & 8) + (0 if start & 16 else 1)
            for j in range(ROW_STEP):
                code = np.rint(rows[i, np.uint64(start + j)] * scale)
                codes[i, np.uint64(place + 2 * j)] = np.int32(code)


@helper
def _rough_score(screen: Screen, row: Index, distant: Index) -> float:
    codes, coef = screen
    start, ahead, j = row * codes.shape[1], distant * codes.shape[1], 0
    a = b = splat(np.float32(0))
    while j < codes.shape[1]:
        prefetch(codes, ahead + j)
        first, second = load_halves(codes, start + j)
        a = multiply_add(first, load(coef, j, a), a)
        b = multiply_add(second, load(coef, j + 16, b), b)
        j = opaque(j + _CODE_STEP)
    return total(multiply_add(b, splat(np.float32(2.0**-16)), a))  # undoes `load_halves`' factor


@helper
def _update(sample: SignedRows, screen: Screen, row: Index, weight: float, coef: Floats) -> float:
    """Add a row to the coefficients, and return the score that it had before."""
    rows = sample.rows
    start, step, j = row * rows.shape[1], splat(weight), 0
    score = splat(0.0)
    while j < rows.shape[1]:
        prefetch(rows, start + j + 128)  # further along the row
        values = load(rows, start + j, step)
        score = multiply_add(values, load(coef, j, step), score)
        store(screen.coef, j, move(coef, j, values, step))
        j = opaque(j + ROW_STEP)
    round_if_single(sample, coef)
    return total(score)


@helper
def screened_pass(
    sample: SignedRows, screen: Screen, order: Array, weights: Floats, coef: Floats, doubt: float
) -> tuple[int, float]:
    """The mistakes and the summed loss of one pass."""
    count, width = sample.rows.shape
    for j in range(width):
        screen.coef[j] = coef[j]
    # A rough score errs by the codes' rounding and by float32's, per unit of the length of `coef`.
    unit_error = 1.01 * (0.5 * np.sqrt(width) + CODE_LIMIT * (width + 8) * SINGLE_ROUNDING)
    squared_length = norm(coef, 0, width) ** 2
    rough_error = unit_error * np.sqrt(squared_length) + _UNDERFLOW
    mistakes, loss = 0, 0.0
    for position in range(count):
        row = np.int64(order[position])
        distant = np.int64(order[np.uint64(min(position + _PREFETCH_ROWS, count - 1))])
        prefetch(sample.rows, distant * width)  # finds its memory page, in case it is a mistake
        rough = _rough_score(screen, row, distant)
        if rough > rough_error:
            continue
        trusted = rough < -rough_error and doubt < np.inf  # a sure mistake, unless in exact mode
        score = 0.0
        if not trusted:
            score = settle(quick_score(sample.rows, row, coef), doubt, sample, row, coef)
            if score > 0:
                continue
        before = _update(sample, screen, row, weights[row], coef)
        score = before if trusted else score
        mistakes += 1
        loss -= score
        added = (weights[row] * sample.lengths[row]) ** 2
        rounding = 2 * (squared_length + added) * score_rounding(sample)
        squared_length += added + 2 * weights[row] * score + rounding
        rough_error = unit_error * np.sqrt(squared_length) + _UNDERFLOW
    return mistakes, loss
