"""Write the paper's Table 1."""

from boostbound.job import Job
from boostbound.render import text_tables
from boostbound.render.spreadsheet import write_csv
from boostbound.study.results import Results
from boostbound.study.table1 import table1


def main(job: Job) -> None:
    table = table1([Results.load(each, job.inputs) for each in job.settings["experiments"]])
    cells, caption = text_tables.table1_for_reading(table)
    csv, markdown, latex = job.outputs
    write_csv(table, csv)
    text = f"{text_tables.markdown(cells)}\n{text_tables.markdown_text(caption)}\n"
    markdown.write_text(text, encoding="utf-8")
    latex.write_text(text_tables.latex(cells, caption.removeprefix("Table 1. ")), encoding="utf-8")
