"""The search's inner loops. Kernels allocate nothing, so callers pass in all the arrays."""

from typing import Any

import numpy as np

from boostbound.boosting.jit import kernel

# Roughly the bits for a sign: one like the last threshold's, one unlike it, and a category's.
_RUN, _TURN, _SIGN = 0.4, 2.4, 1.0


@kernel
def newton_gains(
    bins: Any, ordered: Any, gradient: Any, curvature: Any, sums: Any, gains: Any
) -> None:
    """For every cut, twice what one Newton step on it and the intercept takes off the loss."""
    for axis in range(len(bins)):
        for place in range(len(sums)):
            sums[place, 0] = sums[place, 1] = 0.0
        all_g = all_h = g = h = 0.0  # sums of gradients and of curvatures
        for row in range(len(gradient)):
            sums[bins[axis, row], 0] += gradient[row]
            sums[bins[axis, row], 1] += curvature[row]
            all_g += gradient[row]
            all_h += curvature[row]
        for place in range(len(sums) - 2, -1, -1):
            # A threshold holds for all the higher bins too, and a category for its own alone.
            g = g * ordered[axis] + sums[place + 1, 0]
            h = h * ordered[axis] + sums[place + 1, 1]
            gains[axis, place] = (g - all_g * h / all_h) ** 2 / (h * (1 - h / all_h) + 0.1)


@kernel
def bin_losses(
    bins: Any, cells: Any, weights: Any, losses: Any, starts: Any, counts: Any, out: Any
) -> None:
    """`out[b, v]` gets the loss of bin b's rows if it had the v-th value.

    A row's cell is twice its score above the lowest, plus its label. `losses` is by label and
    score, and `starts[b]` is where in it bin b's lowest score lies at the first value.
    """
    for row in range(len(bins)):
        counts[bins[row], cells[row]] += weights[row]
    for b in range(len(counts)):
        for cell in range(counts.shape[1]):
            if counts[b, cell] > 0:
                shifted = losses[cell % 2, starts[b] + cell // 2 :]
                for value in range(out.shape[1]):
                    out[b, value] += counts[b, cell] * shifted[value]


@kernel
def best_steps(
    losses: Any, allowed: Any, prices: Any, bit_price: float, totals: Any, back: Any, out: Any
) -> None:
    """The values for ordered bins with the least loss plus price of steps, by Viterbi's method.

    A state is twice the value, plus 1 if the last step went up. `prices[k]` is for k + 1 points.
    """
    bins, values = losses.shape
    for state in range(2 * values):
        totals[0, state] = losses[0, state // 2]
    for b in range(1, bins):
        for state in range(2 * values):
            value, up = state // 2, state % 2
            least, source = totals[b - 1, state], state
            if allowed[b - 1]:
                for size in range(min(len(prices), value if up else values - 1 - value)):
                    # The state that a step of this size comes from, if the step before it went the
                    # same way. `before ^ 1` is the one that went the other way.
                    before = state - 2 * (size + 1) * (2 * up - 1)
                    run = totals[b - 1, before] + prices[size] + _RUN * bit_price
                    turn = totals[b - 1, before ^ 1] + prices[size] + _TURN * bit_price
                    if run < least:
                        least, source = run, before
                    if turn < least:
                        least, source = turn, before ^ 1
            totals[b, state], back[b, state] = least + losses[b, value], source
    state = 0
    for other in range(2 * values):
        if totals[bins - 1, other] < totals[bins - 1, state]:
            state = other
    for b in range(bins - 1, -1, -1):
        out[b] = state // 2
        state = back[b, state]


@kernel
def best_categories(
    losses: Any, allowed: Any, prices: Any, bit_price: float, back: Any, out: Any
) -> None:
    """Like `best_steps`, but a category pays for differing from bin 0, which is all the others."""
    bins, values = losses.shape
    best = np.inf
    for base in range(values):
        total = 0.0
        for b in range(bins):
            least, back[b, base] = losses[b, base], base
            if b and allowed[b - 1]:
                for value in range(max(0, base - len(prices)), min(values, base + len(prices) + 1)):
                    own = losses[b, value] + prices[abs(value - base) - 1] + _SIGN * bit_price
                    if own < least:
                        least, back[b, base] = own, value
            total += least
        if total < best:
            best = total
            for b in range(bins):
                out[b] = back[b, base]
