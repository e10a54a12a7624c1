"""The gain at each edge of a block, and a bound on the gain of every split in the bin before it.

`planes[k]` holds class k's weight before each edge from `start` to `end`, and so ends with its
total. Gains are weighted impurities with the sign changed, up to a constant of the node's; Gini's
are doubled. Without `bounded`, the edges may come in any order, and each bound is the gain.
"""

from typing import Any

from boostbound.boosting.jit import helper, routine
from boostbound.boosting.simd import if_less, larger, load, log, opaque, splat, store
from boostbound.boosting.tree.bins import LANES
from boostbound.model.vote import Array, Floats

_NOTHING = 1e-100  # keeps an empty side from dividing by zero


@routine
def evaluate(
    planes: Floats,
    classes: Array,
    start: int,
    end: int,
    bounded: int,
    entropy: int,
    tie: float,
    gains: Floats,
    bounds: Floats,
) -> None:
    if entropy:
        _entropy(planes, classes, start, end, bounded, gains, bounds)
    elif len(classes) == 2:
        _gini_of_two(planes[classes[0]], planes[classes[1]], start, end, bounded, gains, bounds)
    else:
        _gini(planes, classes, start, end, bounded, tie, gains, bounds)


@helper
def _gain_of_two(first: Any, second: Any, all_first: Any, all_second: Any) -> Any:
    zero, nothing = splat(0.0), splat(_NOTHING)
    right_first, right_second = larger(all_first - first, zero), larger(all_second - second, zero)
    left, right = first + second + nothing, right_first + right_second + nothing
    left_lead, right_lead = second - first, right_second - right_first
    return (left_lead * left_lead * right + right_lead * right_lead * left) / (left * right)


@helper
def _gini_of_two(
    firsts: Floats, seconds: Floats, at: int, end: int, bounded: int, gains: Floats, bounds: Floats
) -> None:
    """For two classes the gain is convex in their left weights, so a corner bounds the bin."""
    first = second = gain = zero = splat(0.0)
    all_first, all_second = load(firsts, end - LANES, zero), load(seconds, end - LANES, zero)
    while at < end:
        last_first, last_second, last_gain = first, second, gain
        first, second = load(firsts, at, zero), load(seconds, at, zero)
        gain = bound = _gain_of_two(first, second, all_first, all_second)
        if bounded:
            one = _gain_of_two(last_first, second, all_first, all_second)
            other = _gain_of_two(first, last_second, all_first, all_second)
            bound = larger(larger(one, other), larger(last_gain, gain))
        store(bounds, at, bound)
        store(gains, at, gain)
        at = opaque(at + LANES)


@helper
def _left_weight(planes: Floats, classes: Array, at: int) -> Any:
    weight, index = splat(0.0), 0
    while index < len(classes):
        weight = weight + load(planes, classes[index] * planes.shape[1] + at, weight)
        index = opaque(index + 1)
    return weight


@helper
def _gini(
    planes: Floats,
    classes: Array,
    start: int,
    end: int,
    bounded: int,
    tie: float,
    gains: Floats,
    bounds: Floats,
) -> None:
    """Gini's gain for many classes: the sum of their squared excesses, over the sides' weights.

    A class's excess is its left weight, less what it would have there if the split were useless.
    """
    left = gain = divisor = zero = splat(0.0)
    whole, at = _left_weight(planes, classes, end - LANES), start
    inverse = splat(1.0) / (whole + splat(_NOTHING))
    while at < end:
        last_left, last_gain, last_divisor = left, gain, divisor
        left, squares, top_squares, index = _left_weight(planes, classes, at), zero, zero, 0
        while index < len(classes):
            plane = classes[index] * planes.shape[1]
            own = load(planes, plane + at, zero)
            share = load(planes, plane + end - LANES, zero) * inverse
            excess = own - share * left
            squares = squares + excess * excess
            if bounded:
                last_own = load(planes, plane + max(at - LANES, start), zero)
                high = own - share * (last_left + own - last_own)  # the excess at its extremes
                low = last_own - share * (left - own + last_own)
                top_squares = top_squares + larger(high * high, low * low)
            index = opaque(index + 1)
        divisor = (left * larger(whole - left, zero) * inverse + splat(tie)) * splat(0.5)
        gain = bound = squares / divisor
        if bounded:
            bound = top_squares / if_less(divisor, last_divisor, divisor, last_divisor)
            # Near either end the divisor vanishes, so also use that the gain's slope is at most 4.
            tent = (gain + last_gain) * splat(0.5) + (left - last_left) * splat(2.0)
            bound = larger(if_less(bound, tent, bound, tent), gain)
        store(bounds, at, bound)
        store(gains, at, gain)
        at = opaque(at + LANES)


@routine
def _info_gain(planes: Floats, classes: Array, one: int, other: int, last: int, whole: Any) -> Any:
    """The entropy gain at an edge if `one` is `other`, or else a bound for the bin between them.

    The bound fixes the sides' weights halfway, and lets each class take its better edge.
    """
    zero, nothing = splat(0.0), splat(_NOTHING)
    left = (_left_weight(planes, classes, one) + _left_weight(planes, classes, other)) * splat(0.5)
    # The right side is a difference, so it is only known to within rounding.
    right = larger(whole - left, whole * splat(2.0**-52))
    per_left, per_right = splat(1.0) / (left + nothing), splat(1.0) / (right + nothing)
    result = zero
    for label in classes:
        plane, best, at = label * planes.shape[1], splat(-1e300), one
        while at <= other:
            own = load(planes, plane + at, zero)
            rest = larger(load(planes, plane + last, zero) - own, zero)
            value = own * log(own * per_left + nothing) + rest * log(rest * per_right + nothing)
            best, at = larger(best, value), opaque(at + LANES)
        result = result + best
    return result


@helper
def _entropy(
    planes: Floats,
    classes: Array,
    start: int,
    end: int,
    bounded: int,
    gains: Floats,
    bounds: Floats,
) -> None:
    whole, last = _left_weight(planes, classes, end - LANES), end - LANES
    for at in range(start, end, LANES):
        gain = bound = _info_gain(planes, classes, at, at, last, whole)
        if bounded and at > start:
            bound = larger(_info_gain(planes, classes, at - LANES, at, last, whole), gain)
        store(bounds, at, bound)
        store(gains, at, gain)
