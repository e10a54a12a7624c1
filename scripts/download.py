"""Try to download a table. The output records the attempt, whether or not it succeeded."""

from pathlib import Path

from boostbound.jobs.script import Job, run
from boostbound.tables.download import download
from boostbound.tables.formats.source import locate


@run
def main(job: Job) -> None:
    failures = []
    for file in job.settings["files"]:
        if not locate(path := Path(file["path"])):
            failures += download(file["urls"], path, file["sha256"])
    job.outputs[0].write_text("\n".join(failures), encoding="utf-8")
    print(*failures, sep="\n")
