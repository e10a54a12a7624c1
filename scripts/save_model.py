"""Test a table's model on the held-out rows, and save it with its promise."""

from boostbound.jobs.script import Job, run
from boostbound import plugins
from boostbound.files import read_json
from boostbound.promise.assessing import Aims, assess
from boostbound.promise.training import Trained, train
from boostbound.splits.prepared import Prepared


@run
@plugins.importable()
def main(job: Job) -> None:
    aims, stored = Aims.from_settings(job.settings), read_json(job.input("fitted"))
    divided = Prepared.load(job.input("table")).for_model()
    if stored["scorer"]:
        trained = Trained.from_data(stored, divided)
    else:  # its learner cannot be stored
        trained = train(divided, aims.recipe, aims.delta, threads=1)
    job.outputs[0].write_bytes(assess(trained, divided, aims).to_json(stored["scorer"]))
