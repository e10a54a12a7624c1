"""Compute bounds from stored fits."""

from boostbound.jobs.script import Job, run
from boostbound import plugins
from boostbound.experiments.bound_tables import TABLES
from boostbound.experiments.records import read_blocks
from boostbound.report.spreadsheet import write_csv


@run
@plugins.importable()
def main(job: Job) -> None:
    records = read_blocks(job.inputs["blocks"], job.settings)
    write_csv(TABLES[job.settings["table"]](records, job.settings), job.outputs[0])
