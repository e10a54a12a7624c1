"""Say how a table was read."""

import pandas as pd

from boostbound.jobs.script import Job, run
from boostbound.files import write_json
from boostbound.report.spreadsheet import write_csv
from boostbound.splits.description import load_description


@run
def main(job: Job) -> None:
    description = load_description(job.input("table")).model_dump()
    write_json(job.outputs[0], description)
    write_csv(pd.DataFrame(description["columns"]), job.outputs[1])
