"""One fit to one record."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import Perceptron
from sklearn.metrics import roc_auc_score

from boostbound.boosting.interface import Flags, Floats
from boostbound.boosting.learners import choose_learner
from boostbound.boosting.loop import Ensemble, NoBetterThanChance, boost
from boostbound.data.generators import Generator
from boostbound.data.prepared import Prepared, Sampler
from boostbound.data.split import Split
from boostbound.files import read_json
from boostbound.study import evidence
from boostbound.study.classifiers import Upstream, build_classifier, describe_class
from boostbound.study.progress import Progress
from boostbound.study.rounding import RoundedVote, count_mistakes

_CLASSES = np.array([False, True])


class Fit(NamedTuple):
    record: dict[str, Any]
    ensemble: Ensemble | None = None
    rounded: list[RoundedVote] | None = None


def open_source(settings: Mapping[str, Any], inputs: Mapping[str, list[Path]]) -> Any:
    if "recipe" in inputs:
        return Generator(read_json(inputs["recipe"][0]))
    ranking = read_json(inputs["ranking"][0])["place"] if "ranking" in inputs else None
    return table_sampler(settings, Prepared.load(inputs["table"][0]), ranking)


def table_sampler(
    settings: Mapping[str, Any], prepared: Prepared, ranking: list[int] | None
) -> Sampler:
    scale = settings["scale"] and type(build_classifier(settings["learner"])) is Perceptron
    return Sampler(prepared, ranking, scale, settings["seed"])


class Fitter:
    """Fits the points of one series. `settings` are those of a `train` job."""

    def __init__(self, settings: Mapping[str, Any], source: Generator | Sampler) -> None:
        self._settings, self._source = settings, source
        self._classifier = build_classifier(settings["learner"])
        self._stream = np.random.RandomState(0)

    def fit(self, m: int, d: int, repeat: int, test_size: int) -> Fit:
        split = self._source.draw(m, d, repeat, test_size)
        larger_class = 2 * np.count_nonzero(split.y_train) > m
        record: dict[str, Any] = {"m": m, "d": d, "repeat": repeat, "test_size": test_size}
        record["baseline_error"] = _share(split.y_test != larger_class)
        if split.y_train.all() or not split.y_train.any():
            return Fit(record | {"status": "one_class"})

        settings, measures = self._settings, self._settings["measures"]
        progress = Progress(split.y_train, settings["rounds"], measures)
        try:
            ensemble = self._boost(split, progress)
        except NoBetterThanChance:
            return Fit(record | {"status": "no_better_than_chance"})

        test_errors = []
        for tally in ensemble.staged_tally(split.X_test):
            if "curves" in measures:
                test_errors.append(_share((tally > 0) != split.y_test))
        record |= {"status": "ok", "stop_reason": ensemble.stop_reason}
        record |= _errors(progress.error(), tally, split.y_test)
        record |= evidence.training_evidence(progress.margins(), len(ensemble.steps))
        record |= describe_class(
            self._classifier,
            d - 1,
            settings["learner"]["vc_dimension"],
            not settings["early_stop"],
            self._upstream(d),
        )
        record |= progress.measured(test_errors)
        rounded = None
        if "certificates" in measures:
            more, rounded = self._certificate_evidence(ensemble, split, tally)
            record |= more
        return Fit(record, ensemble, rounded)

    def _boost(self, split: Split, progress: Progress) -> Ensemble:
        settings, (X, y) = self._settings, split[:2]
        self._stream.seed(settings["seed"])
        weights = np.full(len(X), 1 / len(X))
        learner = choose_learner(self._classifier, X, y, _CLASSES, weights, self._stream)
        options = settings["rounds"], settings["learning_rate"], settings["early_stop"]
        return boost(learner, weights, *options, on_round=progress.observe)

    def _upstream(self, d: int) -> Upstream:
        if isinstance(self._source, Generator):
            return Upstream(d - 1)
        table = self._source.prepared.description
        return Upstream(len(table["features"]), not table["group"], table["learnt"])

    def _certificate_evidence(
        self, ensemble: Ensemble, split: Split, tally: Floats
    ) -> tuple[dict[str, Any], list[RoundedVote]]:
        X, y, X_test, y_test = split
        d, source = X.shape[1] + 1, self._source
        upstream = self._upstream(d)
        found, rounded = evidence.stump_evidence(ensemble, X, y, upstream, self._settings["seed"])
        if 0 < y_test.sum() < len(y_test):
            found["auc"] = float(roc_auc_score(y_test, tally))
        found["rounded_test_error"] = [
            k / len(y_test) for k in count_mistakes(rounded, X_test, y_test)
        ]

        if isinstance(source, Sampler) and not upstream.independent:
            X_test, y_test = source.independent_test_sample(d)
            tally = ensemble.tally(X_test)
        margins = evidence.margins_of(tally, y_test, ensemble.steps)
        found |= evidence.held_out_evidence(margins, ensemble.steps)

        if isinstance(source, Generator) and "true_error" in self._settings["measures"]:
            X, y = source.fresh(d)
            found["true_error"] = _share((ensemble.tally(X) > 0) != y)
            found["rounded_true_error"] = [k / len(y) for k in count_mistakes(rounded, X, y)]
        return found, rounded


def _share(flags: Flags) -> float:
    return np.count_nonzero(flags) / len(flags)


def _errors(train_error: float, tally: Floats, positive: Flags) -> dict[str, Any]:
    wrong, positives = (tally > 0) != positive, int(np.count_nonzero(positive))
    missed, negatives = np.count_nonzero(wrong & positive), len(positive) - positives
    return {
        "train_error": train_error,
        "test_error": _share(wrong),
        "gap": _share(wrong) - train_error,
        "test_positives": positives,
        "positive_error": missed / positives if positives else None,
        "negative_error": (np.count_nonzero(wrong) - missed) / negatives if negatives else None,
    }
