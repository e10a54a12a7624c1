"""One fit to one record."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from boostbound.boosting.base_learners import FOR_TABLES
from boostbound.boosting.loop import NoBetterThanChance
from boostbound.boosting.scikit import boost_classifier, build_classifier, entry_for
from boostbound.boosting.tally import winners
from boostbound.bounds.measuring import Upstream
from boostbound.experiments.generators import Generator
from boostbound.experiments.progress import Progress
from boostbound.promise.evaluating import Fitted, constant_answer, evaluate, share
from boostbound.splits.rows import Split


class Fit(NamedTuple):
    record: dict[str, Any]
    ensemble: Any = None


class Fitter:
    """Fits the points of one series. `settings` and `inputs` are those of a `train` job.

    What only some series need is imported late, so that the others' fits do not depend on it.
    """

    def __init__(
        self, settings: Mapping[str, Any], inputs: Mapping[str, list[Path]], threads: int = 1
    ) -> None:
        self._settings, self._threads = settings, threads
        self._stream, self._refit, self._classifier = np.random.RandomState(0), None, None
        if settings["learner"]["estimator"] in FOR_TABLES:
            from boostbound.study.refitting import Refitter

            self._refit = Refitter(settings, inputs)
        else:
            self._classifier = build_classifier(settings["learner"])
        if settings["recipe"]:
            self._source: Any = Generator(settings["recipe"])
        else:
            from boostbound.experiments.sampling import Sampler

            entry = entry_for(self._classifier)
            scale = bool(settings["scale"] and entry and entry.standardised)
            self._source = Sampler(settings, inputs, scale)

    def fit(self, m: int, d: int, repeat: int, test_size: int) -> Fit:
        split: Split = self._source.draw(m, d, repeat, test_size)
        measures, classes = self._settings["measures"], self._source.classes
        record = new_record(m, d, repeat, split)
        if split.y_train.min() == split.y_train.max():
            return Fit(record | {"status": "one_class"})

        margin_rounds = self._settings.get("margin_rounds")
        progress = Progress(split.y_train, measures, margin_rounds)
        try:
            vote = self._boost(split, classes, progress)
        except NoBetterThanChance:
            return Fit(record | {"status": "no_better_than_chance"})

        test_errors = []
        for tally in vote.staged_tally(split.X_test) if "curves" in measures else ():
            test_errors.append(share(winners(tally) != split.y_test))
        tally = tally if test_errors else vote.tally(split.X_test)
        rounds = self._refit.rounds(vote) if self._refit else len(vote.steps)
        record |= {"status": "ok", "rounds_run": rounds}
        record["stop_reason"] = "completed" if self._refit else vote.stop_reason
        in_full = "certificates" in measures
        fitted = Fitted(vote, self._upstream(), progress.error(), tally, progress.margins())
        seed = self._settings["seed"] if in_full else None
        _, errors, _, evidence, rounded = evaluate(fitted, split, seed, self._obstacle(repeat))
        record |= errors
        record |= progress.measured(
            test_errors, rounds if self._refit else self._settings["rounds"]
        )
        record |= {"evidence": evidence, "min_margin": evidence.training.min_margin}
        if not self._settings["recipe"]:
            record["labels_searched"] = self._source.divided.partition.units.labels_searched
        if in_full:
            record["rounded_test_error"] = _errors_of(rounded, split.X_test, split.y_test)
        if "true_error" in measures:
            X, y = self._source.fresh(d)
            record["true_error"] = share(winners(vote.tally(X)) != y)
            record["rounded_true_error"] = _errors_of(rounded, X, y)
        return Fit(record, vote)

    def _boost(self, split: Split, classes: int, progress: Progress) -> Any:
        settings = self._settings
        # With two classes, the loop's own mistakes spare a second pass over the training rows.
        follows = classes == 2 and not self._refit
        if self._refit:
            vote = self._refit.fit(split, classes)
        else:
            self._stream.seed(settings["seed"])
            options = {key: settings[key] for key in ("rounds", "learning_rate", "early_stop")}
            job = self._classifier, *split[:2], None, classes, self._stream, self._threads
            vote = boost_classifier(*job, **options, on_round=progress.observe if follows else None)
        if not follows:
            progress.replay(vote, split.X_train)
        return vote

    def _upstream(self) -> Upstream:
        settings = self._settings
        stated, negates = settings["learner"]["vc_dimension"], not settings["early_stop"]
        table = () if settings["recipe"] else self._source.divided.upstream()
        own = {"vc_dimension": stated, "negates": negates, "classes": self._source.classes}
        return Upstream(*table)._replace(**own)

    def _obstacle(self, repeat: int) -> str:
        """`auto` takes the settings that it chose on the training rows of the table's model."""
        if self._settings["learner"]["estimator"] == "auto" and not self._source.is_unseen(repeat):
            return "some of these test rows had a part in choosing the learner"
        return ""


def new_record(m: int, d: int, repeat: int, split: Split) -> dict[str, Any]:
    """What is known of a fit even if it gives no model."""
    baseline = share(split.y_test != constant_answer(split))
    sizes = {"m": m, "d": d, "repeat": repeat, "test_size": len(split.y_test)}
    return sizes | {"baseline_error": baseline}


def _errors_of(rounded: list[Any], X: Any, y: Any) -> list[float]:
    return [share(winners(model.tally(X)) != y) for model in rounded]
