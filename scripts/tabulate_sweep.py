"""Write an experiment's errors and bounds along its sweep, in LaTeX and Markdown."""

from boostbound.jobs.script import Job, run
from boostbound.experiments.results import Results
from boostbound.report.sweep_table import as_latex, as_markdown


@run
def main(job: Job) -> None:
    results = Results.load(job.settings, job.inputs["tables"])
    for path, written in zip(job.outputs, (as_latex, as_markdown), strict=True):
        path.write_text(written(results), encoding="utf-8")
