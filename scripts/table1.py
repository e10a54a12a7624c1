"""Write the paper's Table 1."""

from boostbound.jobs.script import Job, run
from boostbound.experiments.results import by_role
from boostbound.paper.table1 import table1, table1_for_reading
from boostbound.report import text_tables
from boostbound.report.spreadsheet import write_csv


@run
def main(job: Job) -> None:
    table = table1(by_role(job.settings["roles"], job.inputs["tables"]))
    cells, caption = table1_for_reading(table)
    csv, markdown, latex = job.outputs
    write_csv(table, csv)
    text = f"{text_tables.markdown(cells)}\n{text_tables.markdown_text(caption)}\n"
    markdown.write_text(text, encoding="utf-8")
    # A printed page has no room for the experiment's column, and the series identifies each row.
    cells, caption = cells.drop(columns="Experiment"), caption.removeprefix("Table 1. ")
    latex.write_text(text_tables.latex(cells, caption), encoding="utf-8")
