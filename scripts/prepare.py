"""Read a table and find its groups, unless planning has just done so."""

import shutil
from pathlib import Path

from boostbound.jobs.script import Job, run
from boostbound.errors import UserError
from boostbound.jobs.receipts import staged_table
from boostbound.tables.formats.source import content_digest


@run
def main(job: Job) -> None:
    settings = dict(job.settings)
    sources = [Path(each) if each else None for each in settings.pop("sources")]
    if (staged := staged_table(settings)).exists():
        shutil.move(staged, job.outputs[0])
        return
    from boostbound.splits.prepared import prepare  # imported late, as it is slow to load

    prepare(sources[0], settings["reading"], settings["seed"], sources[1]).save(job.outputs[0])
    for source, sha256 in zip(sources, (settings["sha256"], settings["test_sha256"]), strict=True):
        if source and content_digest(source) != sha256:
            raise UserError(f"{source} changed while the workflow was running. Run it again.")
