"""The costly jobs. Their results live in a store, at paths that are their keys."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

from boostbound.config.datasets import HASTIE_FEATURES
from boostbound.config.experiments import Experiment, Series
from boostbound.config.settings import Settings
from boostbound.errors import UserError
from boostbound.plan.blocks import cut, fit_seconds
from boostbound.plan.inventory import Inventory, TableFacts
from boostbound.plan.task import KEY, Task
from boostbound.provenance import FITTING_PACKAGES

MAX_GENERATED_CELLS = 500_000_000
_BASE_MB = 700


class PlannedSeries(NamedTuple):
    labels: dict[str, Any]  # its values in the tables' columns, apart from the swept one
    blocks: list[Task]


class StorePlan:
    """`fetch` is called for a table whose file is missing, and may put it in place."""

    def __init__(
        self,
        settings: Settings,
        inventory: Inventory,
        versions: Mapping[str, str],
        fetch: Callable[[str], None],
    ) -> None:
        self.settings, self.inventory, self._fetch = settings, inventory, fetch
        self._versions = {package: versions[package] for package in FITTING_PACKAGES}
        self._folder = f"{settings.results}/store"
        self.recipe, self.table, self.ranking = map(
            cache, (self._recipe, self._table, self._ranking)
        )
        self._planned: dict[tuple[str, int], PlannedSeries] = {}

    def is_available(self, dataset: str) -> bool:
        if self.settings.datasets[dataset].generator:
            return True
        if self.inventory.table(dataset) is None:
            self._fetch(dataset)
        return self.inventory.table(dataset) is not None

    def facts(self, dataset: str) -> TableFacts:
        facts = self.inventory.table(dataset)
        assert facts, "only available tables are planned"
        return facts

    def series(self, name: str) -> list[PlannedSeries]:
        """An experiment's series, without those whose data is missing."""
        found = []
        for number, series in enumerate(self.settings.experiments[name].series()):
            if self.is_available(series.dataset):
                if (name, number) not in self._planned:
                    self._planned[name, number] = self._plan_series(name, series)
                found.append(self._planned[name, number])
        return found

    def _recipe(self, dataset: str) -> Task:
        recipe = self.settings.datasets[dataset].recipe(self.settings.seed)
        return Task("recipe", [f"{self._folder}/recipes/{KEY}.json"], recipe, self._versions)

    def _table(self, dataset: str) -> Task:
        facts, reading = self.facts(dataset), self.settings.datasets[dataset].reading()
        return Task(
            "prepare",
            [f"{self._folder}/tables/{KEY}.npz"],
            {"sha256": facts.sha256, "reading": reading, "seed": self.settings.seed},
            self._versions,
            files={"source": [facts.path] if facts.path else []},
            seconds=5 + _cells(facts) * 1e-6,
            memory_mb=_BASE_MB + _cells(facts) * 70e-6,
        )

    def _ranking(self, dataset: str) -> Task:
        facts, forest = self.facts(dataset), self.settings.ranking
        return Task(
            "rank",
            [f"{self._folder}/rankings/{KEY}.json"],
            forest.model_dump() | {"seed": self.settings.seed},
            self._versions,
            {"table": [self.table(dataset)]},
            seconds=5 + forest.trees * facts.train_rows * facts.features**0.5 * 2e-7,
            memory_mb=_BASE_MB + _cells(facts) * 16e-6,
        )

    def _plan_series(self, name: str, series: Series) -> PlannedSeries:
        experiment, dataset = (
            self.settings.experiments[name],
            self.settings.datasets[series.dataset],
        )
        try:
            d, test_size = self.check_sizes(experiment, series)
        except UserError as error:
            raise UserError(f"experiments.{name}.{error}") from None
        try:
            source = self.inventory.check_learner(series.learner)
        except UserError as error:
            raise UserError(f"experiments.{name}.learner: {error}") from None
        shared = self.settings.fitting(experiment, series)
        shared |= {"test_size": test_size, "learner_code": source}
        needs, table_cells = (
            {"recipe": [self.recipe(series.dataset)]} if dataset.generator else {},
            0,
        )
        if not dataset.generator:
            needs["table"], table_cells = (
                [self.table(series.dataset)],
                _cells(self.facts(series.dataset)),
            )
            if series.d:
                needs["ranking"] = [self.ranking(series.dataset)]

        axis, grid = "d" if experiment.sweep == "d" else "m", {"m": series.m, "d": d}
        true_error_seconds = 5e-4 * experiment.rounds * ("true_error" in experiment.measures)

        def cost(value: int) -> float:
            m, width = (value, d[0]) if axis == "m" else (series.m[0], value)
            return fit_seconds(series.learner, experiment.rounds, m, width) + true_error_seconds

        blocks = []
        for block in cut(grid[axis], series.step, experiment.repeats, cost):
            own = grid | {axis: block.values, "repeats": [block.repeats.start, block.repeats.stop]}
            cells = max(table_cells, (own["m"][-1] + (test_size or own["m"][-1])) * own["d"][-1])
            path, memory_mb = f"{self._folder}/fits/{KEY}.parquet", _BASE_MB + cells * 40e-6
            blocks.append(
                Task(
                    "train",
                    [path],
                    shared | own,
                    self._versions,
                    needs,
                    {},
                    block.seconds,
                    memory_mb,
                )
            )
        labels = {"dataset": series.dataset, "learner": series.learner.label}
        fixed = {key: values[0] for key, values in grid.items() if key != experiment.sweep}
        return PlannedSeries(labels | {"learning_rate": series.learning_rate} | fixed, blocks)

    def check_sizes(self, experiment: Experiment, series: Series) -> tuple[list[int], int | None]:
        """The values of d, and the test size if it is not m. Raises what the data cannot supply."""
        name, m, test_size = series.dataset, series.m[-1], experiment.test_size
        dataset = self.settings.datasets[name]
        if "coverage" in experiment.shown and dataset.generator != "make_hastie_10_2":
            raise UserError(f"views: coverage needs the true error, which {name} cannot give")
        fewest, most = 2, None
        if dataset.generator == "make_classification":
            fewest = dataset.n_informative + dataset.n_redundant + 1
        else:
            most = 1 + (HASTIE_FEATURES if dataset.generator else self.facts(name).features)
        d = series.d or ([most] if most else [])
        if not d:
            raise UserError(f"d: is missing, and {name} has no number of features of its own")
        if d[0] < fewest or (most and d[-1] > most):
            limits = f"from {fewest} to {most}" if most else f"of at least {fewest}"
            wrong = d[0] if d[0] < fewest else d[-1]
            raise UserError(f"d: {name} supplies d (features + 1) {limits}, not {wrong}")

        if dataset.generator:
            if test_size == "all":
                raise UserError(f"test_size: {name} is generated, so give a number")
            if (m + (test_size or m)) * d[-1] > MAX_GENERATED_CELLS:
                raise UserError(f"m: a draw would pass the limit of {MAX_GENERATED_CELLS:,} cells")
            return d, test_size
        facts = self.facts(name)
        test_size = facts.test_rows if test_size == "all" else test_size
        if m > facts.train_rows:
            raise UserError(f"m: {name} has {facts.train_rows:,} training rows, not {m:,}")
        if (test_size or m) > facts.test_rows:
            raise UserError(
                f"test_size: {name} has {facts.test_rows:,} test rows, not {test_size or m:,}"
            )
        return d, test_size


def _cells(facts: TableFacts) -> int:
    return (facts.train_rows + facts.test_rows) * facts.features
