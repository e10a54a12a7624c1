"""Plain answers about a table's model, which the command prints and the report opens with."""

import math

import numpy as np
from scipy.special import bdtr

from boostbound.promise.description import ErrorByPeriod, ModelDescription, Reliability
from boostbound.promise.notices import Z, against_constant, model_notices
from boostbound.promise.wording import limit_in_words
from boostbound.splits.description import TableDescription
from boostbound.study.advice import FoldResults, advice

_NEARLY_TRUE = 0.03  # a probability that is off by at most this is called nearly true
_TOO_NOISY = 0.1  # where chance explains a larger gap, the test rows show nothing


def summarise(model: ModelDescription, folds: FoldResults | None) -> dict[str, str]:
    """Sentences by heading: the promise, the model, how the table was read, and advice."""
    table = model.table
    sentences = {"Promise": model.sentence_with_caveats}
    if model.reliability:  # then there are test rows
        sentences["Constant answer"] = against_constant(model).text
        sentences["Classes"] = _classes(model)
        sentences["Probabilities"] = probabilities(model.reliability, table)
        sentences["Overfitting"] = overfitting(model)
    if model.periods and model.periods.rank:
        sentences["Periods"] = _periods(model.periods)
    # If rows were left out, the notice with the same heading replaces this sentence.
    sentences["Rows"] = f"{table.labelled_rows:,} rows were read, and none left out."
    sentences["Split"] = split(table)
    return sentences | {each.topic: each.text for each in model_notices(model)} | advice(folds)


def split(table: TableDescription) -> str:
    tested = f"{table.test_rows:,} were" if table.test_rows else "none were"
    text = f"{table.train_rows:,} rows were for training, and {tested} held out for the test."
    if table.is_grouped and table.test_rows:
        text += (
            f" They come in {table.train_groups:,} and {table.test_groups:,} groups, and no group "
            "is on both sides."
        )
    return text


def _periods(periods: ErrorByPeriod) -> str:
    best, worst = (end(periods.errors, key=lambda period: period.error) for end in (min, max))
    ends = " to ".join(f"{e.error:.1%} ({e.period}, {e.rows:,} rows)" for e in (best, worst))
    return f"In {len(periods.errors):,} held-out periods the error runs from {ends}."


def _classes(model: ModelDescription) -> str:
    measures, names = {row.measure: row for row in model.promises}, model.table.classes

    def said(measure: str) -> str:
        row = measures[measure]
        text = "an unknown share" if row.estimate is None else f"{row.estimate:.1%}"
        return f"{text} (promised: {limit_in_words(row.limit, row.side)})" if row.limit else text

    if len(names) > 2:
        return f"The mean of the {len(names)} classes' errors is {said('balanced error')}."
    return one_answer(model) or (
        f"Of the test rows that are {names[1]!r}, it finds {said('recall')}. When it answers "
        f"{names[1]!r}, it is right on {said('precision')}."
    )


def one_answer(model: ModelDescription) -> str:
    """Advice for a model that never gives the positive class."""
    if len(model.confusion) > 2 or any(row[1] for row in model.confusion):
        return ""
    return (
        f"The model never answers {model.table.classes[1]!r} on the test rows. To find at least "
        "half of such rows, at the price of more false alarms, give it --recall 0.5."
    )


def probabilities(bins: Reliability, table: TableDescription) -> str:
    """Says if the probabilities can be trusted, by a test of each bin with a group as one row."""
    said, observed = np.array(bins.probability), np.array(bins.observed)
    draws = np.ceil(np.multiply(bins.rows, table.test_groups / table.test_rows))
    # The chance of so few hits, or of so few misses, if what the model said were true.
    sides = (observed, said), (1 - observed, 1 - said)
    chances = [bdtr(np.ceil(seen * draws - 1e-9), draws.astype(int), true) for seen, true in sides]
    is_off = np.minimum(*chances) < 0.025 / len(said)
    gaps = np.abs(said - observed)
    if not is_off.any():
        gap = np.average(gaps, weights=bins.rows)
        judged = "The probabilities can be trusted, as far as the test rows show"
        if gap > _TOO_NOISY:
            judged = "The test rows are too few to tell if the probabilities can be trusted"
        off = f"{100 * gap:.1f} percentage points from the observed rates"
        return f"{judged}. On average they are {off}, which could be chance."
    worst = np.argmax(gaps * is_off)
    judged = "are nearly true" if gaps[worst] <= _NEARLY_TRUE else "cannot be fully trusted"
    return (
        f"The probabilities {judged}. At worst, what the model gave a chance of {said[worst]:.1%} "
        f"came true on {observed[worst]:.1%} of the test rows."
    )


def _noise(error: float, rows: float) -> float:
    """The 95% radius of an error rate, kept above zero where no error was seen."""
    adjusted = (error * rows + 2) / (rows + 4)
    return Z * math.sqrt(adjusted * (1 - adjusted) / (rows + 4))


def overfitting(model: ModelDescription) -> str:
    train, test, table = model.train_error, model.test_error or 0.0, model.table
    radius = math.hypot(_noise(test, table.test_groups), _noise(train, table.train_groups))
    judged = "overfits" if test - train > radius else "shows no clear overfitting"
    errors = f"{train:.1%} of its training rows and {test:.1%} of the test rows"
    return f"The model {judged}: it is wrong on {errors}."
