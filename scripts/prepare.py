"""Read, split and encode a table."""

from boostbound.data.preparation import prepare
from boostbound.data.source import content_digest
from boostbound.errors import UserError
from boostbound.job import Job


def main(job: Job) -> None:
    source = next(iter(job.inputs["source"]), None)
    prepared = prepare(source, job.settings["reading"], job.settings["seed"])
    if source and content_digest(source) != job.settings["sha256"]:
        raise UserError(f"{source} changed while the workflow was running. Run it again.")
    prepared.save(job.outputs[0])
