"""Join blocks of fits into a table."""

from boostbound.job import Job
from boostbound.render.spreadsheet import write_csv
from boostbound.study.records import read_blocks
from boostbound.study.tables import TABLES


def main(job: Job) -> None:
    records = read_blocks(job.inputs["blocks"], job.settings["labels"])
    write_csv(TABLES[job.settings["table"]](records), job.outputs[0])
