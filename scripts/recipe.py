"""Write a synthetic data set's recipe."""

from boostbound.files import write_json
from boostbound.job import Job, run


def main(job: Job) -> None:
    write_json(job.outputs[0], job.settings)


if __name__ == "__main__":
    run(main)
