"""An experiment's series in one panel. Colour tells the series, and the line's style what it is."""

from collections.abc import Callable, Iterator
from itertools import cycle

import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from boostbound.experiments.results import Results, valued
from boostbound.report import bound_names, style, sweeps

_Lines = Iterator[tuple[str, dict[str, pd.Series]]]  # each series' lines, by what they show
_LOOKS = ["-o", "--s", ":^", "-.D", "--v", ":P", "-.X"]


def _errors(results: Results) -> _Lines:
    for label, errors in sweeps.errors_along_sweep(results):
        yield label, {"Test error": errors["test_error"], "Training error": errors["train_error"]}


def _gaps(results: Results) -> _Lines:
    pairs = zip(results.series("fits"), results.series("bounds"), strict=True)
    for (label, fits), (_, bounds) in pairs:
        published = bounds[bounds["bound"] == "published"].groupby(results.sweep)["epsilon"].mean()
        lines = {"Mean gap": fits.groupby(results.sweep)["gap"].mean()}
        lines[bound_names.label("published")] = published
        yield label, lines | sweeps.own_gaps(bounds, results.sweep)


def _certificates(results: Results) -> _Lines:
    """Only the bounds to quote and the user's own are drawn, as more lines would be unreadable."""
    for (label, lines), (_, rows) in zip(_errors(results), results.series("bounds"), strict=True):
        means = valued(rows).groupby([results.sweep, "bound"])["value"].mean().unstack("bound")
        alone = bound_names.without_held_out(means.iloc[-1]) if len(means) else None
        quoted = bound_names.HELD_OUT, alone
        shown = [name for name in means if name in quoted or not bound_names.is_verified(name)]
        bounds = {bound_names.label(name): means[name] for name in shown}
        yield label, {"Test error": lines["Test error"], **bounds}


def _draw(lines_of: Callable[[Results], _Lines], results: Results, axes: Axes) -> None:
    looks: dict[str, str] = {}
    unused, is_dense = cycle(_LOOKS), len(results.points) > style.FEW_POINTS
    size = 0 if is_dense or results.sweep == "rounds" else 4
    for number, (label, lines) in enumerate(lines_of(results)):
        axes.plot([], color=style.colour(number), lw=5, label=label)
        for name, line in lines.items():
            if line.notna().any():
                looks[name] = looks.get(name) or next(unused)
                axes.plot(line.index, line, looks[name], color=style.colour(number), ms=size)
    for name, look in looks.items():
        axes.plot([], look, color=style.DARK, label=name, ms=size)
    style.sweep_axis(axes, results.sweep, results.points)


def _draw_epsilon(results: Results, axes: Axes) -> None:
    sweeps.draw_epsilon(results, [axes] * len(results.labelled_series()))
    for number, (label, _) in enumerate(results.labelled_series()):
        axes.plot([], "o", color=style.colour(number), label=label)
    axes.set_title("")


_LINES = {"gap": _gaps, "errors": _errors, "certificates": _certificates}
VIEWS = *_LINES, "epsilon"


def figure(results: Results, view: str) -> Figure:
    whole, (axes,) = style.panels(1, height=4.6)
    if view == "epsilon":
        _draw_epsilon(results, axes)
    else:
        _draw(_LINES[view], results, axes)
        axes.set_ylabel(sweeps.GAP if view == "gap" else "Error")
    if view == "certificates":
        axes.set_ylim(0, min(1, axes.get_ylim()[1]))
        axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    style.shared_legend(whole)
    return whole
