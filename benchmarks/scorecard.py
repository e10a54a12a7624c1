"""Prints the scorecard's figures, on Hastie and on the public tables in a folder.

python benchmarks/scorecard.py FOLDER
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_hastie_10_2
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from boostbound.learners.scorecard.fitting import fit_scorecard
from boostbound.tables.options import Reading
from boostbound.tables.table import read_table

# The label, by name or by number if there is no header, and then the files without ".gz".
TABLES: dict[str, tuple[Any, ...]] = {
    "mushroom": (1, "agaricus-lepiota.data"),
    "svmguide1": ("label", "svmguide1", "svmguide1.t"),
    "phishing": ("Result", "phishing.arff"),
    "adult": (15, "adult.data", "adult.test"),
    "tic-tac-toe": (10, "tic-tac-toe.data"),
    "haberman": (4, "haberman.data"),
    "splice": (1, "splice_ida.csv"),
    "spambase": (58, "spambase.data"),
    "banknote": (5, "banknote_authentication.csv"),
    "magic": (11, "magic04.data"),
}
HASTIE_ROWS = 126_840


def load(folder: Path, name: str) -> tuple[list[Any], Any]:
    label, *files = TABLES[name]
    first, *second = (folder / f"{file}.gz" for file in files)
    table = read_table(first, Reading(label, header=isinstance(label, str)), *second)
    return [column.values for column in table.used], table.labels.positive


def measure(
    values: list[Any], positive: Any, share: float, seed: int, peer: bool = False
) -> dict[str, float]:
    """Fits on a random share of the rows, and tests on the rest. Errors are in percent."""
    order = np.random.default_rng(seed).permutation(len(positive))
    train, test = np.split(order, [int(share * len(order))])
    names, columns = [*map(str, range(len(values)))], [cells[train] for cells in values]
    start = time.perf_counter()
    card = fit_scorecard(names, columns, positive[train], 0.05, seed)
    seconds = time.perf_counter() - start
    figures = {
        "rows": len(train),
        "certificate": 100 * card.certificate(0.05),
        "test error": 100 * np.mean(((card.score(values) > 0) != positive)[test]),
        "rules": len(card.rules),
        "bits": card.bits,
        "seconds": seconds,
    }
    if peer:
        X, start = pd.DataFrame(dict(zip(names, values, strict=True))), time.perf_counter()
        model = HistGradientBoostingClassifier(random_state=seed).fit(
            X.iloc[train], positive[train]
        )
        figures["time / peer's"] = seconds / (time.perf_counter() - start)
        figures["peer's error"] = 100 * (1 - model.score(X.iloc[test], positive[test]))
    return figures


def hastie(seed: int, peer: bool = False) -> dict[str, float]:
    X, y = make_hastie_10_2(2 * HASTIE_ROWS, random_state=seed)
    return measure(list(X.T), y > 0, 0.5, seed, peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="without it, only Hastie is run")
    parser.add_argument("--seed", type=int, default=0, help="that of the first split")
    parser.add_argument("--splits", type=int, default=5)
    options = parser.parse_args()
    words = pd.Categorical(["a", "b"] * 50)
    measure([np.arange(100.0), words], words == "a", 0.8, 0)  # compiles the kernels
    results = {}
    for name in TABLES if options.folder else ():
        table, seeds = (
            load(options.folder, name),
            range(options.seed, options.seed + options.splits),
        )
        results[name] = pd.DataFrame(measure(*table, 0.8, seed, True) for seed in seeds).mean()
    results["Hastie"] = pd.Series(hastie(options.seed, True))
    print(pd.DataFrame(results).T.round(2).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
