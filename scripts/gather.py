"""Join blocks of fits into a table."""

from boostbound.jobs.script import Job, run
from boostbound.experiments.records import read_blocks
from boostbound.experiments.tables import TABLES
from boostbound.report.spreadsheet import write_csv


@run
def main(job: Job) -> None:
    records = read_blocks(job.inputs["blocks"], job.settings)
    write_csv(TABLES[job.settings["table"]](records), job.outputs[0])
