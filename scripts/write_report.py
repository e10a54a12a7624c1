"""Write the report."""

from boostbound.jobs.script import Job, run
from boostbound.experiments.results import read_table
from boostbound.report.page import render_report


@run
def main(job: Job) -> None:
    settings = dict(job.settings)
    if job.inputs["table1"]:
        from boostbound.paper.table1 import table1_for_reading  # the package `paper` is optional

        settings["table1"] = table1_for_reading(read_table(job.input("table1")))
    job.outputs[0].write_text(render_report(settings, job.inputs), encoding="utf-8")
