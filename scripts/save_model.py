"""Test a table's model on the held-out rows, and save it with its promise."""

from boostbound.jobs.script import Job, run
from boostbound import plugins
from boostbound.files import read_json
from boostbound.learners.base import make_learner
from boostbound.learners.training import train
from boostbound.promise.description import Request
from boostbound.promise.promising import make_promise
from boostbound.splits.prepared import Prepared


@run
@plugins.importable()
def main(job: Job) -> None:
    request, stored = Request(**job.settings["request"]), read_json(job.input("fitted"))
    split = Prepared.load(job.input("table")).divide(job.settings["test"])
    learner, rows = make_learner(request.learner), split.training
    if stored["scorer"]:
        scorer = learner.scorer_class.from_data(stored["scorer"], rows.X.shape[1], rows.classes)
        scorer.calibration = stored["calibration"]
    else:
        scorer = train(learner, rows)
    job.outputs[0].write_bytes(make_promise(scorer, split, request).to_json(stored["scorer"]))
