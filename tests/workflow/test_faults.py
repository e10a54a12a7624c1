"""Kills, damage, full disks and rival runs."""

import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress

import pytest

from harness import clone

FITS = "results/sample_size/fits.csv"


def start(project, *arguments, **options):
    return subprocess.Popen(
        project.command(*arguments),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    )


def forget(project, *folders):
    for folder in ("store", *folders):
        shutil.rmtree(project.results / folder)


@pytest.mark.parametrize(
    "kills", [1, pytest.param(3, marks=pytest.mark.long), pytest.param(20, marks=pytest.mark.slow)]
)
def test_killed_runs_resume_to_the_same_tables(project, built, kills):
    """Each kill comes a moment after a job has begun, and so never before there is work to lose."""
    rng, whole = random.Random(kills), built.tables()
    if kills > 3:
        target = "all"
        shutil.rmtree(project.results)
    else:
        target = "mine"
        forget(project, "mine", "datasets/people")
    for _ in range(kills):
        with start(project, target) as run:
            assert any("jobid:" in line for line in run.stdout)
            time.sleep(rng.uniform(0.2, 2.5))
            os.killpg(run.pid, signal.SIGKILL)
        assert run.returncode == -signal.SIGKILL
        assert project.tables().items() <= whole.items()  # whatever is there is whole
        project.run("--unlock")
    project.run(target)
    assert project.tables() == whole
    assert not list(project.folder.rglob(".partial-*"))


def test_a_kill_in_the_middle_of_a_write(project, built, tmp_path):
    project.code = clone(tmp_path / "clone")
    with (project.code / "scripts" / "boostbound" / "report" / "spreadsheet.py").open("a") as file:
        file.write(
            "\ndef write_csv(table, path):\n    import os\n"
            "    path.write_text('dataset,lea')\n    os.killpg(0, 9)\n"
        )
    with start(project, FITS) as run:
        run.communicate()
    assert run.returncode == -signal.SIGKILL
    assert not (project.folder / FITS).exists()
    assert len(list(project.results.rglob(".partial-*"))) == 1
    project.code = built.code
    project.run("--unlock")
    project.run(FITS)
    assert project.tables() == built.tables()
    assert not list(project.results.rglob(".partial-*"))


@pytest.mark.slow
def test_one_core_gives_the_tables_of_two(project, built):
    shutil.rmtree(project.results)
    project.run(cores=1)
    assert project.tables() == built.tables()


def test_damaged_stored_fits_are_rebuilt(project, built):
    blocks = {path: path.read_bytes() for path in project.results.glob("store/fits/*.parquet")}
    for path, content in blocks.items():
        status = path.stat()
        path.write_bytes(content[:200] + bytes([content[200] ^ 1]) + content[201:])
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    (project.folder / FITS).unlink()
    assert project.run(FITS).count("rule train:") == 2
    assert project.tables() == built.tables()


def test_a_job_refuses_an_input_that_was_damaged_after_planning(project):
    (project.folder / FITS).unlink()
    (project.folder / "Snakefile").write_text(
        f'include: "{project.code / "Snakefile"}"\n'
        "onstart:\n    shell('truncate -s -1 results/store/fits/*.parquet')\n"
    )
    project.code = project.folder
    assert "Damaged or edited: results/store/fits/" in project.run(FITS, fails=True)
    assert not (project.folder / FITS).exists()


def test_a_failed_write_leaves_nothing_and_the_next_run_finishes(project, built):
    target = project.results / "coverage" / "bounds.csv"
    limit = target.stat().st_size // 2
    target.unlink()

    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    with start(project, "results/coverage/bounds.csv", preexec_fn=small_files_only) as run:
        assert "File too large" in run.communicate()[0]
    assert run.returncode
    assert not target.exists()
    assert not list(project.results.rglob(".partial-*"))
    project.run("results/coverage/bounds.csv")
    assert project.tables() == built.tables()


@pytest.mark.long
def test_a_second_run_with_other_settings_does_not_corrupt_the_first(project, built):
    forget(project, "mine")
    with start(project, "mine") as first:
        while not list(project.folder.glob(".snakemake/locks/*")):
            assert first.poll() is None
            time.sleep(0.05)
        project.config["experiments"]["mine"]["rounds"] = 1
        with start(project, "mine") as second:
            assert "Directory cannot be locked" in second.communicate()[0]
        with suppress(subprocess.TimeoutExpired):
            first.communicate(timeout=200)
    assert first.returncode == 0
    assert project.tables() == built.tables()
