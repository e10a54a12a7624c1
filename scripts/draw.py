"""Write one draw of a synthetic data set."""

import numpy as np
import pandas as pd

from boostbound.jobs.script import Job, run
from boostbound import plugins
from boostbound.experiments.generators import Generator
from boostbound.report.spreadsheet import write_csv


@run
@plugins.importable()
def main(job: Job) -> None:
    m, d, repeat = (job.settings[key] for key in ("m", "d", "repeat"))
    split = Generator(job.settings["generator"]).draw(m, d, repeat, test_size=m)
    table = pd.DataFrame(np.vstack([split.training.X, split.test.X])).add_prefix("x")
    labels = np.concatenate([split.training.labels, split.test.labels]).astype(int)
    write_csv(table.assign(label=labels, half=["train"] * m + ["test"] * m), job.outputs[0])
