"""Draw one view of an experiment."""

from boostbound.job import Job
from boostbound.render import style
from boostbound.render.figures import view_figure
from boostbound.study.results import Results


def main(job: Job) -> None:
    results = Results.load(job.settings["experiment"], job.inputs)
    style.apply(job.settings["style"])
    style.save(view_figure(results, job.settings["view"], job.settings["title"]), job.outputs)
