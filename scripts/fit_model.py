"""Fit a table's model to its training rows."""

from boostbound.jobs.script import Job, run
from boostbound import plugins
from boostbound.files import write_json
from boostbound.promise.training import Recipe, train
from boostbound.splits.prepared import Prepared


@run
@plugins.importable()
def main(job: Job) -> None:
    settings, divided = job.settings, Prepared.load(job.input("table")).for_model()
    trained = train(divided, Recipe(**settings["recipe"]), settings["delta"], job.threads)
    write_json(job.outputs[0], trained.to_data(), indent=None)
