"""Runs the workflow in a folder of its own, as a user would."""

import copy
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parent.parent


def python():
    """The interpreter for a test's commands, which `conftest.quick_starts` may have replaced."""
    return os.environ.get("BOOSTBOUND_TEST_PYTHON", sys.executable)


def people(rows, seed=0):
    """A small table with numbers, text and blanks."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({
        "age": rng.integers(18, 80, rows),
        "income": rng.lognormal(10, 0.6, rows).round(2),
        "share": rng.uniform(0, 100, rows).round(1),
        "city": rng.choice(["Lyon", "Köln", "New York"], rows),
    })  # fmt: skip
    odds = (table["age"] - 50) / 12 + (table["city"] == "Lyon") + rng.normal(size=rows)
    table.loc[rng.random(rows) < 0.1, "share"] = np.nan
    return table.assign(bought=np.where(odds > 0.5, "Yes", "No"))


def clone(folder):
    """A copy of the workflow, whose code a test may edit."""
    for name in ("scripts", "rules", "envs", "profiles"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "config.yaml", "config.benchmark.yaml", "config.quick.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


def boostbound_command(*arguments, cwd, **options):
    command = [python(), "-m", "boostbound", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)


def one_experiment(**changes):
    """A config whose run takes a few seconds."""
    fit = {"dataset": "hastie", "learner": "stump", "rounds": 3, "sweep": "m", "m": [30, 50]}
    return {"offline": True, "run": ["tiny"], "experiments": {"tiny": fit | changes}}


class Project:
    def __init__(self, folder):
        self.folder, self.code, self.environment = folder, ROOT, {}
        self.config = yaml.safe_load((ROOT / "config.quick.yaml").read_text())
        self.config["results"] = "results"
        del self.config["datasets"]  # so that it asks for the Heart file
        folder.mkdir(parents=True, exist_ok=True)

    @property
    def results(self):
        return self.folder / "results"

    def copy(self, folder):
        twin = copy.deepcopy(self)
        twin.folder = Path(shutil.copytree(self.folder, folder))
        return twin

    def command(self, *arguments, cores=2, write=True):
        if write:
            (self.folder / "mine.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        return [
            *[sys.executable, "-m", "snakemake", *arguments],
            *["-s", str(self.code / "Snakefile"), "-d", str(self.folder)],
            *["--cores", str(cores)] * bool(cores),
            *["--configfile", str(self.folder / "mine.yaml")],
        ]

    def run(self, *arguments, fails=False, **options):
        done = subprocess.run(
            [python(), *self.command(*arguments, **options)[1:]],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.folder,
            env=os.environ | self.environment,
            timeout=3000,
        )
        assert bool(done.returncode) == fails, done.stdout[-6000:]
        assert "Traceback" not in done.stdout, done.stdout[-6000:]
        return done.stdout

    def planned(self, *arguments, **options):
        """What a run would do: its jobs by rule, and the folders under results that change."""
        output = self.run(*arguments, "--dry-run", **options)
        rules = Counter(re.findall(r"(?m)^(?:local)?(?:rule|checkpoint) (\w+):", output))
        written = " ".join(re.findall(r"(?m)^ +output: (.*)", output))
        rules.pop("all", None)
        return rules, set(re.findall(r"results/(\w+)/", written)) - {"store", "logs"}

    def table(self, name):
        return pd.read_csv(self.results / name)

    def tables(self):
        paths = sorted(self.results.rglob("*.csv"))
        return {str(p.relative_to(self.results)): p.read_bytes() for p in paths if p.name[0] != "."}


def written(path, content):
    """The content is text, bytes, a table, or a function that writes to the path."""
    if callable(content):
        content(path)
    elif isinstance(content, pd.DataFrame):
        content.to_csv(path, index=False)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
