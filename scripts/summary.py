"""Answer the plain questions about one table."""

from boostbound.files import read_json, write_json
from boostbound.job import Job
from boostbound.study.results import Results
from boostbound.study.summary import summarise


def main(job: Job) -> None:
    roles = {role: Results.load(each, job.inputs) for role, each in job.settings["roles"].items()}
    table = read_json(job.input("description"))
    write_json(job.outputs[0], summarise(roles, table, job.settings["delta"]))
