"""One fit's record: against scikit-learn, the published curve, and the identities of boosting."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.datasets import make_hastie_10_2
from sklearn.model_selection import train_test_split

import inputs
from boostbound.config.loading import load_settings
from boostbound.experiments.bound_tables import bounds_table
from boostbound.experiments.fitting import Fitter
from boostbound.experiments.generators import Generator
from boostbound.experiments.tables import curves_table, fits_table

LABELS = {"dataset": "data", "learner": "learner", "learning_rate": 1.0}


def fitter(name, **changes):
    settings = load_settings({"experiments": {name: changes}})
    experiment = settings.experiments[name]
    series = experiment.series[-1]
    return Fitter(settings.fitting(experiment, series), {})


def test_figure_1_equals_the_published_table(published):
    fit = fitter("rounds").fit
    ours = curves_table(LABELS | fit(500, 100, repeat, 500).record for repeat in range(100))
    theirs = pd.read_csv(published / "experiment_T0.csv")  # its two headers are swapped
    np.testing.assert_allclose(ours["train_error"], theirs["test_error"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(ours["test_error"], theirs["train_error"], rtol=0, atol=1e-9)


def test_draws_are_scikit_learns_in_any_order():
    generator = Generator(inputs.SETTINGS.datasets["synthetic"].drawing(42))
    for m, d in [(51, 5), (51, 40), (51, 41), (51, 44), (51, 30), (51, 6), (60, 44), (51, 45)]:
        (X, y), (X_test, y_test) = inputs.synthetic_halves(m, d, 42)
        split = generator.draw(m, d, 0, m)
        drawn = split.training.X, split.training.labels, split.test.X, split.test.labels
        for ours, theirs in zip(drawn, (X, y, X_test, y_test), strict=True):
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("rate", [0.1, 0.5, 1.0])
@pytest.mark.parametrize("rounds", [40, pytest.param(400, marks=pytest.mark.slow)])
def test_hastie_gives_scikit_learns_accuracies(rate, rounds):
    fit = fitter("hastie", rounds=rounds, learning_rate=rate, replication=False).fit
    record = fit(9600, 11, 0, 2400).record
    X, X_test, y, y_test = train_test_split(
        *make_hastie_10_2(random_state=42), test_size=0.2, random_state=42
    )
    model = ensemble.AdaBoostClassifier(n_estimators=rounds, learning_rate=rate, random_state=42)
    model.fit(X, y)
    for name, rows in (("test", (X_test, y_test)), ("train", (X, y))):
        accuracies = 1 - np.array(record[f"{name}_error_by_round"])
        np.testing.assert_allclose(accuracies, list(model.staged_score(*rows)), atol=1e-12)


@given(
    st.sampled_from(["stump", "perceptron"]),
    st.sampled_from([0.3, 1.0, 1.7, 2.5]),
    st.booleans(),
    st.integers(10, 300),
    st.integers(0, 999),
)
def test_the_identities_of_the_exponential_loss(learner, rate, early_stop, m, repeat):
    changes = {"learner": learner, "learning_rate": rate, "early_stop": early_stop, "rounds": 25}
    fit = fitter("hastie", views=["loss", "margins"], **changes).fit(m, 11, repeat, m)
    assume(fit.scorer)
    record, alpha, eps = fit.record, fit.scorer.vote.steps / 2, fit.scorer.vote.errors
    loss, product = record["log_loss_by_round"][-1], record["log_z_product_by_round"][-1]
    if rate <= 1 or np.abs(alpha).sum() < 15:  # otherwise the floor on the weights can act
        z = (1 - eps) * np.exp(-alpha) + eps * np.exp(alpha)
        assert product == pytest.approx(np.log(z).sum(), abs=1e-9)
        assert loss == pytest.approx(product, abs=1e-9)
    assert loss <= product + 1e-6 * (1 + abs(product))
    with np.errstate(divide="ignore"):
        assert np.log(record["evidence"].training.mistakes / m) <= loss + 1e-9
        shares = np.log(record["margin_shares"][-1])
    reach = np.array(record["margin_levels"]) * np.abs(alpha).sum()
    assert (shares <= reach + product + 1e-6 * (1 + abs(product))).all()
    if rate == 1 and eps.min() > 0:
        assert product <= -2 * ((0.5 - eps) ** 2).sum() + 1e-9


def test_a_fit_without_a_model_keeps_its_rows():
    fit = fitter("coverage").fit
    records = [LABELS | fit(m, 2, repeat, m).record for m in (1, 30) for repeat in range(20)]
    fits = fits_table(records)
    assert set(fits["status"]) == {"ok", "one_class", "no_better_than_chance"}
    bounds = bounds_table(
        records, {"delta": 0.05, "measures": ["certificates"], "published_rho": 15}
    )
    assert (len(fits), len(bounds)) == (40, 40 * 18)
    assert bounds.loc[bounds["value"].isna(), "reason"].str.startswith("does not apply").all()
    assert not bounds.loc[bounds["bound"].isin(["published", "equation2"]), "certified"].any()


def test_the_coverage_check_catches_a_wrong_bound(monkeypatch):
    from boostbound.bounds import held_out
    from boostbound.experiments.analyses import coverage_table

    fit = fitter("coverage", learner="stump", rounds=5).fit
    records = [LABELS | fit(100, 11, repeat, 100).record for repeat in range(100)]
    settings = {"delta": 0.05, "measures": ["certificates"], "published_rho": None}

    def failing():
        table = coverage_table(bounds_table(records, settings), settings).query("certified")
        return set(table.loc[~table["passes"].astype(bool), "bound"])

    assert failing() == set()
    right = held_out.clopper_pearson
    monkeypatch.setattr(held_out, "clopper_pearson", lambda k, n, delta: right(k, n, 6 * delta))
    assert failing() == {"test_set", "best"}
