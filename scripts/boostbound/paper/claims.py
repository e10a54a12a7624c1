"""The claims of the paper and of the exponential-loss article, each with a computed verdict."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from boostbound.experiments.results import Results
from boostbound.paper import claim_tests as tests
from boostbound.paper.claim_tests import Finding
from boostbound.paper.replicates import weighted
from boostbound.paper.roles import REPLICATIONS
from boostbound.report.text_tables import formatted, markdown, markdown_text

OVERALL = "overall"
CITATIONS = {
    "paper": "Bolatov and Dauletbek, “Empirical Analysis of the AdaBoost's Error Bound”, "
    "arXiv 2302.00880",
    "article": "“AdaBoost - Boosting Algorithm (Continued)”, an article whose author, date and "
    "address we do not know",
}
Test = Callable[[Results], Iterator[tuple[str, Finding]]]  # yields each series' label and finding


class Claim(NamedTuple):
    name: str
    source: str
    statement: str
    rule: str
    roles: list[str]  # keys of the `paper` setting
    test: Test


def _per_series(table: str, test: Callable[[pd.DataFrame], Finding]) -> Test:
    return lambda results: ((label, test(rows)) for label, rows in results.series(table))


def _curve(bound: str, delta: float) -> Test:
    def test(results: Results) -> Iterator[tuple[str, Finding]]:
        for label, fits in results.series("fits"):
            bounds = results.tables["bounds"]
            yield label, tests.curve_holds(weighted(results, fits), bounds, bound, delta)

    return test


def _claims(delta: float) -> Iterator[Claim]:
    yield Claim(
        "rounds",
        "paper",
        "The number of rounds T does not drive the gap.",
        "Holds if at every T the mean gap's change from T = 1 is, with its interval, within "
        f"±{tests.NEGLIGIBLE_CHANGE}. Fails if at some T the whole interval is beyond that.",
        REPLICATIONS["figure1"],
        _per_series("curves", tests.rounds_do_not_matter),
    )
    yield Claim(
        "sample_size",
        "paper",
        "The gap falls with m at least as fast as the square root of (ln m) / m.",
        "Where m is at least d, each gap is divided by that rate. Holds if the interval for the "
        "change in this ratio, from the smaller half of the sizes to the larger, lies below 0, and "
        "there was a gap to start with. Fails if it lies above 0.",
        REPLICATIONS["figure2"],
        _per_series("fits", tests.gap_falls_with_m),
    )
    yield Claim(
        "dimension",
        "paper",
        "The gap rises with d and then falls slowly.",
        "Holds if the intervals show a rise to the peak and a less steep fall to the end, each of "
        f"more than {tests.NEGLIGIBLE_CHANGE}. Fails if they show a steeper fall, or rule out such "
        "a rise, or rule out such a fall on a grid that passes d = m, where equation 2 peaks.",
        ["figure3_replicated", "figure3_replicated_large"],
        _per_series("fits", tests.gap_rises_then_falls),
    )
    level = f"{100 * (1 - delta):g}%"
    rule = (
        f"Holds if the interval for the mean share of fits below it lies above {level}, and fails "
        "if it lies below."
    )
    synthetic = REPLICATIONS["figure2"] + REPLICATIONS["figure3"]
    for data, roles in (("synthetic", synthetic), ("real", REPLICATIONS["figure4_right"])):
        yield Claim(
            f"published_{data}",
            "paper",
            f"On {data} data, the gap stays below the published curve in {level} of cases.",
            f"{rule} As in the paper, a value that is not a number is a violation. The curve is "
            "not a guarantee, whatever the verdict.",
            roles,
            _curve("published", delta),
        )
        yield Claim(
            f"theorem_{data}",
            "paper",
            f"On {data} data, the margin bound, correctly applied, holds in {level} of cases.",
            f"{rule} Only fits to which the theorem applies count. It holds vacuously if the mean "
            "reaches that share and most values are clearly 1 or more.",
            roles,
            _curve("margin", delta),
        )
    yield Claim(
        "accuracy",
        "article",
        f"Boosted stumps reach about {tests.ARTICLE_ACCURACY:.0%} accuracy on Hastie 10.2.",
        "The article gives no settings. Holds if after the last round every learning rate's "
        f"interval is within {100 * tests.ABOUT:g} points of it. Fails if no interval at any "
        "learning rate or T comes that near. Inconclusive if it depends on the settings.",
        ["article"],
        lambda results: iter([("all series", tests.reaches_accuracy(results.tables["curves"]))]),
    )
    yield Claim(
        "loss",
        "article",
        "The exponential loss falls in every round.",
        "Fails if any round of any fit raises it by more than rounding. Holds if none does in at "
        f"least {tests.FEWEST_ROUNDS} rounds.",
        ["article"],
        _per_series("curves", tests.loss_falls),
    )


def _overall(findings: list[tuple[str, str, Finding]]) -> Finding:
    if not findings:
        return Finding(tests.NOT_TESTED, "its replications did not run")
    found = pd.Series([each.verdict for *_, each in findings], [name for name, *_ in findings])
    tallies = [
        f"{name}: " + ", ".join(f"{v} in {n} of {len(own)}" for v, n in own.value_counts().items())
        for name, own in found.groupby(level=0, sort=False)
    ]
    verdicts = (set(found) - {tests.NOT_TESTED}) or {tests.NOT_TESTED}
    if len(verdicts) == 1:
        verdict = verdicts.pop()
    elif tests.FAILS in verdicts:
        some_hold = verdicts & {tests.HOLDS, tests.VACUOUS}
        verdict = "holds in part" if some_hold else "fails where conclusive"
    else:
        verdict = tests.VACUOUS if tests.VACUOUS in verdicts else "holds where conclusive"
    return Finding(verdict, "; ".join(tallies))


def _what_replicates_are(results: Results) -> str:
    if results.settings["tables"]:
        return "reshuffles of the rows of one table, so not new data"
    return "fresh draws of the data"


def claims_table(by_role: Mapping[str, Results], delta: float) -> pd.DataFrame:
    """For each claim, its overall verdict and then one for each series."""
    departures = {each.name: ", ".join(each.settings["departures"]) for each in by_role.values()}
    rows = []
    for claim in _claims(delta):
        run = {by_role[role].name: by_role[role] for role in claim.roles if role in by_role}
        findings = [(name, *found) for name, each in run.items() for found in claim.test(each)]
        tested = [name for name, *_ in findings]
        changes = dict.fromkeys(f"{n}: {departures[n]}" for n in tested if departures[n])
        about = {"claim": claim.name, "source": claim.source, "statement": claim.statement}
        for experiment, series, finding in [("", OVERALL, _overall(findings)), *findings]:
            changed = departures[experiment] if experiment else "; ".join(changes)
            behind = [run[experiment]] if experiment else run.values()
            covers = "; ".join(dict.fromkeys(map(_what_replicates_are, behind)))
            row = about | {"experiment": experiment, "series": series} | finding._asdict()
            row |= {"rule": claim.rule, "other_settings": changed, "covers": covers}
            rows.append(row | {"citation": CITATIONS[claim.source]})
    return pd.DataFrame(rows).astype({"replicates": "Int64"})


def claims_markdown(claims: pd.DataFrame) -> str:
    parts = ["# Claims\n\nIntervals are at 95%, and count each replicate as one trial.\n"]
    for _, rows in claims.groupby("claim", sort=False):
        overall, details = rows.iloc[0], rows.iloc[1:]
        parts.append(
            f"## {markdown_text(overall['statement'])}\n\n"
            f"From {overall['citation']}.\n\nVerdict: **{overall['verdict']}** "
            f"({markdown_text(overall['statistic'])}).\n\nRule: {markdown_text(overall['rule'])}\n"
        )
        if changed := overall["other_settings"]:
            parts.append(f"Not the paper's settings in {markdown_text(changed)}.\n")
        if len(details):
            parts.append(f"The replicates are {overall['covers']}.\n")
            shown = details[["experiment", "series", "replicates", "statistic", "verdict"]]
            shown = shown.assign(replicates=formatted(shown["replicates"], "{:,.0f}"))
            parts.append(markdown(shown.rename(columns=str.capitalize)))
    return "\n".join(parts)
