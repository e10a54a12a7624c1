"""Write the report."""

from boostbound.job import Job
from boostbound.render.report import render_report


def main(job: Job) -> None:
    job.outputs[0].write_text(render_report(job.settings, job.inputs), encoding="utf-8")
