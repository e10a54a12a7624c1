"""boostbound removes, replaces and runs only what is its own."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import tarfile
import time

import pandas as pd
import pytest
import yaml

import boostbound
from boostbound.errors import UserError
from harness import ROOT, boostbound_command, one_experiment, people

KEY = "0123456789abcdef01234567"
FOREIGN = [
    "notes.txt", "yaml.py", "pandas.py", "argparse.py", "snakemake.py", "default/x",
    ".partial-mine",
    "results/README.md", "results/tiny/mine.csv", "results/by_rows/mine.png", "results/.partial-x",
    "results/logs/mine.log", "results/logs/train/mine.log", "results/store/notes.txt",
    "results/store/fits/mine.parquet", "results/store/fits/mine.parquet.meta.json",
    f"results/store/fits/{KEY}.parquet", f"results/store/tables/{KEY}.npz.meta.json",
    "results/store/mine/folder/x",
]  # fmt: skip
CLASSIFIER = """
from sklearn.naive_bayes import GaussianNB

class Mine(GaussianNB):
    def fit(self, X, y, sample_weight=None):
        {}
        return super().fit(X, y, sample_weight)
"""


def fill(folder, names=FOREIGN):
    """Returns a check that each of the files is as it was."""
    content = {folder / name: f"raise SystemExit('{name} was run')\n" for name in names}
    for path, text in content.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def check():
        assert {path: path.read_text() for path in content} == content

    return check


def plugin(folder, statement="pass"):
    (folder / "plugins").mkdir(exist_ok=True)
    (folder / "plugins" / "mine.py").write_text(CLASSIFIER.format(statement))


def started(*arguments, cwd, until):
    command = [sys.executable, "-m", "boostbound", *arguments]
    run = subprocess.Popen(command, cwd=cwd, stderr=subprocess.DEVNULL, start_new_session=True)
    while not list(cwd.glob(until)):
        assert run.poll() is None
        time.sleep(0.02)
    return run


def kill(run):
    os.killpg(run.pid, signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL


@pytest.mark.long
def test_run_and_prune_to_failure_a_kill_and_success(tmp_path):
    unchanged = fill(tmp_path)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(one_experiment(learner="mine.Mine")))
    plugin(tmp_path, "raise RuntimeError('it broke')")
    failed = boostbound_command("run", "tiny", cwd=tmp_path)
    assert failed.returncode == 1
    assert "RuntimeError: it broke" in failed.stderr
    assert ".snakemake/log/" in failed.stderr
    unchanged()

    plugin(tmp_path, "open('fitting', 'w'); __import__('time').sleep(60)")
    kill(started("run", "tiny", cwd=tmp_path, until="fitting"))
    unchanged()
    assert "cannot be locked" in boostbound_command("run", "tiny", cwd=tmp_path).stderr
    assert boostbound_command("run", "--unlock", cwd=tmp_path).returncode == 0

    plugin(tmp_path)
    done = boostbound_command("run", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stderr.endswith(f"The report is {tmp_path / 'results' / 'report.html'}\n")
    assert len(done.stderr.splitlines()) < 15
    unchanged()

    plugin(tmp_path, "'edited, so that its old fits are unused'")
    assert boostbound_command("run", "prune", "--config", "delta=7", cwd=tmp_path).returncode
    kill(started("run", "prune", cwd=tmp_path, until="results/logs/prune/*"))
    unchanged()
    assert boostbound_command("run", "prune", cwd=tmp_path).returncode == 0
    assert len(list(tmp_path.glob("results/store/fits/*.parquet"))) == 2  # the foreign ones
    unchanged()


def test_a_terminal_gets_a_bar_and_the_cause_of_a_jobs_death(tmp_path):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(one_experiment(learner="mine.Mine")))
    plugin(tmp_path, "import os; os.kill(os.getpid(), 9)")
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "boostbound", "run", "tiny"]
    assert subprocess.call(command, cwd=tmp_path, stderr=terminal) == 1
    shown = os.read(screen, 10_000).decode()
    assert "....] 0 of 5 steps (0%) done\r" in shown
    assert "ended by SIGKILL" in shown


@pytest.mark.long
def test_study_to_failure_a_kill_and_success(tmp_path):
    people(60).to_csv(tmp_path / "t.csv", index=False)
    keep = tmp_path / "keep {x}"
    checks = fill(tmp_path), fill(keep)
    study = ["study", "t.csv", "--out", "new/../keep {x}", "--label"]
    assert "no column 'sold'" in boostbound_command(*study, "sold", cwd=tmp_path).stderr
    assert not (tmp_path / "new").exists()
    assert not (keep / ".snakemake").exists()

    first = started(*study, "bought", cwd=tmp_path, until="*/.snakemake/locks/*")
    os.killpg(first.pid, signal.SIGSTOP)
    config = (keep / "config.yaml").read_text()
    for unlock in ([], ["--unlock"]):
        second = boostbound_command(*study, "bought", "--learner", "tree2", *unlock, cwd=tmp_path)
        assert "Another study is running" in second.stderr
    kill(first)
    assert "--unlock" in boostbound_command(*study, "bought", "--drop", "age", cwd=tmp_path).stderr
    assert (keep / "config.yaml").read_text() == config

    done = boostbound_command(*study, "bought", "--unlock", cwd=tmp_path)
    assert "Promise: " in done.stdout, done.stderr
    for unchanged in checks:
        unchanged()


def test_foreign_files_at_a_jobs_paths_stop_the_run(empty):
    empty.config = one_experiment()
    block = next(word for word in empty.run("-n").split() if word.endswith(".parquet"))
    names = ["report.html", "claims.md", "tiny/figure.pdf", "tiny/fits.csv.meta.json"]
    names += ["logs/report.log", "logs/bounds/tiny-bounds.log", block.removeprefix("results/")]
    unchanged = fill(empty.results, names)
    (empty.results / "tiny" / "bounds.csv").symlink_to("nowhere")
    output = empty.run(fails=True)
    assert all(str(empty.results / name) in output for name in [*names, "tiny/bounds.csv"])
    assert "rule " not in output
    unchanged()


@pytest.mark.parametrize(
    "learner", ["mine.Mine", {"estimator": "os.system", "params": {"command": "touch ran"}}]
)
def test_a_config_runs_nothing_but_an_installed_classifier_or_a_plugin(empty, learner):
    (empty.folder / "mine.py").write_text("open('ran', 'w')" + CLASSIFIER.format("pass"))
    empty.config = one_experiment(learner=learner)
    assert "cannot be boosted" in empty.run("-n", fails=True)
    assert not (empty.folder / "ran").exists()


def test_a_template_is_not_run(tmp_path):
    (tmp_path / "config.yaml").write_text("__use_yte__: true\nseed: ?open('ran', 'w').write('')\n")
    assert "could run code" in boostbound_command("run", "-n", cwd=tmp_path).stderr
    assert not (tmp_path / "ran").exists()


def nested(level):
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {level(n)}\n" for n in range(10))


GRID = yaml.safe_dump(one_experiment(m={"from": 1, "to": 10**5}, d={"from": 1, "to": 10**4}))
LISTS = nested(lambda n: f"[{', '.join([f'*a{n}'] * 9)}]")
MAPPINGS = nested(lambda n: f"{{{', '.join(f'k{k}: *a{n}' for k in range(9))}}}")
MERGES = nested(lambda n: f"{{<<: [{', '.join([f'*a{n}'] * 9)}]}}")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (GRID, False),
        (GRID, True),
        (LISTS, False),
        (LISTS, True),
        (MAPPINGS, False),
        (MERGES, False),
    ],
    ids=["grid", "grid, plain", "lists", "lists, plain", "mappings", "merges"],
)
def test_oversized_settings_are_refused_within_a_cap(empty, text, plain):
    """Plain Snakemake expands nested mappings itself, before it reads the Snakefile."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
        resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))

    (empty.folder / "mine.yaml").write_text(text)
    ours = [sys.executable, "-m", "boostbound", "run", "--configfile", "mine.yaml"]
    command = empty.command(write=False) if plain else ours
    done = subprocess.run(command, cwd=empty.folder, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 1
    assert "the limit of" in done.stderr


def released(commit, folder):
    """The environment in which `boostbound` is that of an earlier commit."""
    archive = subprocess.run(["git", "archive", commit, "-o", folder / "old.tar"], cwd=ROOT)
    if archive.returncode:
        pytest.skip("this is no clone with the history")
    with tarfile.open(folder / "old.tar") as opened:
        opened.extractall(folder / "old", filter="data")
    return os.environ | {"PYTHONPATH": str(folder / "old" / "scripts")}


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["auto", "scorecard", "sklearn.naive_bayes.GaussianNB"])
def test_a_folder_with_a_model_of_format_1_predicts_the_same_and_reruns(tmp_path, learner):
    table = people(400).assign(patient=[int((40 * row) ** 0.5) for row in range(400)])
    table.to_csv(tmp_path / "t.csv", index=False)
    old, predict = released("e055266", tmp_path), ["predict", "t-study", "t.csv"]
    study = ["study", "t.csv", "--label", "bought", "--learner", learner]
    assert boostbound_command(*study, cwd=tmp_path, env=old).returncode == 0
    before = boostbound_command(*predict, cwd=tmp_path, env=old).stdout.splitlines()
    after = boostbound_command(*predict, cwd=tmp_path).stdout.splitlines()
    assert len(before) == 401
    assert [line.rpartition(",")[0] for line in after] == before
    assert "Each group counted once" in boostbound.certified_model(tmp_path / "t-study").reason
    assert boostbound_command("check", "t-study", "t.csv", cwd=tmp_path).returncode == 0

    done = boostbound_command("run", "-d", "t-study", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert (
        "is for groups of up to 7 rows" in boostbound.certified_model(tmp_path / "t-study").reason
    )


@pytest.mark.slow
def test_a_folder_of_the_first_release_reruns(tmp_path):
    old = released("9872911", tmp_path)
    people(60).to_csv(tmp_path / "t.2024.csv", index=False)
    study = ["study", "t.2024.csv", "--label", "bought"]
    assert boostbound_command(*study, cwd=tmp_path, env=old).returncode == 0
    assert boostbound_command("run", "prune", cwd=tmp_path / "t-study", env=old).returncode == 0
    shutil.rmtree(tmp_path / "old")
    fits = tmp_path / "t-study" / "results" / "by_rows" / "fits.csv"
    before, written = fits.read_bytes(), fits.stat().st_mtime
    model = boostbound.certified_model(tmp_path / "t-study")
    bounds = pd.read_csv(fits.with_name("bounds.csv")).query("m == 30 and repeat == 0")
    assert model.promise == pytest.approx(bounds.set_index("bound").loc["test_set", "value"])
    table = (tmp_path / "t.2024.csv").read_bytes()
    (tmp_path / "t.2024.csv").write_bytes(table.replace(b"Lyon", b"Lyom", 1))
    with pytest.raises(UserError, match="has changed"):
        boostbound.certified_model(tmp_path / "t-study")
    (tmp_path / "t.2024.csv").write_bytes(table)

    done = boostbound_command("run", "all", "prune", "-d", "t-study", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert fits.stat().st_mtime > written
    assert fits.read_bytes() == before
    assert boostbound.certified_model(tmp_path / "t-study").promise == pytest.approx(
        model.promise, abs=0.002
    )
    assert boostbound_command(*study, cwd=tmp_path).returncode == 0
    assert "learner: stump" in (tmp_path / "t-study" / "config.yaml").read_text()
