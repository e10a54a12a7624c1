"""Test the claims."""

from boostbound.job import Job
from boostbound.render.spreadsheet import write_csv
from boostbound.render.text_tables import claims_markdown
from boostbound.study.claims import claims_table
from boostbound.study.results import Results


def main(job: Job) -> None:
    roles = {role: Results.load(each, job.inputs) for role, each in job.settings["roles"].items()}
    claims = claims_table(roles, job.settings["delta"])
    write_csv(claims, job.outputs[0])
    job.outputs[1].write_text(claims_markdown(claims), encoding="utf-8")
