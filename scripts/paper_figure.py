"""Draw one of the paper's figures."""

from boostbound.job import Job
from boostbound.render import style
from boostbound.render.figures import paper_figure
from boostbound.study.results import Results


def main(job: Job) -> None:
    experiments = [Results.load(each, job.inputs) for each in job.settings["experiments"]]
    style.apply(job.settings["style"])
    style.save(paper_figure(job.settings["number"], experiments), job.outputs)
