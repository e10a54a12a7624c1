"""A sweep fits every learner in the same way, whatever is asked of it."""

import pytest

from boostbound.bounds.certificates import certificates
from boostbound.config.loading import load_settings
from boostbound.experiments.fitting import Fitter
from boostbound.files import write_json
from boostbound.splits.prepared import prepare
from harness import people


def record(folder, dataset, learner, views, m, d, ranking=None):
    table = {"path": "t.csv", "label": "bought", "test": 0}
    fit = {"dataset": dataset, "learner": learner, "sweep": "m", "m": m, "views": views}
    settings = load_settings({"datasets": {"t": table}, "experiments": {"e": fit}})
    prepare(people(600), settings.datasets["t"].reading(), 42).save(folder / "t.npz")
    write_json(folder / "ranking.json", {"place": ranking})
    inputs = {"table": [folder / "t.npz"], "ranking": [folder / "ranking.json"] if ranking else []}
    experiment = settings.experiments["e"]
    return Fitter(settings.fitting(experiment, experiment.series[0]), inputs).fit(m, d, 0, m).record


@pytest.mark.parametrize("learner", ["auto", "scorecard"])
def test_the_views_do_not_change_the_model(tmp_path, learner):
    plain, certified = (
        record(tmp_path, "t", learner, v, 300, 8) for v in ("errors", "certificates")
    )
    same = "rounds_run", "train_error", "test_error", "min_margin"
    assert [plain[key] for key in same] == [certified[key] for key in same]
    assert certificates(certified["evidence"], 0.05, ["test_set"])[0].certified


@pytest.mark.parametrize(("learner", "bound"), [("auto", "test_set"), ("scorecard", "occam")])
def test_on_a_generator_the_bound_lies_above_the_true_error(tmp_path, learner, bound):
    found = record(tmp_path, "hastie", learner, "coverage", 1500, 11)
    assert found["true_error"] < certificates(found["evidence"], 0.05, [bound])[0].value < 0.5


def test_a_scorecard_on_ranked_features_has_no_certificate_of_its_own(tmp_path):
    found = record(tmp_path, "t", "scorecard", "certificates", 300, 3, ranking=[0, 4])
    occam, held_out = certificates(found["evidence"], 0.05, ["occam", "test_set"])
    assert "does not pay for the choice" in occam.reason
    assert held_out.certified
