"""Analyse an experiment's bounds."""

from boostbound.jobs.script import Job, run
from boostbound.experiments.analyses import TABLES
from boostbound.experiments.results import read_table
from boostbound.report.spreadsheet import write_csv


@run
def main(job: Job) -> None:
    bounds = read_table(job.input("bounds"))
    write_csv(TABLES[job.settings["table"]](bounds, job.settings), job.outputs[0])
