"""The paper's four figures."""

import math

from matplotlib.figure import Figure

from boostbound.experiments.results import Results
from boostbound.paper.findings import single_voter_shares, voter
from boostbound.report import style, sweeps


def paper_figure(number: str, experiments: list[Results]) -> Figure:
    figure, panels = style.panels(sum(len(each.settings["series"]) for each in experiments))
    notes, done = [], 0
    for results in experiments:
        own = panels[done : done + len(results.settings["series"])]
        if results.sweep == "rounds":
            sweeps.draw_errors(results, own)
        else:
            sweeps.draw_gap(results, own, first_colour=done)
        if number == "3":
            for axes, (_, start, share) in zip(own, single_voter_shares(results), strict=True):
                if not math.isnan(share):
                    note = f"From d = {start:,}, {share:.0%} are a single {voter(results)}"
                    axes.set_title(f"{axes.get_title()}\n{note}")
        done += len(own)
        if departures := results.settings["departures"]:
            notes.append(f"NOT THE PAPER'S SETTINGS in {results.name}: {', '.join(departures)}.")
        notes += sweeps.unfitted_note(results)
    style.shared_legend(figure, 3 if len(experiments) == 1 else 2)
    style.heading(figure, f"Figure {number}", notes)
    return figure
