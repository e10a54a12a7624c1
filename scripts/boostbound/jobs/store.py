"""The costly results. Each lies in the store under a key: a hash of all that it depends on."""

import json
import math
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from boostbound.boosting.base_learners import BASE_LEARNERS, FOR_TABLES
from boostbound.config.blocks import BLOCK_SECONDS, checked_sizes, cut
from boostbound.config.datasets import Dataset
from boostbound.config.experiments import Experiment, Learner, Series
from boostbound.config.grids import ALL_ROWS
from boostbound.config.settings import Settings
from boostbound.config.views import MEASURES
from boostbound.errors import UserError
from boostbound.files import digest
from boostbound.jobs.inventory import Inventory, TableFacts
from boostbound.jobs.receipts import is_damaged
from boostbound.provenance import SCRIPTS, fingerprint

_BASE_MB = 700
_SHARED = 14  # the start of a key, which is the same whatever the code and the measures
_THREADS = 4  # for a job so long that other cores would be left waiting
_REGISTRY = "boostbound.boosting.base_learners"


@dataclass(frozen=True)
class Stored:
    """As a rule's param it prints as what the job is told. Snakemake compares no dataclass."""

    pattern: str  # of its path
    dataset: str
    settings: Mapping[str, Any]
    code: Mapping[str, Any]
    seconds: float
    megabytes: float
    inputs: Mapping[str, str] = field(default_factory=dict)
    sources: Sequence[Path | None] = ()  # a table's files, of which only the hashes count
    threads: int = 1

    @cached_property
    def key(self) -> str:
        settings, inputs = dict(self.settings), [Path(each).name for each in self.inputs.values()]
        how = [settings.pop("measures", None), self.code]
        return digest([settings, inputs])[:_SHARED] + digest(how)[_SHARED:]

    @property
    def path(self) -> str:
        return self.pattern.format(key=self.key)

    def mem_mb(self, attempt: int) -> int:
        return math.ceil(_BASE_MB + self.megabytes) * attempt

    def minutes(self, attempt: int) -> int:
        """With room for compiling, and for a node that is several times slower."""
        return math.ceil(3 + 5 * self.seconds / 60) * 2 ** (attempt - 1)

    def __str__(self) -> str:
        stored = {"key": self.key, "dataset": self.dataset}
        sources = {"sources": [each and str(each) for each in self.sources]} if self.sources else {}
        settings = {**self.settings, **sources}
        return json.dumps({"settings": settings, "code": self.code, "stored": stored})


@dataclass(frozen=True)
class Command:
    """The start of a costly rule's command. Moving the clone must retrain nothing."""

    python: str
    script: str

    def __str__(self) -> str:
        # Under conda, the script's own folder is its only way to the library.
        return shlex.join(["env", "PYTHONSAFEPATH=", self.python, str(SCRIPTS / self.script)])


class StoredSeries(NamedTuple):
    labels: dict[str, Any]  # its values in the tables' columns, apart from a swept m or d
    blocks: list[Stored]


class Store:
    """Only the `main` process removes a damaged result, as it alone decides what runs."""

    def __init__(
        self, settings: Settings, inventory: Inventory, main: bool = True, conda: bool = False
    ) -> None:
        self.settings, self.inventory, self._main = settings, inventory, main
        self._code = cache(partial(fingerprint, pinned=conda))
        self.table, self.ranking = cache(self._table), cache(self._ranking)
        self._series = cache(self._cut_series)
        self._known: dict[str, Stored] = {}
        self.TABLE = f"{settings.results}/store/tables/{{key}}.npz"
        self.RANKING = f"{settings.results}/store/rankings/{{key}}.json"
        self.MODEL = f"{settings.results}/store/models/{{key}}.json"
        self.BLOCK = f"{settings.results}/store/fits/{{key}}.parquet"
        self._stored_fits = {path.name[:_SHARED] for path in Path(self.BLOCK).parent.glob("*")}

    def is_available(self, dataset: str) -> bool:
        return bool(self.settings.datasets[dataset].generator or self.inventory.table(dataset))

    def facts(self, dataset: str) -> TableFacts:
        facts = self.inventory.table(dataset)
        assert facts, "only available tables are planned"
        return facts

    def series(self, name: str) -> list[StoredSeries]:
        """An experiment's series, without those whose data is missing."""
        listed = enumerate(self.settings.experiments[name].series)
        found = [self._series(name, n) for n, each in listed if self.is_available(each.dataset)]
        if len({tuple(each.labels.values()) for each in found}) < len(found):
            raise UserError(f"experiments.{name}: two series come to the same m and d; remove one")
        return found

    def drawing(self, dataset: Dataset, d: Sequence[int] | None) -> tuple[Any, dict[str, Any]]:
        """The shape of a generator of the user's own, and what that adds to its recipe."""
        try:
            shape = self.inventory.generator(dataset, d[-1] if d else None)
        except UserError as error:
            raise UserError(f"dataset: {error}") from None
        return shape, {"classes": shape.classes} if shape else {}

    def find(self, key: str) -> Stored | None:
        """A cluster job knows only its key, so it plans until it meets that."""
        planning = self.plan_all()
        while key not in self._known and next(planning, None):
            pass
        return self._known.get(key)

    def plan_all(self) -> Iterator[Stored]:
        """Each result that the settings use, as far as they can be planned."""
        for name in [*self.settings.run, *self.settings.experiments]:
            with suppress(UserError):
                yield from (block for each in self.series(name) for block in each.blocks)
        for name, dataset in self.settings.datasets.items():
            with suppress(UserError):
                if not dataset.generator and self.is_available(name):
                    yield from (self.table(name), self.ranking(name))
                    if self.settings.summary and name == self.settings.subject:
                        yield self.subject_model()
        yield from [each for each in self._known.values() if each.pattern == self.MODEL]

    def model(self, experiment: Experiment, series: Series) -> Stored:
        """That of the series' learner, on all the training rows."""
        facts, name = self.facts(series.dataset), series.learner.estimator
        settings: dict[str, Any] = {"recipe": self.settings.recipe(experiment, series)}
        settings["delta"] = self.settings.delta if name == "scorecard" else None
        settings["learner_code"], modules = self._learner_code(series.learner)
        settings["plugins"] = self.inventory.plugin_digests(series.learner.estimator)
        unused = (_REGISTRY,) * bool(series.learner.entry or name in FOR_TABLES)
        code, size = self._code("fit_model", modules, unused), _model_size(facts)
        inputs = {"table": self.table(series.dataset).path}
        model = Stored(self.MODEL, series.dataset, settings, code, *size, inputs, threads=_THREADS)
        return self._planned(model)

    def subject_model(self) -> Stored:
        assert self.settings.summary
        experiment = self.settings.experiments[self.settings.summary.rows]
        return self.model(experiment, experiment.series[0])

    def _planned(self, result: Stored) -> Stored:
        if self._main and is_damaged(Path(result.path)):
            Path(result.path).unlink()
        return self._known.setdefault(result.key, result)

    def _table(self, dataset: str) -> Stored:
        facts = self.facts(dataset)
        settings = self.settings.preparation(dataset, facts.sha256, facts.test_sha256)
        size = 5 + facts.cells * 1e-6, facts.cells * 70e-6
        code = self._code("prepare", (), (_REGISTRY,))
        return self._planned(Stored(self.TABLE, dataset, settings, code, *size, {}, facts.paths))

    def _ranking(self, dataset: str) -> Stored:
        facts, forest = self.facts(dataset), self.settings.ranking
        settings = forest.model_dump() | {"seed": self.settings.seed}
        size = 5 + forest.trees * facts.train_rows * facts.features**0.5 * 2e-7, facts.cells * 16e-6
        code, inputs = self._code("rank", (), (_REGISTRY,)), {"table": self.table(dataset).path}
        threads = _THREADS if size[0] > BLOCK_SECONDS else 1
        ranking = Stored(self.RANKING, dataset, settings, code, *size, inputs, threads=threads)
        return self._planned(ranking)

    def _cut_series(self, name: str, number: int) -> StoredSeries:
        experiment = self.settings.experiments[name]
        series = experiment.series[number]
        dataset = self.settings.dataset_of(series)
        facts = None if dataset.generator else self.facts(series.dataset)
        if facts and self.settings.summary and name in self.settings.summary.roles.values():
            series = _within(series, facts)
        try:
            shape, drawn = (facts, {}) if facts else self.drawing(dataset, series.d)
            d, test_size = checked_sizes(experiment, series, dataset, shape)
        except UserError as error:
            raise UserError(f"experiments.{name}.{error}") from None
        if facts and series.m[-1] == ALL_ROWS:
            series = series._replace(m=sorted({*series.m[:-1], facts.train_rows}))
        shared = self.settings.fitting(experiment, series)
        shared["test_size"] = test_size
        shared["recipe"] = shared["recipe"] and shared["recipe"] | drawn
        try:
            shared["learner_code"], _ = self._learner_code(series.learner)
        except UserError as error:
            raise UserError(f"experiments.{name}.learner: {error}") from None
        own = map(self.inventory.plugin_digests, (series.learner.estimator, dataset.generator))
        shared["plugins"] = dict(item for each in own for item in each.items())
        inputs = {"table": self.table(series.dataset).path} if facts else {}
        if facts and series.d:
            inputs["ranking"] = self.ranking(series.dataset).path
        if facts and _is_whole(experiment, series, facts, test_size):
            shared["whole"] = True
        elif series.learner.estimator == "auto":
            inputs["model"] = self.model(experiment, series).path

        blocks, code = [], self._training_code(series, experiment.measures)
        for grid, seconds in cut(experiment, series, d):
            rows = grid["m"][-1] + (test_size or grid["m"][-1])
            megabytes = max(facts.cells if facts else 0, rows * grid["d"][-1]) * 40e-6
            if facts and "whole" in shared:
                each, megabytes = _model_size(facts)
                seconds = each * len(range(*grid["repeats"]))
            block = Stored(
                self.BLOCK, series.dataset, shared | grid, code, seconds, megabytes, inputs
            )
            entry = series.learner.entry
            if entry and grid["m"][0] >= entry.threaded_from and seconds > BLOCK_SECONDS:
                block = replace(block, threads=_THREADS)
            blocks.append(self._serving(block, series))
        return StoredSeries(_labels(experiment, series, d), blocks)

    def _learner_code(self, learner: Learner) -> tuple[Any, tuple[str, ...]]:
        """What stands for the learner in a key, and the modules that it loads by name."""
        source = self.inventory.check_learner(learner)
        if learner.entry:
            entry = learner.entry._asdict() | {"seconds": None, "threaded_from": None}
            return entry, (learner.entry.module,)
        kin = (
            ()
            if learner.estimator in FOR_TABLES
            else {each.module for each in BASE_LEARNERS.values()}
        )
        return source, tuple(sorted(kin))

    def _training_code(self, series: Series, measures: Sequence[str]) -> dict[str, Any]:
        learner, dataset = series.learner, self.settings.datasets[series.dataset]
        unused = {
            _REGISTRY: bool(learner.entry),  # as that entry is in the block's settings
            "boostbound.bounds.rounding": "certificates" not in measures,
            "boostbound.experiments.sampling": dataset.generator,
            "boostbound.experiments.own_generators": dataset.kind != "own",
            "boostbound.study.whole_model": learner.estimator not in FOR_TABLES,
            "boostbound.study.refitting": learner.estimator not in FOR_TABLES,
        }
        return self._code(
            "train", self._learner_code(learner)[1], tuple(filter(unused.get, unused))
        )

    def _serving(self, block: Stored, series: Series) -> Stored:
        """The block itself, or one in the store that has the same fits with more measures."""
        needed = block.settings["measures"]
        others = sorted(MEASURES - set(needed))
        sizes = range(len(others) + 1) if block.key[:_SHARED] in self._stored_fits else []
        for extra in (each for size in sizes for each in combinations(others, size)):
            measures = sorted([*needed, *extra])
            settings = {**block.settings, "measures": measures}
            wider = replace(block, settings=settings, code=self._training_code(series, measures))
            if Path(self._planned(wider).path).exists():
                return wider
        return self._planned(block)


def _model_size(table: TableFacts) -> tuple[float, float]:
    """The rough seconds and megabytes of one model of all its training rows."""
    return 10 + table.cells * 2e-5, table.cells * 60e-6


def _is_whole(
    experiment: Experiment, series: Series, table: TableFacts, test_size: int | None
) -> bool:
    """Whether each fit is the table's own model, made afresh for the sake of its certificates."""
    uses_all = list(series.m) == [table.train_rows] and test_size == table.test_rows
    is_certified = experiment.measures == ["certificates"]
    return series.learner.estimator in FOR_TABLES and is_certified and uses_all and not series.d


def _within(series: Series, table: TableFacts) -> Series:
    """A study's grids were made for its table as it then was, so they end where the table does."""
    d = series.d and sorted({min(each, table.features + 1) for each in series.d})
    if series.m[-1] <= table.train_rows and d == (series.d and list(series.d)):
        return series
    return series._replace(m=sorted({min(each, table.train_rows) for each in series.m}), d=d)


def _labels(experiment: Experiment, series: Series, d: Sequence[int]) -> dict[str, Any]:
    sizes = {"m": series.m[0], "d": d[0]}
    return experiment.labels(series) | {key: sizes[key] for key in "md" if key != experiment.sweep}
