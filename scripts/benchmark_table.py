"""Write the benchmark's table."""

from boostbound.jobs.script import Job, run
from boostbound.benchmark import reading
from boostbound.benchmark.table import benchmark_table
from boostbound.experiments.results import read_table
from boostbound.report.spreadsheet import write_csv


@run
def main(job: Job) -> None:
    paths = job.inputs["tables"]
    fits, bounds = ([read_table(p) for p in paths if p.stem == n] for n in ("fits", "bounds"))
    table = benchmark_table(fits, bounds, job.settings)
    csv, markdown, latex = job.outputs
    write_csv(table, csv)
    markdown.write_text(reading.markdown(table, job.settings), encoding="utf-8")
    latex.write_text(reading.latex(table, job.settings), encoding="utf-8")
