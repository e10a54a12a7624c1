"""Write the report."""

from boostbound.job import Job, run
from boostbound.render.report import render_report


def main(job: Job) -> None:
    job.outputs[0].write_text(render_report(job.settings, job.inputs), encoding="utf-8")


if __name__ == "__main__":
    run(main)
