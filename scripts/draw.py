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
    recipe, m, d, repeat = (job.settings[key] for key in ("recipe", "m", "d", "repeat"))
    split = Generator(recipe).draw(m, d, repeat, test_size=m)
    table = pd.DataFrame(np.vstack([split.X_train, split.X_test])).add_prefix("x")
    labels = np.concatenate([split.y_train, split.y_test]).astype(int)
    write_csv(table.assign(label=labels, half=["train"] * m + ["test"] * m), job.outputs[0])
