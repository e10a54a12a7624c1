"""The same results on a cluster, in conda, as a module, and from an installed package."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from harness import ROOT, people

FITS = "results/sample_size/fits.csv"


def only_with(variable):
    return pytest.mark.skipif(not os.environ.get(variable), reason=f"{variable} is not set")


@only_with("BOOSTBOUND_TEST_SLURM")
def test_the_quick_study_on_slurm(project, built):
    shutil.rmtree(project.results)
    output = project.run(
        *["--profile", str(ROOT / "profiles" / "slurm")],
        *["--slurm-status-command", "squeue", "--slurm-no-account"],  # it has no accounting
        *["--default-resources", "slurm_partition=main"],
        cores=None,
    )
    assert (
        0 < output.count("has been submitted with SLURM jobid") < built.output.count("rule train:")
    )
    assert project.tables() == built.tables()


def test_the_generic_profile_retries_with_more_memory_and_time(project, built):
    shutil.rmtree(project.results / "store" / "fits")
    (project.results / "mine" / "fits.csv").unlink()
    # A scheduler that runs each job at once, but reports the first as failed.
    qsub = project.folder / "qsub"
    qsub.write_text(
        '#!/bin/sh\nfor job; do :; done\necho "$3" >> asked\n'
        'if [ "$(wc -l < asked)" = 1 ]; then sed -i "s/ -m snakemake / -m fail /" "$job"; fi\n'
        'sh "$job" >&2\necho 1\n'
    )
    qsub.chmod(0o755)
    project.environment["PATH"] = f"{project.folder}:{os.environ['PATH']}"
    profile = [
        "--profile",
        str(ROOT / "profiles" / "generic"),
        "--seconds-between-status-checks",
        "1",
    ]
    project.run("results/mine/fits.csv", *profile, cores=None)
    first, second = (
        [int(part) for part in re.findall(r"mem=(\d+)mb,walltime=0:(\d+)", line)[0]]
        for line in (project.folder / "asked").read_text().splitlines()
    )
    assert second == [2 * first[0], 2 * first[1]]
    assert project.tables() == built.tables()


def test_as_a_module_of_another_workflow(empty, built):
    empty.config["results"] = "inner"
    (empty.folder / "config.yaml").write_text(
        yaml.safe_dump({"other": 1, "boostbound": empty.config})
    )
    (empty.folder / "Snakefile").write_text(
        'configfile: "config.yaml"\n'
        'rule copy:\n    input: "inner/sample_size/fits.csv"\n    output: "copy.csv"\n'
        '    shell: "cp {input} {output}"\n'
        f'module boostbound:\n    snakefile: "{ROOT / "Snakefile"}"\n'
        '    config: config["boostbound"]\n'
        "use rule * from boostbound as boostbound_*\n"
    )
    snakemake = [sys.executable, "-m", "snakemake", "--cores", "2"]
    subprocess.run(snakemake, cwd=empty.folder, check=True)
    assert (empty.folder / "copy.csv").read_bytes() == (built.folder / FITS).read_bytes()
    subprocess.run([*snakemake, "boostbound_hastie", "-n"], cwd=empty.folder, check=True)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not on the PATH")
def test_in_conda_environments(project, built, tmp_path):
    shutil.rmtree(project.results)
    assert "Activating conda" in project.run(
        "--sdm", "conda", "--conda-prefix", str(tmp_path / "envs")
    )
    assert project.tables() == built.tables()


@only_with("BOOSTBOUND_TEST_INSTALL")
@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_an_installed_package(source, built, tmp_path):
    def run(*command):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        subprocess.run(command, cwd=tmp_path, check=True, env=environment)

    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "-q", "-c", ROOT / "envs" / "requirements.txt", package)
    run("venv/bin/boostbound", "run", "--quick")
    assert (tmp_path / "results-quick" / "claims.csv").read_bytes() == built.tables()["claims.csv"]
    assert (tmp_path / "results-quick" / "report.html").exists()
    people(100).to_csv(tmp_path / "people.csv", index=False)
    run("venv/bin/boostbound", "study", "people.csv", "--label", "bought")
    assert "Promise" in (tmp_path / "people-study" / "results" / "report.html").read_text()
