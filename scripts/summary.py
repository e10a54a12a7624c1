"""Answer the plain questions about one table."""

from boostbound.jobs.script import Job, run
from boostbound.experiments.results import by_role
from boostbound.files import read_json, write_json
from boostbound.study.summary import summarise


@run
def main(job: Job) -> None:
    roles = by_role(job.settings["roles"], job.inputs["tables"])
    model, table, ranking = (read_json(job.input(n)) for n in ("model", "description", "ranking"))
    write_json(job.outputs[0], summarise(model, roles, table, ranking["feature"]))
