"""Write a synthetic data set's recipe."""

from boostbound.files import write_json
from boostbound.job import Job


def main(job: Job) -> None:
    write_json(job.outputs[0], job.settings)
