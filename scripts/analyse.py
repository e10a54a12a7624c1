"""Analyse an experiment's bounds."""

from boostbound.job import Job
from boostbound.render.spreadsheet import write_csv
from boostbound.study.analyses import TABLES
from boostbound.study.results import read_table


def main(job: Job) -> None:
    bounds = read_table(job.input("bounds"))
    write_csv(TABLES[job.settings["table"]](bounds, job.settings), job.outputs[0])
