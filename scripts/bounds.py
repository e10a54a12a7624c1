"""Compute bounds from stored fits."""

from boostbound.job import Job
from boostbound.render.spreadsheet import write_csv
from boostbound.study.bound_tables import TABLES
from boostbound.study.records import read_blocks


def main(job: Job) -> None:
    records = read_blocks(job.inputs["blocks"], job.settings["labels"])
    write_csv(TABLES[job.settings["table"]](records, job.settings), job.outputs[0])
