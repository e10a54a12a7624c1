"""Answer the plain questions about one table."""

from boostbound.jobs.script import Job, run
from boostbound.files import write_json
from boostbound.promise.loading import read_model
from boostbound.study.advice import read_folds
from boostbound.study.summary import summarise


@run
def main(job: Job) -> None:
    model, _ = read_model(job.input("model"))
    write_json(job.outputs[0], summarise(model, read_folds(job.input("folds"))))
