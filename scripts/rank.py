"""Rank a table's features."""

from boostbound.jobs.script import Job, run
from boostbound.files import write_json
from boostbound.splits.prepared import Prepared
from boostbound.splits.ranking import rank_features
from boostbound.tables.encoding import feature_names


@run
def main(job: Job) -> None:
    training = Prepared.load(job.input("table")).divide().training
    places, importances = rank_features(training, **job.settings, threads=job.threads)
    names = feature_names(training.encoder)
    ranking = {"place": places.tolist(), "feature": [names[place] for place in places]}
    write_json(job.outputs[0], ranking | {"importance": importances[places].tolist()})
