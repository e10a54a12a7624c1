"""Plain answers about one table, each a sentence computed from the results."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from boostbound.experiments.results import Results
from boostbound.promise.notices import against_constant, model_notices
from boostbound.promise.wording import promise_sentence, rounded_down, rounded_up

_Z = 1.96
_NAMED = 12  # features


def summarise(
    model: Mapping[str, Any],
    by_role: Mapping[str, Results],
    table: Mapping[str, Any],
    ranking: Sequence[str],
) -> dict[str, str]:
    """Sentences by heading, from the model's facts, the sweeps, and the table's description."""
    units, counts = table["test_units"], np.array(model["confusion"])
    sentences = {"Promise": promise_sentence(model)}
    if counts.any():
        sentences |= {"Constant answer": against_constant(model).text, "Classes": _classes(model)}
    if model["periods"] and model["periods"]["rank"]:
        sentences["Periods"] = _periods(model["periods"]["errors"])
    read = model["table"]["train_rows"] + model["table"]["test_rows"]
    sentences["Rows"] = f"{read:,} were read, and none left out."  # unless a notice says otherwise
    sentences["Split"] = _split(model["table"])
    sentences |= {notice.topic: notice.text for notice in model_notices(model)}
    if counts.any():
        curves = by_role["rounds"].tables["curves"] if "rounds" in by_role else pd.DataFrame()
        sentences["Overfitting"] = _overfitting(model, curves)
    sentences["More rows"] = _more_rows(by_role["rows"].tables["fits"], units)
    sentences["Fewer features"] = _fewer_features(
        by_role["features"].tables["fits"], units, ranking
    )
    return sentences


def _split(table: Mapping[str, Any]) -> str:
    text = f"{table['train_rows']:,} rows train and {table['test_rows']:,} test."
    if table["largest_group"] > 1:
        text += (
            f" They come in {table['train_units']:,} and {table['test_units']:,} groups, none of "
            "which is on both sides."
        )
    return text


def _periods(errors: list[dict[str, Any]]) -> str:
    best, *_, worst = sorted(errors, key=lambda period: period["error"])
    ends = (
        f"{each['error']:.1%} ({each['period']}, {each['rows']:,} rows)" for each in (best, worst)
    )
    return f"In {len(errors):,} held-out periods the error runs from {' to '.join(ends)}."


def _classes(model: Mapping[str, Any]) -> str:
    measures = {row["measure"]: row for row in model["promises"]}

    def said(measure: str) -> str:
        estimate, limit, side = (measures[measure][key] for key in ("estimate", "limit", "side"))
        if estimate is None:
            return "unknown"
        if limit is None:
            return f"{estimate:.1%}"
        promised = (
            f"most {rounded_up(limit)}" if side == "upper" else f"least {rounded_down(limit)}"
        )
        return f"{estimate:.1%} (at {promised})"

    names = model["table"]["classes"]
    if len(names) > 2:
        return f"The mean error over the {len(names)} classes is {said('balanced error')}."
    text = f"The recall of {names[1]!r} is {said('recall')}"
    if measures["precision"]["estimate"] is None:
        return f"{text}: the model never gives that answer on the test rows. See --recall."
    auc = "" if model["auc"] is None else f" The AUC is {model['auc']:.3f}."
    text += f", its precision {said('precision')}"
    return f"{text}, and the specificity {said('specificity')}.{auc}"


def _noise(error: float, rows: float) -> float:
    """The 95% radius of an error rate, kept above zero where no error was seen."""
    adjusted = (error * rows + 2) / (rows + 4)
    return _Z * math.sqrt(adjusted * (1 - adjusted) / (rows + 4))


def _overfitting(model: Mapping[str, Any], curves: pd.DataFrame) -> str:
    train, test, table = model["train_error"], model["promises"][0]["estimate"], model["table"]
    rows = table["test_units"]
    radius = math.hypot(_noise(test, rows), _noise(train, table["train_units"]))
    judged = "overfits" if test - train > radius else "shows no clear overfitting"
    text = (
        f"The model {judged}: it errs on {train:.1%} of training rows and {test:.1%} of test rows, "
        f"a gap of {100 * (test - train):.1f} ± {100 * radius:.1f} points."
    )
    if not curves.empty:
        best, last = curves.loc[curves["test_error"].idxmin()], curves.iloc[-1]
        if last["test_error"] - best["test_error"] > _noise(last["test_error"], rows):
            text += (
                f" In the sweep, stopping at round {best['round']} did better on average "
                f"({best['test_error']:.1%} against {last['test_error']:.1%})."
            )
    return text


def _mean_errors(fits: pd.DataFrame, axis: str) -> pd.Series:
    return fits[fits["status"] == "ok"].groupby(axis)["test_error"].mean()


def _more_rows(fits: pd.DataFrame, rows: float) -> str:
    errors = _mean_errors(fits, "m")
    fewer = errors[errors.index <= errors.index.max() * 0.55]
    if fewer.empty:
        return "The sweep has too few sizes to tell whether more rows would help."
    gain, radius = fewer.iloc[-1] - errors.iloc[-1], _noise(errors.iloc[-1], rows)
    if gain > radius:
        judged = "More rows would probably help"
    else:
        judged = "There is no clear sign that more rows would help"
    return (
        f"{judged}: from {fewer.index[-1]:,} to {errors.index[-1]:,} training rows the mean test "
        f"error went from {fewer.iloc[-1]:.1%} to {errors.iloc[-1]:.1%} "
        f"(±{100 * radius:.1f} points)."
    )


def _fewer_features(fits: pd.DataFrame, rows: float, ranking: Sequence[str]) -> str:
    errors = _mean_errors(fits, "d")
    if len(errors) < 2:
        return "There are too few features, or fitted models, to compare."
    whole, radius = errors.iloc[-1], _noise(errors.iloc[-1], rows)
    # On a small table the noise is wide, but a loss of a tenth is never "about as well".
    as_good = errors.iloc[:-1][errors.iloc[:-1] <= whole + min(radius, max(0.1 * whole, 0.002))]
    if whole - errors.min() > radius:
        judged, d = "Fewer features would probably help", errors.idxmin()
    elif as_good.size:
        judged, d = "Fewer features do about as well", as_good.index[0]
    else:
        d = errors.index[-2]
        judged = f"Fewer features {'would probably' if errors[d] - whole > radius else 'may'} hurt"
    named = ", ".join(map(repr, ranking[: min(d - 1, _NAMED)]))
    named += f" and the next {d - 1 - _NAMED:,} of the ranking" * bool(d - 1 > _NAMED)
    cost = 100 * (errors[d] - whole)
    return (
        f"{judged}: keeping the best {d - 1:,} of {errors.index[-1] - 1:,} "
        f"{'costs' if cost >= 0 else 'saves'} {abs(cost):.1f} ± {100 * radius:.1f} points of mean "
        f"test error ({errors[d]:.1%} against {whole:.1%}). Those are {named}."
    )
