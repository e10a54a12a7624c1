"""Errors by round and the training margins, as in the margin paper's Figure 1."""

from typing import Any

from matplotlib import ticker
from matplotlib.figure import Figure

from boostbound.benchmark.published import LETTER, SMALL_MARGIN
from boostbound.config.axes import title
from boostbound.experiments.results import Results
from boostbound.report import style

_DIAMOND: dict[str, Any] = {"marker": "D", "ls": "", "mfc": "none", "mew": 1.5, "ms": 8}


def letter_figure(results: Results, beside_published: bool) -> Figure:
    figure, (errors, margins) = style.panels(2, height=3.4)
    curves = results.tables["curves"].set_index("round")
    errors.plot(curves["test_error"], color=style.DARK, label="Test error")
    errors.plot(curves["train_error"], "--", color=style.DARK, label="Training error")
    style.log_scale(errors, "x")
    errors.set(title="Errors", xlabel=title("rounds"), ylabel="Error")
    margins.set(title="Training margins", xlabel="Margin", ylabel="Share of rows at or below")
    shares = results.tables["margins"]
    margins.set_xlim(min(0, shares.loc[shares["share"] > 0, "margin"].min()) - 0.03, 1.03)
    for number, (rounds, rows) in enumerate(shares.groupby("round")):
        colour = style.colour(number)
        # The late curves all but coincide, so the last is dashed.
        look = {"c": colour, "ls": "--" if rounds == curves.index[-1] else "-", "where": "post"}
        margins.step(rows["margin"], rows["share"], label=f"T = {rounds:,}", **look)
        if beside_published:
            errors.plot(rounds, LETTER[rounds].test_error / 100, c=colour, **_DIAMOND)
            margins.plot(SMALL_MARGIN, LETTER[rounds].small_margins / 100, c=colour, **_DIAMOND)
    if beside_published:
        margins.plot([], c=style.GREY, label="Published, with C4.5", **_DIAMOND)
    for axes in (errors, margins):
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.shared_legend(figure)
    return figure
