"""Say how a table was read."""

import pandas as pd

from boostbound.data.prepared import load_description
from boostbound.files import write_json
from boostbound.job import Job
from boostbound.render.spreadsheet import write_csv


def main(job: Job) -> None:
    description = load_description(job.input("table"))
    write_json(job.outputs[0], description)
    write_csv(pd.DataFrame(description["columns"]), job.outputs[1])
