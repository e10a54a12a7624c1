"""Write a ranking as a figure and a table."""

import pandas as pd

from boostbound.files import read_json
from boostbound.job import Job
from boostbound.render import style
from boostbound.render.figures import ranking_figure
from boostbound.render.spreadsheet import write_csv


def main(job: Job) -> None:
    ranking = read_json(job.input("ranking"))
    *pictures, table = job.outputs
    style.apply(job.settings["style"])
    style.save(ranking_figure(job.settings["dataset"], ranking), pictures)
    ranks = {"rank": range(1, len(ranking["feature"]) + 1)}
    write_csv(pd.DataFrame(ranks | ranking).drop(columns="place"), table)
