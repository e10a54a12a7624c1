"""Try a table's learner with fewer rows and fewer columns, on folds of its training rows."""

from boostbound.jobs.script import Job, run
from boostbound import plugins
from boostbound.files import write_json
from boostbound.learners.base import LearnerSettings, make_learner
from boostbound.splits.prepared import Prepared
from boostbound.study.folds import try_folds


@run
@plugins.importable()
def main(job: Job) -> None:
    split = Prepared.load(job.input("table")).divide(job.settings["test"])
    learner = make_learner(LearnerSettings(**job.settings["learner"]), job.threads)
    results = try_folds(learner, split.training)
    write_json(job.outputs[0], results.model_dump() if results else None)
