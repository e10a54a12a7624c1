"""Try to download a table. The output records the attempt, whether or not it succeeded."""

from pathlib import Path

from boostbound.data.download import download
from boostbound.job import Job


def main(job: Job) -> None:
    failures = download(job.settings["urls"], Path(job.settings["path"]), job.settings["sha256"])
    job.outputs[0].write_text("\n".join(failures), encoding="utf-8")
    print(*failures, sep="\n")
