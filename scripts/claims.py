"""Test the claims, and put the findings in plain words."""

from boostbound.jobs.script import Job, run
from boostbound.experiments.results import by_role
from boostbound.files import write_json
from boostbound.paper.claims import claims_markdown, claims_table
from boostbound.paper.findings import findings
from boostbound.report.spreadsheet import write_csv


@run
def main(job: Job) -> None:
    roles = by_role(job.settings["roles"], job.inputs["tables"])
    claims = claims_table(roles, job.settings["delta"])
    write_csv(claims, job.outputs[0])
    job.outputs[1].write_text(claims_markdown(claims), encoding="utf-8")
    write_json(job.outputs[2], findings(roles))
