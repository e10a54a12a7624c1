"""`boostbound study`, on a table whose names and labels try to be code."""

import argparse
import html
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

import boostbound
from boostbound.cli import check, reading, study_config
from boostbound.config.datasets import Dataset
from boostbound.config.loading import load_settings
from boostbound.errors import UserError
from boostbound.jobs.inventory import Inventory
from boostbound.jobs.store import Store
from boostbound.promise.notices import table_notices
from boostbound.report.text_tables import latex_text, markdown_text
from boostbound.splits.describing import describe
from boostbound.splits.prepared import prepare
from boostbound.study.summary import summarise
from browser import open_report, unfold
from harness import boostbound_command, people

SCRIPT = "<script>alert(1)</script>"
NAMES = {"age": "=1+1", "income": "$x_1^$", "share": "a & b%", "city": "{x}", "bought": "../x"}
TABLE = people(600).replace({"Yes": SCRIPT, "No": "=2+2"}).rename(columns=NAMES)
TABLE[SCRIPT] = np.random.default_rng(0).normal(size=600).round(3)
TABLE["@ref"] = [f"AB-{number:05}" for number in np.random.default_rng(0).permutation(600)]
MODEL = "results/model.json"


def write_study_config(folder, file, options, learner, **more):
    config = study_config.plan(folder, folder / ".snakemake", file, options, learner, **more)
    study_config.write_config(folder, config)
    return config


@pytest.fixture(scope="module")
def study(once):
    return once("a table", run_study)


def run_study(home):
    home.mkdir()
    TABLE.to_csv(home / "my {data} $x.csv", index=False, sep=";", decimal=",")
    done = boostbound_command(
        "study",
        "my {data} $x.csv",
        "--label",
        "../X",
        "--learner",
        "stump",
        "--test",
        "0.5",
        "--sweeps",
        cwd=home,
    )
    assert done.returncode == 0, done.stderr
    done.folder = home / "my {data} $x-study"
    return done


def test_it_shows_progress_and_ends_with_the_answers(study):
    assert "steps (100%) done" in study.stderr
    assert study.stdout.startswith("Promise: On new rows like those of the table, the model is")
    for heading in ("Overfitting", "More rows", "Fewer columns", "Promise", "Classes"):
        assert f"\n{heading}: " in f"\n{study.stdout}"
    assert "It beats always answering" in study.stdout
    assert "results/report.html" in study.stdout
    assert "Rows: 600 rows were read, and none left out." in study.stdout
    assert "\nPositive class: " in study.stdout
    assert len(study.stderr.splitlines()) < 20
    assert len(list(study.folder.parent.iterdir())) == 2


def test_the_command_and_the_report_show_every_notice(study):
    notices = boostbound.certified_model(study.folder).notices
    page = html.unescape((study.folder / "results" / "report.html").read_text())
    assert len(notices) > 1
    assert all(notice in study.stdout and notice in page for notice in notices)


def test_users_text_stays_text(study):
    results = study.folder / "results"
    ranking = pd.read_csv(results / "datasets" / "table" / "ranking.csv")["feature"].tolist()
    assert {"'=1+1", "$x_1^$", "a & b%", "{x} is lyon", SCRIPT} <= set(ranking)
    assert "<script>" not in (results / "datasets" / "table" / "ranking.svg").read_text()
    assert latex_text(r"a & b% $x_1^$ {x} \q") == (
        r"a \& b\% \$x\_1\textasciicircum{}\$ \{x\} \textbackslash{}q"
    )
    assert markdown_text("<b> | _x_ a_b") == r"\<b\> \| \_x\_ a_b"
    with open_report(results / "report.html") as page:
        unfold(page)
        text = page.inner_text("body")
        assert all(name in text for name in TABLE)
        assert page.locator("script").count() == 0


def test_the_saved_model_is_the_one_that_fit_gives_and_the_first_of_the_sweep(study):
    model = pickle.loads(pickle.dumps(boostbound.certified_model(study.folder)))
    fitted = boostbound.fit(
        study.folder.with_name("my {data} $x.csv"), "../x", learner="stump", test=0.5
    )
    assert fitted.to_json(fitted.scorer.to_data()) == (study.folder / MODEL).read_bytes()
    _, test = train_test_split(TABLE, test_size=0.5, random_state=42)
    fit, bounds = (
        pd.read_csv(study.folder / "results" / "by_rows" / name).query("m == 300 and repeat == 0")
        for name in ("fits.csv", "bounds.csv")
    )
    wrong = model.predict(test.iloc[:, ::-1]) != test["../x"]
    assert wrong.mean() == pytest.approx(fit["test_error"].item())
    assert wrong[test["../x"] == SCRIPT].mean() == pytest.approx(fit["positive_error"].item())
    auc = roc_auc_score(test["../x"] == SCRIPT, model.decision_function(test))
    assert auc == pytest.approx(fit["auc"].item())
    np.testing.assert_allclose(model.certificates["value"], bounds["value"][:-1])
    rounded_error = (model.predict(test, rounded=True) != test["../x"]).mean()
    assert rounded_error == pytest.approx(bounds.query("bound == 'occam'")["test_error"].item())


def test_each_repeat_draws_a_new_split(study):
    fits = pd.read_csv(study.folder / "results" / "by_rows" / "fits.csv").query("m == 300")
    assert fits["test_positives"].nunique() > 3
    assert fits["test_error"].std() > 0.005


def test_the_summary_follows_the_model(study):
    model = boostbound.certified_model(study.folder).description

    def sentences(**changes):
        return summarise(model.model_copy(update=changes), None)

    leaking = model.table.model_copy(update={"leaks": {"x": "emptiness"}})
    worse = sentences(
        train_error=0, confusion=[[90, 60], [60, 50]], constant_answer=0, table=leaking
    )
    assert "overfits" in worse["Overfitting"]
    assert "does not beat" in worse["Constant answer"]
    assert "'x' (by its emptiness)" in worse["Likely leak"]
    assert "no clear overfitting" in sentences(train_error=0.2)["Overfitting"]
    assert sentences(promise=None, reason="Drift.")["Promise"].endswith("promised. Drift.")


def test_sweeps_come_only_on_request_and_a_folder_keeps_them(tmp_path):
    people(100).to_csv(tmp_path / "t.csv", index=False)

    def written(learner=None, **more):
        given = tmp_path / "out", tmp_path / "t.csv", {"label": "bought"}
        config = write_study_config(*given, learner, **more)
        return config["model"]["learner"], config["run"]

    assert written() == ("auto", [])
    assert (
        written("scorecard", sweeps=True) == written() == ("scorecard", ["by_rows", "by_features"])
    )
    assert written(sweeps=False) == ("scorecard", [])


def test_a_config_with_the_former_summary_keeps_its_model_and_its_sweeps():
    sweep = {"dataset": "t", "learner": "tree2", "rounds": 7, "learning_rate": 0.5, "m": 50}
    settings = load_settings({
        "datasets": {"t": {"path": "t.csv", "label": "y"}},
        "experiments": {"a": sweep | {"sweep": "m"}, "b": sweep | {"sweep": "d", "d": [2, 3]}},
        "summary": {"rows": "a", "features": "b", "recall": 0.9},
    })  # fmt: skip
    fitting = settings.model_fitting()
    assert fitting["learner"].items() >= {"depth": 2, "rounds": 7, "learning_rate": 0.5}.items()
    assert (fitting["test"], settings.model.recall) == (0.5, 0.9)
    assert settings.experiments["a"].within_table and settings.experiments["b"].within_table


def test_the_setting_model_has_the_defaults_of_fit(tmp_path):
    people(400).to_csv(tmp_path / "t.csv", index=False)
    config = {"datasets": {"t": {"path": "t.csv", "label": "bought"}}, "model": {"dataset": "t"}}
    (tmp_path / "config.yaml").write_text(json.dumps(config | {"run": [], "offline": True}))
    assert boostbound_command("run", MODEL, cwd=tmp_path).returncode == 0
    boostbound.fit(tmp_path / "t.csv", "bought").save(tmp_path / "fitted.json")
    assert (tmp_path / "fitted.json").read_bytes() == (tmp_path / MODEL).read_bytes()

    # It leaves the sweeps' split alone, and the report's settings would repeat its own.
    settings = load_settings(config)
    assert settings.datasets["t"].test == 0.5
    assert load_settings(settings.resolved(["t"])).model_fitting() == settings.model_fitting()

    stored = set(tmp_path.glob("results/store/*/*"))
    (tmp_path / "t.csv").unlink()
    assert boostbound_command("run", "prune", cwd=tmp_path).returncode == 0
    assert set(tmp_path.glob("results/store/*/*")) == stored


@pytest.mark.parametrize(
    ("m", "sizes", "test_size"), [("all", [170], 399), ([50, 900], [50, 170], None)]
)
def test_a_sweep_within_its_table(tmp_path, m, sizes, test_size):
    sweep = {"dataset": "breast_cancer", "sweep": "m", "m": m, "within_table": True}
    config = {"datasets": {"breast_cancer": {"test": 0.7}}, "experiments": {"e": sweep}}
    settings = load_settings(config)
    ((_, (block,)),) = Store(settings, Inventory(settings, tmp_path, tmp_path)).series("e")
    assert (block.settings["m"], block.settings["test_size"]) == (sizes, test_size)


def test_predict_writes_a_row_for_each_row_and_replaces_only_its_own_file(study, tmp_path):
    rows = TABLE[:40].drop(columns="../x").astype({"=1+1": object})
    rows.loc[0, ["=1+1", "{x}"]] = "old", "Oslo"
    rows.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",", encoding="cp1252")
    command = "predict", study.folder, "new.csv", "--encoding", "cp1252", "--out", "out.csv"
    done = boostbound_command(*command, cwd=tmp_path)
    assert "1 in '=1+1'" in done.stderr
    assert "1 in '{x}'" in done.stderr
    written, model = pd.read_csv(tmp_path / "out.csv"), boostbound.load(study.folder / MODEL)
    assert list(written)[:2] == ["'@ref", "prediction"]
    assert written["'@ref"].tolist() == rows["@ref"].tolist()
    np.testing.assert_allclose(written.iloc[1:, 2:4], model.predict_proba(TABLE[1:40]))
    assert written["covered"].tolist() == model.covers(rows).tolist()
    assert not written["covered"][0] and written["covered"].mean() > 0.9
    assert "does not cover" in done.stderr
    assert set(written["prediction"]) == {SCRIPT, "'=2+2"}
    assert boostbound_command(*command, cwd=tmp_path).returncode == 0
    (tmp_path / "out.csv").write_text("mine")
    assert "was left" in boostbound_command(*command, cwd=tmp_path).stderr
    assert (tmp_path / "out.csv").read_text() == "mine"


def test_check_tells_a_broken_promise_from_bad_input_by_its_status(study, tmp_path, capsys):
    def status(rows):
        rows.to_csv(tmp_path / "new.csv", index=False)
        parser = argparse.ArgumentParser()
        check.add_arguments(parser)
        given = [str(study.folder / MODEL), str(tmp_path / "new.csv"), "--decimal", "."]
        return check.main(parser.parse_args(given))

    assert status(TABLE) == 0
    assert "not contradicted" in capsys.readouterr().out
    assert status(TABLE.assign(**{"../x": TABLE["../x"].to_numpy()[::-1]})) == 1
    assert status(TABLE.drop(columns="../x")) == status(TABLE.drop(columns="{x}")) == 2


def test_a_rerun_has_nothing_to_do(study):
    assert "Nothing to be done" in boostbound_command("run", cwd=study.folder).stderr


def test_an_edited_config_is_never_overwritten(tmp_path):
    people(100).to_csv(tmp_path / "t.csv", index=False)
    for learner in ("stump", "tree2"):
        write_study_config(tmp_path / "out", tmp_path / "t.csv", {"label": "bought"}, learner)
    config = tmp_path / "out" / "config.yaml"
    edited = config.read_text().replace("tree2", "tree4")
    config.write_text(edited)
    with pytest.raises(UserError, match="has been edited"):
        write_study_config(tmp_path / "out", tmp_path / "t.csv", {"label": "bought"}, "stump")
    assert "tree4" in edited
    assert config.read_text() == edited


def test_auto_on_groups_with_many_classes(tmp_path):
    """A patient's rows are alike, so the promise is near that for one row of each."""
    patients = people(150).assign(USUBJID=np.arange(150))
    patients = patients.assign(size=(patients["income"].rank() + patients["age"]) // 90)
    patients.loc[patients.index.repeat(5)].assign(dose=np.arange(750) % 5).to_csv(
        tmp_path / "t.csv", index=False
    )
    out = tmp_path / "out"
    write_study_config(out, tmp_path / "t.csv", {"label": "size"}, None, sweeps=True)
    fewer = '{"by_rounds": {"repeats": 2}}'
    tables = [f"results/by_rounds/{name}.csv" for name in ("curves", "fits")]
    done = boostbound_command("run", MODEL, *tables, "--config", f"experiments={fewer}", cwd=out)
    assert done.returncode == 0, done.stderr
    model = boostbound.certified_model(out)
    assert "a new 'USUBJID'" in model.reason and "groups of up to 5 rows" in model.reason
    _, unseen = train_test_split(patients, test_size=0.5, random_state=42)
    assert (model.classes, np.sum(model.description.confusion)) == ((0, 1, 2), 5 * len(unseen))
    mistakes = len(unseen) - np.trace(model.description.confusion) / 5
    assert 0 < model.promise - beta.ppf(0.95, mistakes + 1, 75 - mistakes) < 0.06
    curves, fits = (pd.read_csv(out / name) for name in tables)
    assert len(curves) == fits["rounds_run"].max() > fits["rounds_run"].min()
    assert curves["test_error"].iloc[-1] == pytest.approx(fits["test_error"].mean())
    assert set(fits["test_size"]) == {375}
    assert np.allclose(fits["baseline_error"] * 75, (fits["baseline_error"] * 75).round())


def test_a_learner_that_cannot_be_saved_is_fitted_again_unless_the_table_changed(tmp_path):
    people(200).to_csv(tmp_path / "t.csv", index=False)
    people(100, 1).to_csv(tmp_path / "later.csv", index=False)
    options = {"label": "bought", "test": str(tmp_path / "later.csv")}
    learner = "sklearn.naive_bayes.GaussianNB"
    write_study_config(tmp_path / "out", tmp_path / "t.csv", options, learner)
    assert boostbound_command("run", MODEL, cwd=tmp_path / "out").returncode == 0
    with pytest.raises(UserError, match="certified_model"):
        boostbound.load(tmp_path / "out" / MODEL)
    model = boostbound.certified_model(tmp_path / "out")
    assert model.promise == json.loads((tmp_path / "out" / MODEL).read_text())["promise"]
    assert np.sum(model.description.confusion) == 100
    people(100, 2).to_csv(tmp_path / "later.csv", index=False)
    with pytest.raises(UserError, match=r"later.csv, has changed"):
        boostbound.certified_model(tmp_path / "out")


def test_the_default_folder_is_this_tables_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["sales.2023.csv", "sales.2024.csv", "sales.2024.csv.gz", "old/sales.2023.csv"]
    (tmp_path / "old").mkdir()
    for name in [*names, "sales.2022.csv"]:
        people(50).to_csv(name, index=False)
    options = {"label": "bought"}
    write_study_config(tmp_path / "sales-study", Path("sales.2022.csv"), options, "stump")
    for name in names:
        folder = study_config.default_folder(Path(name)).resolve()
        write_study_config(folder, Path(name), options, "stump")
    folders = [str(study_config.default_folder(Path(name))) for name in ["sales.2022.csv", *names]]
    assert folders == [
        "sales-study", "sales.2023-study", "sales.2024-study", "sales.2024-study-2",
        "sales.2023-study-2",
    ]  # fmt: skip


def test_the_reading_options_reach_the_reader(tmp_path):
    table = people(100).assign(unused=7, **{f"same{n}": 1 for n in range(15)})
    table.loc[:2, "bought"] = None
    table.to_csv(tmp_path / "t.csv", index=False, header=False)
    parser = argparse.ArgumentParser()
    reading.add_arguments(parser)
    given = reading.given(parser.parse_args(["--label", "5", "--no-header", "--text", "1"]))
    dataset = Dataset(path="t.csv", **given)
    description = describe(prepare(tmp_path / "t.csv", dataset.reading(), 0).divide())
    assert description.columns[0].read_as == "text"
    said = {notice.topic: notice.text for notice in table_notices(description)}
    assert said["Rows"] == "100 rows were read, and 3 left out (no label: 3)."
    assert "'Yes' in '5'" in said["Positive class"]
    assert all(f"'{number}' (" in said["Left out"] for number in range(6, 22))


def test_a_fault_gets_one_plain_line_and_leaves_nothing(tmp_path):
    people(100).to_csv(tmp_path / "t.csv", index=False)
    done = boostbound_command("study", "t.csv", "--label", "sold", cwd=tmp_path)
    assert done.returncode == 1
    assert "no column 'sold'" in done.stderr and "use --no-header" in done.stderr
    assert "Traceback" not in done.stderr
    assert len(list(tmp_path.iterdir())) == 1
