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
from boostbound.errors import UserError
from boostbound.experiments.results import Results
from boostbound.promise.notices import table_notices
from boostbound.promise.preparation import prepare
from boostbound.report.text_tables import latex_text, markdown_text
from boostbound.study.summary import summarise
from browser import open_report, unfold
from harness import boostbound_command, one_experiment, people

SCRIPT = "<script>alert(1)</script>"
NAMES = {"age": "=1+1", "income": "$x_1^$", "share": "a & b%", "city": "{x}", "bought": "../x"}
TABLE = people(600).replace({"Yes": SCRIPT, "No": "=2+2"}).rename(columns=NAMES)
TABLE[SCRIPT] = np.random.default_rng(0).normal(size=600).round(3)
TABLE["@ref"] = [f"AB-{number:05}" for number in np.random.default_rng(0).permutation(600)]
MODEL = "results/model.json"


def write_study_config(folder, file, options, learner):
    config = study_config.plan(folder, folder / ".snakemake", file, options, learner)
    study_config.write_config(folder, config)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    home = tmp_path_factory.mktemp("study")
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
        cwd=home,
    )
    assert done.returncode == 0, done.stderr
    done.folder = home / "my {data} $x-study"
    return done


def test_it_shows_progress_and_ends_with_the_answers(study):
    assert "steps (100%) done" in study.stderr
    assert study.stdout.startswith("Promise: With 95% confidence")
    for heading in ("Overfitting", "More rows", "Fewer features", "Promise", "Classes"):
        assert f"\n{heading}: " in f"\n{study.stdout}"
    assert "the model beats always answering" in study.stdout
    assert "results/report.html" in study.stdout
    assert "Rows: 600 were read, and none left out." in study.stdout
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


def test_the_summary_follows_the_results(study):
    results = study.folder / "results"
    table = json.loads((results / "datasets" / "table" / "description.json").read_text())
    model = json.loads((study.folder / MODEL).read_text())
    leaking = {"table": model["table"] | {"leaks": {"x": "emptiness"}}}

    def sentences(test_error, **facts):
        roles = {}
        for role in ("rounds", "rows", "features"):
            paths = list(results.glob("*/*.csv"))
            roles[role] = Results.load({"name": f"by_{role}", "sweep": None}, paths)
            roles[role].tables["fits"] = roles[role].tables["fits"].assign(test_error=test_error)
        return summarise(model | leaking | facts, roles, table, "abcdefghi")

    worse = sentences(
        lambda fits: 0.5 + fits["d"] / 30 + 30 / fits["m"],
        train_error=0,
        confusion=[[90, 60], [60, 50]],
        constant_answer=0,
    )
    assert "overfits" in worse["Overfitting"]
    assert worse["More rows"].startswith("More rows would probably help")
    assert worse["Fewer features"].startswith("Fewer features would probably help")
    assert "does not beat" in worse["Constant answer"]
    assert "'x' (by its emptiness)" in worse["Likely leak"]
    level = sentences(
        lambda fits: 0.1 + 0.005 * (fits["d"] < 5) + 0.1 * (fits["d"] < 3), train_error=0.2
    )
    assert "no clear overfitting" in level["Overfitting"]
    assert "no clear sign" in level["More rows"]
    assert "about as well: keeping the best 2 of 8 costs 0.5 " in level["Fewer features"]
    assert level["Fewer features"].endswith("Those are 'a', 'b'.")
    assert sentences(0.1, promise=None, reason="Drift.")["Promise"].endswith("promised. Drift.")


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


def test_auto_on_subjects_with_many_classes(tmp_path):
    """A subject's rows are alike, so the promise is near that for one row of each."""
    subjects = people(150).assign(USUBJID=np.arange(150))
    subjects = subjects.assign(size=(subjects["income"].rank() + subjects["age"]) // 90)
    subjects.loc[subjects.index.repeat(5)].assign(dose=np.arange(750) % 5).to_csv(
        tmp_path / "t.csv", index=False
    )
    write_study_config(tmp_path / "out", tmp_path / "t.csv", {"label": "size"}, None)
    done = boostbound_command("run", "results/summary.json", cwd=tmp_path / "out")
    assert "new groups (by `USUBJID`) of up to 5 rows" in done.stderr + done.stdout, done.stderr
    model = boostbound.certified_model(tmp_path / "out")
    _, unseen = train_test_split(subjects, test_size=0.5, random_state=42)
    assert (model.classes, np.sum(model.facts["confusion"])) == ((0, 1, 2), 5 * len(unseen))
    mistakes = len(unseen) - np.trace(model.facts["confusion"]) / 5
    assert 0 < model.promise - beta.ppf(0.95, mistakes + 1, 75 - mistakes) < 0.06
    curves = pd.read_csv(tmp_path / "out" / "results" / "by_rounds" / "curves.csv")
    assert len(curves) == model.facts["choice"]["recipe"]["rounds"]
    fits = pd.read_csv(tmp_path / "out" / "results" / "by_rows" / "fits.csv")
    assert set(fits["test_size"]) == {375}
    assert np.allclose(fits["baseline_error"] * 75, (fits["baseline_error"] * 75).round())


def test_without_test_rows_no_sweep_certifies_auto_on_rows_that_chose_its_recipe(tmp_path):
    people(300).to_csv(tmp_path / "t.csv", index=False)
    config = one_experiment(dataset="t", learner="auto", m=[100], views=["certificates"])
    del config["experiments"]["tiny"]["rounds"]
    config["datasets"] = {"t": {"path": "t.csv", "label": "bought", "test": 0}}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    done = boostbound_command("run", "results/tiny/bounds.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    bounds = pd.read_csv(tmp_path / "results/tiny/bounds.csv").set_index("bound")
    assert not bounds["certified"].any()
    assert "had a part in choosing the learner" in bounds.loc["test_set", "reason"]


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
    assert np.sum(model.facts["confusion"]) == 100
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
    description = prepare(tmp_path / "t.csv", dataset.reading(), 0).description
    assert description["columns"][0]["read_as"] == "text"
    said = {notice.topic: notice.text for notice in table_notices(description)}
    assert said["Rows"] == "100 rows were read, and 3 left out (no label: 3)."
    assert "'Yes' in '5'" in said["Positive class"]
    assert all(f"'{number}' (" in said["Left out"] for number in range(6, 22))


def test_a_fault_gets_one_plain_line_and_leaves_nothing(tmp_path):
    people(100).to_csv(tmp_path / "t.csv", index=False)
    done = boostbound_command("study", "t.csv", "--label", "sold", cwd=tmp_path)
    assert done.returncode == 1
    assert "no column 'sold'" in done.stderr
    assert "Traceback" not in done.stderr
    assert len(list(tmp_path.iterdir())) == 1
