"""The commands and code in the docs work. Whole studies run dry, as other tests build one."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, clone, python

PAGES = [ROOT / folder / "README.md" for folder in ("", "data", "results")]
PAGES += sorted(ROOT.glob("docs/**/*.md"))
# Each is run in full by .ci/run, by another test, or through `envs/run` itself.
COVERED_ELSEWHERE = ("pip install .", "python -m boostbound.config.reference", "git clone")


def name(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python|yaml|snakemake)\n(.*?)^```", page.read_text("utf-8"))


def with_marks(page):
    has_many_commands = page.stem in ("cluster", "speed", "results", "benchmark")
    return pytest.param(page, marks=[pytest.mark.long] if has_many_commands else [], id=name(page))


@pytest.mark.parametrize("page", [with_marks(page) for page in PAGES if blocks(page)])
def test_a_pages_code(page, tmp_path, monkeypatch):
    monkeypatch.chdir(clone(tmp_path / "boostbound"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {}
    for language, code in blocks(page):
        if plugin := re.match(r"# (plugins/\w+\.py)\n", code):
            Path("plugins").mkdir(exist_ok=True)
            Path(plugin[1]).write_text(code)
        elif language == "python":
            exec(code, namespace)
        elif language == "yaml":
            Path("mine.yaml").write_text(code)
            run("snakemake --configfile mine.yaml")
        elif language == "snakemake":
            (tmp_path / "Snakefile").write_text(code)
            run("snakemake boostbound_hastie", tmp_path)
        else:
            for command in re.split(r"\n| && ", code.replace("\\\n", " ").strip()):
                run(command.removeprefix("nohup ").removeprefix("envs/run ").partition(" >")[0])


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [
        "README",
        *(f"docs/{each}" for each in ["your-data", "python", "workbench", "results", "settings"]),
    ]
    + [f"docs/{each}" for each in ["cluster", "benchmark", "estimator", "scorecard", "speed"]],
)
def test_the_code_of_the_last_releases_pages(page, tmp_path, monkeypatch):
    old = subprocess.run(["git", "show", f"e055266:{page}.md"], cwd=ROOT, capture_output=True)
    if old.returncode:
        pytest.skip("this is no clone with the history")
    (tmp_path / "page.md").write_bytes(old.stdout)
    test_a_pages_code(tmp_path / "page.md", tmp_path, monkeypatch)


def run(command, folder=None):
    words = shlex.split(command, comments=True)
    if command.startswith(COVERED_ELSEWHERE) or "--sweeps" in words:
        return
    if words[0] == "pytest":
        words, folder = [*words, "--collect-only", "-q", "-n0", __file__], ROOT
    elif "benchmarks/run.py" in words:
        words, folder = [*words, "--parts", "small"], ROOT
    elif "conda" in words:
        words.append("--list-rules")  # even a dry run needs conda itself
    elif (words[0] == "snakemake" or words[1] == "run") and "--unlock" not in words:
        words.append("--dry-run")
    if words[0] in ("snakemake", "boostbound"):
        words = [python(), "-m", *words]
    subprocess.run(words, check=True, cwd=folder)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def links(page):
    """Each local link's file, and its anchor or ""."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [(path, at) for path, at in links(page) if at and at not in anchors(path)] == []


def test_the_readme_lists_every_page():
    assert set(ROOT.glob("docs/**/*.md")) <= {path for path, _ in links(ROOT / "README.md")}
