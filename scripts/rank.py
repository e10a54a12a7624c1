"""Rank a table's features."""

from boostbound.data.prepared import Prepared
from boostbound.data.ranking import rank_features
from boostbound.files import write_json
from boostbound.job import Job


def main(job: Job) -> None:
    write_json(job.outputs[0], rank_features(Prepared.load(job.input("table")), **job.settings))
