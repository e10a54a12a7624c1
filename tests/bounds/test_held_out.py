"""The limits for groups and periods, on thousands of simulated counts whose truth is known."""

from functools import cache

import numpy as np
import pytest
from scipy import stats

from boostbound.bounds.binomial import clopper_pearson
from boostbound.bounds.held_out import HeldOutRows, grouped_limit, worst_period

DRAWS = 2000
# Kinds of groups: their share of the groups, their rows, and each row's chance of a mistake.
POPULATIONS = {
    "all or nothing": [(0.9, 12, 0.0), (0.1, 12, 1.0)],
    "loosely tied": [(0.5, 12, 0.05), (0.5, 12, 0.15)],
    "large ones are hard": [(0.9, 1, 0.05), (0.1, 25, 0.45)],
    "large ones are rare and wrong": [(0.99, 1, 0.05), (0.01, 40, 1.0)],
    "a few second rows": [(0.995, 1, 0.2), (0.005, 2, 0.2)],
    "single rows": [(1.0, 1, 0.2)],
}


def covers(broken):
    return stats.binom.sf(np.sum(broken) - 1, len(broken), 0.05) > 0.001


@cache
def samples(name, groups):
    """The true share, the largest size, and the counts of each draw."""
    shares, sizes, chances = np.array(POPULATIONS[name]).T
    rng, sizes, drawn = np.random.default_rng(groups), sizes.astype(int), []
    for kinds in rng.choice(len(shares), (DRAWS, groups), p=shares):
        pairs = sizes[kinds] * 100 + rng.binomial(sizes[kinds], chances[kinds])
        distinct, repeats = np.unique(pairs, return_counts=True)
        drawn.append(np.column_stack([*np.divmod(distinct, 100), repeats]))
    return (shares * sizes) @ chances / (shares @ sizes), int(sizes.max()), drawn


@pytest.mark.parametrize(
    "groups",
    [30, pytest.param(300, marks=pytest.mark.long), pytest.param(3000, marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("name", POPULATIONS)
def test_the_limit_covers_the_share_among_all_rows(name, groups):
    truth, largest, drawn = samples(name, groups)
    assert covers([grouped_limit(counts, largest, 0.05) < truth for counts in drawn])


def rows_as_independent(counts, largest):
    return clopper_pearson(counts[:, 1] @ counts[:, 2], counts[:, 0] @ counts[:, 2], 0.05)


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("single rows", lambda counts, largest: grouped_limit(counts, largest, 0.2)),
        ("all or nothing", rows_as_independent),
        ("large ones are rare and wrong", lambda c, _: grouped_limit(c, c[:, 0].max(), 0.05)),
    ],
    ids=["breaks one time in five", "ignores the groups", "knows only the held-out sizes"],
)
def test_a_false_limit_would_be_caught(name, limit):
    truth, largest, drawn = samples(name, 30 if "rare" in name else 300)
    assert not covers([limit(counts, largest) < truth for counts in drawn])


def test_with_one_row_a_group_it_is_clopper_and_pearsons():
    wrong, every_row = np.arange(500) < 40, np.ones(500, bool)
    limit = HeldOutRows(np.arange(500)).upper_limit(wrong, every_row, 0.05)
    assert limit == pytest.approx(stats.beta.ppf(0.95, 41, 460))


def test_a_handful_of_second_rows_costs_little():
    counts = np.array([[1, 0, 4000], [1, 1, 1000], [2, 1, 5]])
    assert 0 < grouped_limit(counts, 2, 0.05) - rows_as_independent(counts, 2) < 0.006


def test_without_a_mistake_it_nears_the_chance_of_having_missed_a_bad_group():
    assert grouped_limit([[10, 0, 300]], 10, 0.05) == pytest.approx(1 - 0.05 ** (1 / 300), rel=0.06)


def test_every_row_of_a_group_counts_and_only_those_asked_for():
    rows = HeldOutRows(np.array([7, 7, 7, 2, 2, 5]), 3)
    wrong, among = np.array([1, 1, 0, 1, 0, 1], bool), np.array([1, 1, 1, 1, 1, 0], bool)
    assert rows.counts(wrong, among) == [[2, 1, 1], [3, 2, 1]]


def test_one_more_mistake_never_lowers_the_limit():
    limits = [grouped_limit([[6, 0, 50 - n], [6, 6, n], [2, 1, 9]], 6, 0.05) for n in range(50)]
    assert np.all(np.diff(limits) > 0)


@pytest.mark.parametrize("periods", [19, 20, 39, 100])
def test_the_next_period_exceeds_the_limit_as_seldom_as_delta_says(periods):
    errors = np.random.default_rng(periods).beta(2, 8, (10_000, periods + 1))
    broken = [row[-1] > worst_period(row[:-1], 0.05) for row in errors]
    assert covers(broken)
    assert np.mean(broken) > 0.04
    assert not covers([row[-1] > row[:-1].mean() + 0.1 for row in errors])


def test_too_few_periods_give_no_limit_and_flawless_ones_no_zero():
    assert worst_period(np.full(18, 0.1), 0.05) == 1
    rows = HeldOutRows(periods=np.arange(200) // 10)
    limit = rows.upper_limit(np.zeros(200, bool), np.ones(200, bool), 0.05)
    assert limit == clopper_pearson(0, 200, 0.05)
