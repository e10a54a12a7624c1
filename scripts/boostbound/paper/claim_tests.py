"""One statistical test for each kind of claim, applied to the replicates of one series."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from boostbound.paper import replicates
from boostbound.paper.replicates import Mean, mean_of, mean_of_shares, outwards, shares, t_radius

HOLDS, FAILS, INCONCLUSIVE, NOT_TESTED = "holds", "fails", "inconclusive", "not tested"
VACUOUS = "holds, but vacuous"
NEGLIGIBLE_CHANGE = 0.02  # in the gap
# The article's accuracy is from one test set of 2,400 rows, so it is itself ± 1.3 points.
ARTICLE_ACCURACY, ABOUT = 0.87, 0.02
FEWEST_REPLICATES, FEWEST_ROUNDS = 3, 100


class Finding(NamedTuple):
    verdict: str
    statistic: str
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    replicates: int | None = None


def _verdict(holds: bool, fails: bool) -> str:
    return HOLDS if holds else FAILS if fails else INCONCLUSIVE


def _too_few(count: int) -> Finding:
    text = f"it takes {FEWEST_REPLICATES} replicates with a model, not {count}"
    return Finding(INCONCLUSIVE, text, replicates=count)


def _signed(estimate: float, low: float, high: float) -> str:
    low, high = outwards(low, high, 3)
    return f"{estimate:+.3f} ({low:+.3f} to {high:+.3f})"


def _gaps(fits: pd.DataFrame, axis: str) -> pd.DataFrame:
    """A row for each replicate, and a column for each swept value."""
    return fits[fits["status"] == "ok"].pivot_table("gap", "repeat", axis)


def rounds_do_not_matter(curves: pd.DataFrame) -> Finding:
    if len(curves) < 2:
        return Finding(INCONCLUSIVE, "it takes a model and two rounds")
    worst, last = curves.loc[curves["gap_change"].abs().idxmax()], curves.iloc[-1]
    if (count := int(last["fits"])) < FEWEST_REPLICATES:
        return _too_few(count)
    radius = t_radius(curves["gap_change_sd"], count, comparisons=len(curves) - 1)
    largest, reach = worst["gap_change"], radius[worst.name]
    change = Mean(largest, largest - reach, largest + reach)
    text = (
        f"the gap is {curves['gap'].iloc[0]:.3f} at T = 1 and changes most at "
        f"T = {worst['round']}, by {_signed(*change)}; "
        f"{last['running']} of {count} fits ran all {last['round']} rounds"
    )
    size = curves["gap_change"].abs()
    holds = (size + radius).max() < NEGLIGIBLE_CHANGE
    fails = (size - radius).max() > NEGLIGIBLE_CHANGE
    return Finding(_verdict(holds, fails), text, *change, count)


def gap_falls_with_m(fits: pd.DataFrame) -> Finding:
    gaps = _gaps(fits[fits["m"] >= fits["d"]], "m")
    m = gaps.columns.to_numpy(float)
    if len(m) < 2:
        return Finding(INCONCLUSIVE, "it takes two values of m that are at least d")
    scaled, half = gaps / np.sqrt(np.log(m) / m), len(m) // 2
    smaller, larger = scaled.iloc[:, :half].mean(axis=1), scaled.iloc[:, -half:].mean(axis=1)
    halves = pd.DataFrame({"small": smaller, "large": larger}).dropna()
    if len(halves) < FEWEST_REPLICATES:
        return _too_few(len(halves))
    small, change = mean_of(halves["small"]), mean_of(halves["large"] - halves["small"])
    text = (
        f"the gap is {small.estimate:.2f} times the rate up to m = {m[half - 1]:,.0f} and "
        f"{halves['large'].mean():.2f} times from m = {m[-half]:,.0f}, "
        f"a change of {_signed(*change)}"
    )
    verdict = _verdict(small.low > 0 and change.high < 0, change.low > 0)
    return Finding(verdict, text, *change, len(halves))


def gap_rises_then_falls(fits: pd.DataFrame) -> Finding:
    gaps = _gaps(fits, "d").dropna()
    d = gaps.columns.to_numpy()
    if len(d) < 3:
        return Finding(INCONCLUSIVE, "it takes three values of d")
    if len(gaps) < FEWEST_REPLICATES:
        return _too_few(len(gaps))
    first, last, peak = d[0], d[-1], gaps.mean().idxmax()
    # The peak is the best of several, so the intervals hold for every d together.
    rises = {at: mean_of(gaps[at] - gaps[first], len(d) - 1) for at in d}
    falls = {at: mean_of(gaps[at] - gaps[last], len(d) - 1) for at in d}
    rise, fall = rises[peak], falls[peak]
    text = f"the gap rises by {_signed(*rise)} to d = {peak:,}"
    most = max(each.high for each in falls.values())
    if peak == last:
        text += f", the end of the grid; any fall is at most {outwards(0, most, 3)[1]:.3f}"
    else:
        text += f", then falls by {_signed(*fall)}"
    # Equation 2 peaks at d = m, so a grid that ends before that cannot refute a fall.
    never_falls = most < NEGLIGIBLE_CHANGE and d[-2] > fits["m"].iloc[0]
    never_rises = max(each.high for each in rises.values()) < NEGLIGIBLE_CHANGE
    holds, fails = False, never_falls or never_rises
    # The same threshold as for failing, or a tiny fall would hold at one seed and fail at the next.
    if min(rise.low, fall.low) > NEGLIGIBLE_CHANGE:
        up = (gaps[peak] - gaps[first]) / (peak - first)
        gentler = mean_of(up - (gaps[peak] - gaps[last]) / (last - peak), len(d) - 1)
        holds, fails = gentler.low > 0, gentler.high < 0
    return Finding(_verdict(holds, fails), text, *fall, len(gaps))


def curve_holds(fits: pd.DataFrame, bounds: pd.DataFrame, bound: str, delta: float) -> Finding:
    """`fits` must be `weighted`. Fits without a value count only against the paper's own curve."""
    judged = replicates.beside_curve(fits, bounds, bound)
    counts = {"without a value": judged["value"].isna().sum(), "unfitted": len(fits) - len(judged)}
    if judged["value"].isna().all():
        return Finding(NOT_TESTED, "no fit has a value for this curve")
    if bound != "published":
        judged = judged.dropna(subset="value")
    below = shares(judged, judged["below"])
    held, vacuous = mean_of_shares(below), mean_of_shares(shares(judged, judged["value"] >= 1))
    low, high = outwards(held.low, held.high, 3)
    text = f"{held.estimate:.1%} ({low:.1%} to {high:.1%}) are below it"
    if vacuous.estimate:
        text += f"; it is vacuous for {vacuous.estimate:.1%}"
    text += "".join(f"; {n:,} of {len(fits):,} fits {what}" for what, n in counts.items() if n)
    verdict = _verdict(held.low >= 1 - delta, held.high < 1 - delta)
    if vacuous.low > 0.5 and held.estimate >= 1 - delta:
        verdict = VACUOUS
    return Finding(verdict, text, *held, len(below))


def reaches_accuracy(curves: pd.DataFrame, target: float = ARTICLE_ACCURACY) -> Finding:
    """Only the last round can confirm it, as accuracy passes every lower value on its way up."""
    if curves.empty:
        return Finding(NOT_TESTED, "no model could be fitted")
    if (count := int(curves["fits"].min())) < FEWEST_REPLICATES:
        return _too_few(count)
    accuracy, radius = 1 - curves["test_error"], t_radius(curves["test_error_sd"], count)
    distance, final = (accuracy - target).abs(), curves["round"] == curves["round"].max()
    holds, fails = (distance + radius < ABOUT)[final].all(), (distance - radius > ABOUT).all()
    ends = ", ".join(
        f"{accuracy[at]:.1%} ± {outwards(0, 100 * radius[at], 1)[1]:.1f} at learning rate {rate:g}"
        for at, rate in curves.loc[final, "learning_rate"].items()
    )
    nearest = curves.loc[distance.idxmin()]
    text = (
        f"after {curves['round'].max()} rounds it is {ends}; the nearest to {target:.0%} is "
        f"{1 - nearest['test_error']:.1%}, at learning rate {nearest['learning_rate']:g} and "
        f"T = {nearest['round']}"
    )
    best = accuracy[final].idxmax()
    low, high = accuracy[best] - radius[best], accuracy[best] + radius[best]
    return Finding(_verdict(holds, fails), text, accuracy[best], low, high, count)


def loss_falls(curves: pd.DataFrame) -> Finding:
    if "loss_rises" not in curves or curves.empty:
        return Finding(NOT_TESTED, "the experiment does not have the loss view")
    rises, rounds = int(curves["loss_rises"].sum()), int(curves["running"].sum())
    text = f"the loss rose in {rises:,} of {rounds:,} rounds (an exact count)"
    verdict = _verdict(not rises and rounds >= FEWEST_ROUNDS, bool(rises))
    return Finding(verdict, text, rises, rises, rises, int(curves["fits"].iloc[0]))
