"""Write one draw of a synthetic data set."""

import numpy as np
import pandas as pd

from boostbound.data.generators import Generator
from boostbound.files import read_json
from boostbound.job import Job
from boostbound.render.spreadsheet import write_csv


def main(job: Job) -> None:
    m = job.settings["m"]
    split = Generator(read_json(job.input("recipe"))).draw(**job.settings, test_size=m)
    table = pd.DataFrame(np.vstack([split.X_train, split.X_test])).add_prefix("x")
    labels = np.concatenate([split.y_train, split.y_test]).astype(int)
    write_csv(table.assign(label=labels, half=["train"] * m + ["test"] * m), job.outputs[0])
