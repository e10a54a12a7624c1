"""Times the engine beside its peers on one thread, checks the answers, and prints the ratios.

python benchmarks/run.py --seed 7
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.linear_model import Perceptron
from threadpoolctl import threadpool_limits

import inputs
import trees
from agreement import TIE, compare, fit_or_none
from boostbound import AdaBoostClassifier
from boostbound.provenance import WORKFLOW
from boostbound.tables.formats.source import locate
from timing import show, timed

PARTS = ["compile", "perceptron", "predict", "small", "large", "limit", "tree", "threads"]
PARTS += ["dry-run", "paper"]
PAPER = ["rounds", "sample_size", "dimension", "heart_sample_size", "heart_dimension"]


class Benchmark:
    def __init__(self, seed: int, heart: Path | None, letter: Path | None, samples: int) -> None:
        self.letter = letter
        self.rng, self.heart_path, self.samples = np.random.default_rng(seed), heart, samples
        self.heart = inputs.heart_halves(heart, self.seed()) if heart else None

    def seed(self) -> int:
        return int(self.rng.integers(2**31))

    def race(self, learner: Any, rounds: int, X: Any, y: Any, repeats: int = 1) -> tuple[Any, ...]:
        """scikit-learn's seconds, ours, a note on agreement, and both models."""
        options = {"n_estimators": rounds, "random_state": self.seed()}
        peer = partial(fit_or_none, ensemble.AdaBoostClassifier(learner, **options), X, y)
        own = partial(fit_or_none, AdaBoostClassifier(learner, **options), X, y)
        (peer_seconds, theirs), (own_seconds, ours) = timed(peer, repeats), timed(own, repeats)
        note = "parts at a tie" if compare(ours, theirs, X, y, X[:100] + 1) == TIE else ""
        return peer_seconds, own_seconds, note, theirs, ours

    def warm_up(self) -> None:
        for kind in ("gaussian", "binary", "float32"):
            for rows, features in ((300, 10), (400, 200)):
                X, y = inputs.odd_rows(kind, rows, features, np.random.default_rng(0))
                for learner in (None, Perceptron()):
                    AdaBoostClassifier(learner, random_state=0).fit(X, y).predict(X)

    def compile(self) -> None:
        for name, learner in (("tree", "None"), ("perceptron", "Perceptron()")):
            code = (
                "import time, numpy as np; from sklearn.linear_model import Perceptron;"
                "from boostbound import AdaBoostClassifier as A;"
                "X = np.random.default_rng(0).normal(size=(99, 5)); t = time.perf_counter();"
                f"A({learner}).fit(X, X[:, 0] + X[:, 1] ** 3 > 0).predict(X);"
                "print(f'{time.perf_counter() - t:.2f}', end='')"
            )
            with tempfile.TemporaryDirectory() as cache:
                environment = os.environ | {"NUMBA_CACHE_DIR": cache}
                cold, warm = (
                    subprocess.check_output(
                        [sys.executable, "-c", code], env=environment, text=True
                    )
                    for _ in range(2)
                )
            print(f"  first {name} fit: {cold} s to compile, {warm} s from the cache")

    def sweep(self, experiment: str) -> tuple[float, float]:
        """Both sides' seconds for the whole grid, estimated from a sample of it."""
        rounds, times = inputs.SETTINGS.experiments[experiment].rounds, []
        for m, d in inputs.sample_grid(experiment, self.samples, self.rng):
            # The data seed is the paper's, as how long boosting runs depends on it.
            (X, y), _ = inputs.grid_halves(experiment, m, d, 42, self.heart)
            if y.any() and not y.all():
                times.append(self.race(Perceptron(), rounds, X, y)[:2])
        theirs, ours = np.mean(times, axis=0) * len(inputs.grid(experiment))
        return theirs, ours

    def available(self, experiments: list[str]) -> list[str]:
        return [name for name in experiments if self.heart or "heart" not in name]

    def perceptron(self) -> None:
        totals = np.zeros(2)
        for experiment in self.available(inputs.LARGE_SWEEPS):
            seconds = self.sweep(experiment)
            show(f"{experiment}, whole grid", *seconds)
            totals += seconds
        show("total", *totals)
        for m, d in ((30_000, 60), (6000, 400), (3000, 1500)):
            (X, y), _ = inputs.synthetic_halves(m, d, self.seed())
            show(f"beyond the grids: {m:,} x {d - 1:,}", *self.race(Perceptron(), 50, X, y)[:3])

    def tree(self) -> None:
        trees.race(trees.cases(self.rng, self.heart, self.letter), self.seed())

    def threads(self) -> None:
        trees.threads(self.rng)

    def predict(self) -> None:
        cases = []
        for features in (24, 99):
            X, y = inputs.odd_rows("gaussian", 102_000, features, self.rng)
            cases.append(
                (f"perceptrons, {features} features", Perceptron(), X[:2000], y[:2000], X[2000:])
            )
        if self.heart:
            (X, y), (X_test, _) = self.heart
            cases.append(("perceptrons, Heart", Perceptron(), X, y, X_test[:100_000]))
        for name, learner, X, y, rows in cases:
            models = self.race(learner, 50, X, y)[3:]
            if models[0] is None:
                print(f"  {name}: no better than chance, so there is no model")
                continue
            for method, call in (
                ("predict", lambda model, rows=rows: model.predict(rows)),
                (
                    "staged_predict",
                    lambda model, rows=rows: sum(1 for _ in model.staged_predict(rows)),
                ),
            ):
                seconds = [timed(partial(call, model), 3)[0] for model in models]
                show(f"{name}, {method}", *seconds, f"{len(models[1])} rounds")

    def small(self) -> None:
        for name, learner in (("stump", None), ("perceptron", Perceptron())):
            for rows, features, rounds in (
                (4, 1, 1),
                (10, 2, 50),
                (20, 500, 50),
                (100, 5, 1),
                (100, 5, 50),
            ):
                X, y = inputs.odd_rows("gaussian", rows, features, self.rng)
                label = f"{name}, {rows} x {features}, at most {rounds} rounds"
                show(label, *self.race(learner, rounds, X, y, repeats=15)[:3])

    def large(self) -> None:
        cases = {"Gaussian": inputs.odd_rows("gaussian", 1_268_400, 21, self.rng)}
        if self.heart:
            drawn = self.rng.integers(len(self.heart[0][1]), size=1_268_400)
            cases["Heart, resampled"] = tuple(part[drawn] for part in self.heart[0])
        for name, (X, y) in cases.items():
            theirs, ours, *_ = self.race(Perceptron(), 50, X, y)
            tracemalloc.start()
            fit_or_none(AdaBoostClassifier(Perceptron(), random_state=0), X, y)
            peak = 1 + tracemalloc.get_traced_memory()[1] / X.nbytes
            tracemalloc.stop()
            show(f"{name}, 1,268,400 x 21", theirs, ours, f"peak {peak:.1f} times the data")

    def limit(self) -> None:
        """A visit to a row, beside the time in which BLAS only reads that row."""
        for m, d in ((5000, 50), (8000, 100), (2000, 400), (1500, 750)):
            (X, y), _ = inputs.synthetic_halves(m, d, 42)
            fit = partial(AdaBoostClassifier(Perceptron(), random_state=42).fit, X, y)
            seconds, model = timed(fit, 3)
            visit = seconds / sum(plane.visits for plane in model.ensemble_.voters)
            read = timed(partial(np.dot, X, X[0]), 51)[0] / m
            print(
                f"  {m:,} x {d - 1}: {visit * 1e9:.0f} ns a visit, all included; "
                f"{read * 1e9:.0f} ns to read a row in order ({X[0].nbytes / read / 1e9:.0f} GB/s)"
            )

    def workflow(self, folder: str) -> list[str]:
        command = [
            sys.executable,
            "-m",
            "snakemake",
            "-s",
            str(WORKFLOW / "Snakefile"),
            "-d",
            folder,
        ]
        heart = (
            [f"datasets={{heart: {{path: '{self.heart_path.absolute()}'}}}}"]
            if self.heart_path
            else []
        )
        return [*command, "--cores", "all", "--config", "offline=true", *heart]

    def dry_run(self) -> None:
        run = partial(subprocess.run, check=True, capture_output=True)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "Snakefile").write_text("rule all:\n    input: []\n")
            empty = partial(run, [sys.executable, "-m", "snakemake", "-n"], cwd=folder)
            ours = partial(run, [*self.workflow(folder), "-n"])
            first = timed(ours)[0]
            pairs = [(timed(empty)[0], timed(ours)[0]) for _ in range(7)]
        nothing, study = np.median(pairs, axis=0)
        print(f"  {study:.2f} s, {study / nothing:.2f} times an empty Snakefile's {nothing:.2f} s")
        print(f"  {first:.2f} s the first time, when the tables are read")

    def paper(self) -> None:
        if not self.heart:
            print("  skipped, as it needs the Heart file")
            return
        theirs = sum(self.sweep(experiment)[0] for experiment in PAPER)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        with tempfile.TemporaryDirectory() as folder:
            command = self.workflow(folder)
            environment = os.environ | {"NUMBA_CACHE_DIR": folder}
            subprocess.run(
                [*command[:3], "paper", *command[3:]],
                check=True,
                capture_output=True,
                env=environment,
            )
        ours = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        show("CPU time, against scikit-learn's fits alone", theirs, ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS[:-1])
    parser.add_argument("--samples", type=int, default=40, help="fits drawn from each grid")
    parser.add_argument("--heart", type=Path, default=inputs.SETTINGS.datasets["heart"].path)
    parser.add_argument("--letter", type=Path, help="UCI's letter-recognition.data")
    options = parser.parse_args()
    benchmark = Benchmark(options.seed, locate(options.heart), options.letter, options.samples)
    if not benchmark.heart:
        print(f"There is no {options.heart}, so the Heart cases are left out.")
    print(f"{'':<48}{'peer':>12}{'ours':>12}{'ratio':>9}")
    with threadpool_limits(1):
        benchmark.warm_up()
        for part in options.parts:
            print(part, flush=True)
            getattr(benchmark, part.replace("-", "_"))()


if __name__ == "__main__":
    main()
