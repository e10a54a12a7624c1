"""Prints the default promise beside that of scikit-learn's booster, on the tables in a folder.

python benchmarks/promise.py FOLDER
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import boostbound
import scorecard
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table

FILES = scorecard.TABLES | {
    "letter": (1, "letter-recognition.data"),
    "pendigits": (17, "pendigits.tra", "pendigits.tes"),
    "satimage": (37, "sat.trn", "sat.tst"),
}
TUNED_ON = [name for name in scorecard.TABLES if name != "mushroom"]
SET_ASIDE = ["mushroom", "pendigits", "satimage", "digits", "breast_cancer"]


def load(folder: Path, name: str) -> pd.DataFrame:
    """The features and `label`. A name that is not in FILES is one of scikit-learn's tables."""
    if name not in FILES:
        X, labels = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        return X.assign(label=labels)
    label, *files = FILES[name]
    first, *second = (folder / f"{file}.gz" for file in files)
    table = read_table(first, Reading(label, header=isinstance(label, str)), *second)
    columns = {f"x{place}": column.values for place, column in enumerate(table.used)}
    return pd.DataFrame(columns).assign(label=table.labels.codes)


def ours(table: pd.DataFrame, seed: int) -> float:
    return boostbound.fit(table, "label", independent=True, seed=seed).promise


def peer(table: pd.DataFrame, seed: int) -> float:
    train, test = train_test_split(table, test_size=0.5, random_state=seed)
    model = HistGradientBoostingClassifier(random_state=seed)
    model.fit(train.drop(columns="label"), train["label"])
    mistakes = (model.predict(test.drop(columns="label")) != test["label"]).sum()
    return stats.beta.ppf(0.95, mistakes + 1, len(test) - mistakes)


def measure(whole: pd.DataFrame, rows: int, seed: int, methods: Any = (ours, peer)) -> Any:
    """Promises in percent, and seconds of CPU."""
    table = whole.sample(min(rows, len(whole)), random_state=seed, ignore_index=True)
    figures: dict[str, float] = {"rows": len(table)}
    for method in methods:
        start = time.process_time()
        figures[method.__name__] = 100 * method(table, seed)
        figures[f"seconds, {method.__name__}"] = time.process_time() - start
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", nargs="*", default=TUNED_ON + SET_ASIDE)
    parser.add_argument("--heart", type=Path, help="the Heart file, to add that table")
    parser.add_argument("--rows", type=int, default=8000, help="the most to draw from a table")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    ours(load(options.folder, "iris"), 0)  # compiles the kernels
    seeds, means = range(options.seed, options.seed + options.seeds), {}
    tables = {name: load(options.folder, name) for name in options.tables}
    if options.heart:
        heart = pd.read_csv(options.heart)
        tables["Heart"] = heart.rename(columns={"HeartDiseaseorAttack": "label"})
    for name, whole in tables.items():
        means[name] = pd.DataFrame(measure(whole, options.rows, seed) for seed in seeds).mean()
    results = pd.DataFrame(means).T.eval("ratio = ours / peer")
    print(results.round(2).to_string())
    kinds = np.where(results.index.isin(TUNED_ON), "the nine", "the others")
    print(results["ratio"].groupby(kinds).agg(stats.gmean).round(3).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
