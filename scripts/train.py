"""Fit one block of a sweep, and store a record of each fit."""

from itertools import product

from threadpoolctl import threadpool_limits

from boostbound.jobs.script import Job, run
from boostbound.experiments.fitting import Fitter
from boostbound.experiments.records import write_block
from boostbound.plugins import importable


@run
@importable()
def main(job: Job) -> None:
    settings, test_size = job.settings, job.settings["test_size"]
    fitter = Fitter(settings, job.inputs, job.threads)
    points = product(range(*settings["repeats"]), settings["d"], settings["m"])
    # The number of threads can change the last bit of a matrix product, and so a tied vote.
    with threadpool_limits(1):
        records = [fitter.fit(m, d, repeat, test_size or m).record for repeat, d, m in points]
    write_block(job.outputs[0], records)
