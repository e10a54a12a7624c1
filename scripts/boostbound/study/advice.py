"""Whether more rows would help, and fewer columns do, from the results of `folds.try_folds`."""

from pathlib import Path

from boostbound.files import read_json
from boostbound.promise.notices import Z
from boostbound.splits.description import Description

_MOST_NAMED = 12  # columns
# Fewer columns do about as well if they lose at most these shares of the learner's gain over
# guessing: the first by the estimate, and the second at the far end of its noise.
_SLIGHT, _AT_WORST = 0.05, 0.2


class Change(Description):
    """The mean log loss with `size` rows or columns, and the standard error of its change."""

    size: int
    loss: float
    noise: float


class FoldResults(Description):
    full: Change  # with all of a fold's rows and columns
    guessing: Change  # by the classes' shares alone
    half: Change  # with half of the rows
    fewer_columns: list[Change]  # each with half the columns of the one before
    ranking: list[str]  # the columns, best first

    @property
    def has_learnt(self) -> bool:
        return self.is_worse(self.guessing)

    def is_worse(self, change: Change) -> bool:
        return change.loss - self.full.loss > Z * change.noise

    def is_as_good(self, change: Change) -> bool:
        rise, gain = change.loss - self.full.loss, self.guessing.loss - self.full.loss
        return rise <= _SLIGHT * gain and rise + Z * change.noise <= _AT_WORST * gain


def read_folds(path: Path) -> FoldResults | None:
    content = read_json(path)
    return FoldResults(**content) if content else None


def advice(results: FoldResults | None) -> dict[str, str]:
    """Sentences by heading."""
    if results is None:
        return {"More rows": "The training rows are too few, or too hard, to fit parts of them."}
    full, judged = results.full, "clearly better" if results.has_learnt else "not clearly better"
    return {
        "Log loss": (
            f"For the advice below, a trial model was fitted to {full.size:,} training rows, and "
            "judged on the others by its log loss, which is lower for better probabilities. Its "
            f"{full.loss:.3f} is {judged} than the {results.guessing.loss:.3f} of guessing."
        ),
        "More rows": _more_rows(results),
        "Fewer columns": _fewer_columns(results),
    }


def _more_rows(results: FoldResults) -> str:
    judged = "There is no clear sign that more rows would help"
    if results.has_learnt and results.is_as_good(results.half):
        judged = "More rows would probably change little"
    elif results.is_worse(results.half):
        judged = "More rows would probably help"
    return f"{judged}: with half as many to learn from, the log loss is {results.half.loss:.3f}."


def _fewer_columns(results: FoldResults) -> str:
    if not results.has_learnt:
        return "No column has clearly helped. Look for columns that say more about the label."
    if not results.fewer_columns:
        return "There are too few columns to try fewer."
    shown, judged = results.fewer_columns[0], "It takes more rows to tell if fewer columns would do"
    if as_good := list(filter(results.is_as_good, results.fewer_columns)):
        shown, judged = as_good[-1], "Fewer columns do about as well"
    elif results.is_worse(shown):
        judged = "Fewer columns would probably do worse"
    named = ", ".join(map(repr, results.ranking[: min(shown.size, _MOST_NAMED)]))
    named += f" and {shown.size - _MOST_NAMED:,} more" if shown.size > _MOST_NAMED else ""
    return (
        f"{judged}: with the best {shown.size:,} of {len(results.ranking):,}, the log loss is "
        f"{shown.loss:.3f}. A random forest ranks these highest: {named}."
    )
