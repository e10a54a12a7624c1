"""Rank a table's features."""

from boostbound.jobs.script import Job, run
from boostbound.files import write_json
from boostbound.splits.prepared import Prepared
from boostbound.splits.ranking import rank_features


@run
def main(job: Job) -> None:
    ranking = rank_features(
        Prepared.load(job.input("table")).for_sweeps(), **job.settings, threads=job.threads
    )
    write_json(job.outputs[0], ranking)
