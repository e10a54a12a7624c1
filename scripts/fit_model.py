"""Fit a table's model to its training rows."""

from boostbound.jobs.script import Job, run
from boostbound import plugins
from boostbound.errors import UserError
from boostbound.files import write_json
from boostbound.learners.base import LearnerSettings, make_learner
from boostbound.learners.training import train
from boostbound.splits.prepared import Prepared


@run
@plugins.importable()
def main(job: Job) -> None:
    split = Prepared.load(job.input("table")).divide(job.settings["test"])
    learner = make_learner(LearnerSettings(**job.settings["learner"]), job.threads)
    scorer = train(learner, split.training)
    try:
        stored = {"scorer": scorer.to_data(), "calibration": scorer.calibration}
    except UserError:  # it cannot be stored, so save_model fits it again
        stored = {"scorer": None}
    write_json(job.outputs[0], stored, indent=None)
