"""The whole of the settings."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from boostbound.config import base
from boostbound.config.axes import OF_GENERATOR
from boostbound.config.base import Count, Name, PluginName, Positive, Section, Seed, Text, suggest
from boostbound.config.datasets import Dataset
from boostbound.config.experiments import Experiment, Learner, Series
from boostbound.config.grids import MAX_ROUNDS
from boostbound.errors import UserError
from boostbound.learners.registry import DEFAULT_LEARNER, learner_settings
from boostbound.promise.defaults import DELTA, SEED, usual_test_share

MAX_EXPERIMENTS = 200
# This validator does nothing but tell the schema that a learner may also be given by name.
OneLearner = Annotated[Learner, BeforeValidator(lambda x: x, json_schema_input_type=Learner | str)]
# An experiment is a target and a folder, so it cannot share a name with a rule or another folder.
RESERVED_NAMES = frozenset({
    "all", "analyse", "bounds", "claims", "datasets", "download", "draw", "figure",
    "figures", "gather", "list_columns", "logs", "paper", "paper_figure", "prepare",
    "prune", "rank", "report", "show_ranking", "store", "summary", "table1", "tables", "train",
    "fit_folds", "fit_model", "save_model", "tabulate_sweep", "write_report",
    "benchmark_figure", "benchmark_report", "benchmark_table",
})  # fmt: skip


class Ranking(Section):
    """`ranking`: the random forest that orders a table's features on its training rows."""

    trees: Count = 1000
    """The number of trees."""
    leaves: Annotated[Count, Field(ge=2)] = 30
    """The most leaves that a tree may have."""


class Style(Section):
    """`style`: the look of the figures."""

    dpi: Annotated[Count, Field(ge=30, le=1200)] = 150
    """The resolution of PNG files."""
    font_scale: Annotated[Positive, Field(le=3)] = 1.0
    """The size of all text."""


class Paper(Section):
    """`paper`: which experiment makes each of the paper's figures and tests each claim."""

    figure1: Name | None = None
    """A sweep over rounds."""
    figure2: Name | None = None
    """A sweep over m, and the left half of Table 1."""
    figure3: Name | None = None
    """A sweep over d, and the right half of Table 1."""
    figure4_left: Name | None = None
    """A sweep over d on real data."""
    figure4_right: Name | None = None
    """A sweep over m on real data."""
    figure1_replicated: Name | None = None
    """Figure 1 on other draws. Verdicts use this role and those below. Each repeat is a trial."""
    figure2_replicated: Name | None = None
    """Figure 2 on a thinner grid, many times over. It also gives Table 1's spread."""
    figure3_replicated: Name | None = None
    """The same for Figure 3."""
    figure3_replicated_large: Name | None = None
    """The same for further series of Figure 3, which cost more and so have fewer repeats."""
    figure4_replicated: Name | None = None
    """The same for Figure 4's sweep over m."""
    figure1_as_written: Name | None = None
    """Figure 1 replicated without the early stop."""
    figure3_as_written: Name | None = None
    """Figure 3 replicated at the text's `class_sep`."""
    article: Name | None = None
    """An experiment with the `loss` view, for the claims about the exponential loss."""


class Model(Section):
    """`model`: the model of one table, with its promise. Its defaults are those of `fit`."""

    dataset: Name
    """A table in `datasets`. Unless that gives a `test`, the model holds out what `fit` would."""
    learner: OneLearner = Field(DEFAULT_LEARNER, validate_default=True)
    """Any [learner](#learner)."""
    recall: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Set the model's threshold so that its recall is at least this, with probability 1 - delta."""
    rounds: Annotated[Count, Field(le=MAX_ROUNDS)] | None = None
    """AdaBoost's most rounds. Defaults to 200, or to 50 for a plugin or an import path."""
    learning_rate: Positive = 1.0
    """AdaBoost's factor on every step."""
    early_stop: bool = True
    """Stop AdaBoost at a base learner that is no better than chance."""


class Benchmark(Section):
    """`benchmark`: the experiments behind that target. Its defaults are `config.benchmark.yaml`."""

    experiments: Annotated[list[Name], BeforeValidator(base.as_list)] = []
    """The experiments in its table. Each has the `certificates` view, and one m for each series."""
    letter: Name | None = None
    """A sweep over rounds with one series and the `margins` view, as in Schapire et al. 1998."""


# The figure that each role runs again on a thinner grid.
REPLICATED = {
    "figure1_replicated": "figure1",
    "figure2_replicated": "figure2",
    "figure3_replicated": "figure3",
    "figure3_replicated_large": "figure3",
    "figure4_replicated": "figure4_right",
}
# The sweep, and any view, that an experiment needs to fill each role.
_ROLES = {
    "paper.figure1": ("rounds", None),
    "paper.figure2": ("m", None),
    "paper.figure3": ("d", None),
    "paper.figure4_left": ("d", None),
    "paper.figure4_right": ("m", None),
    "paper.figure1_replicated": ("rounds", None),
    "paper.figure2_replicated": ("m", None),
    "paper.figure3_replicated": ("d", None),
    "paper.figure3_replicated_large": ("d", None),
    "paper.figure4_replicated": ("m", None),
    "paper.figure1_as_written": ("rounds", None),
    "paper.figure3_as_written": ("d", None),
    "paper.article": ("rounds", None),
    "benchmark.letter": ("rounds", "margins"),
}


class Settings(Section):
    """The top level."""

    run: Annotated[list[Name], BeforeValidator(base.as_list)] = []
    """The experiments that `all` builds."""
    delta: Annotated[float, Field(gt=0, lt=1)] = DELTA
    """Each certificate holds with probability 1 - delta."""
    bounds: Annotated[list[PluginName], BeforeValidator(base.as_list)] = []
    """Bounds of [your own](workbench.md), which every experiment gets."""
    seed: Seed = SEED
    """Seeds the split, the model and the ranking, and is the default `data_seed`."""
    offline: bool = False
    """Never touch the network."""
    results: Annotated[Text, Field(min_length=1)] = "results"
    """The folder for every output and log."""
    datasets: dict[Name, Dataset] = {}
    """Data sets by name."""
    model: Model | None = None
    """The model of one table, which `all` then builds. `boostbound study` writes this."""
    experiments: Annotated[dict[Name, Experiment], Field(max_length=MAX_EXPERIMENTS)] = {}
    """Experiments by name. Each name is also a target."""
    ranking: Ranking = Ranking()
    """How features are ranked."""
    style: Style = Style()
    """The look of the figures."""
    paper: Paper = Paper()
    """The experiments behind the paper's figures and claims."""
    benchmark: Benchmark = Benchmark()
    """The experiments behind the target `benchmark`."""

    @field_validator("results")
    @classmethod
    def _plain_folder(cls, folder: str) -> str:
        if set(folder) & set("{}"):
            raise ValueError("Snakemake would read the braces as a wildcard")
        if Path(folder) == Path():
            raise ValueError("name a folder of its own")
        return Path(folder).expanduser().as_posix()

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for section in ("datasets", "experiments"):
            folders = [name.lower() for name in getattr(self, section)]
            if len(set(folders)) < len(folders):
                raise ValueError(f"{section}: two names differ only in letter case")
        for name in self.run:
            self._experiment("run", name)
        for name in self.benchmark.experiments:
            if "certificates" not in self._experiment("benchmark.experiments", name).shown:
                raise ValueError(f"benchmark.experiments: {name} needs the certificates view")
        for name, experiment in self.experiments.items():
            if name.lower() in RESERVED_NAMES:
                raise ValueError(f"experiments.{name}: that is the name of a target; pick another")
            for dataset in set(experiment.datasets) - set(self.datasets):
                hint = suggest(dataset, list(self.datasets))
                raise ValueError(f"experiments.{name}.dataset: unknown data set {dataset}; {hint}")
            try:
                for series in experiment.series if experiment.vary else []:
                    self.dataset_of(series)
            except ValueError as error:
                raise ValueError(f"experiments.{name}.{error}") from None
        if self.model:
            tables = [name for name, dataset in self.datasets.items() if not dataset.generator]
            if (name := self.model.dataset) not in tables:
                raise ValueError(f"model.dataset: {name} is no table; {suggest(name, tables)}")
        for role, (sweep, view) in _ROLES.items():
            section, key = role.split(".")
            if name := getattr(getattr(self, section), key, ""):
                experiment = self._experiment(role, name)
                if experiment.sweep != sweep or (view and view not in experiment.shown):
                    needs = f"a sweep over {sweep}" + (f" with the {view} view" if view else "")
                    raise ValueError(f"{role}: needs {needs}, which {name} is not")
                if experiment.vary or not isinstance(experiment.rounds, int):
                    raise ValueError(
                        f"{role}: {name} has vary or several rounds; set the role null"
                    )
                if section != "paper" and len(experiment.series) > 1:
                    raise ValueError(f"{role}: {name} has several series; set {section}: null")
        return self

    @property
    def table_model(self) -> Model:
        if self.model is None:
            raise UserError("The setting model is missing. `boostbound study` writes it.")
        return self.model

    def dataset_of(self, series: Series) -> Dataset:
        dataset = self.datasets[series.dataset]
        return dataset.with_varied(series.varied, OF_GENERATOR) if series.varied else dataset

    def fitting(self, experiment: Experiment, series: Series) -> dict[str, Any]:
        """All that a series' fits depend on, apart from their rows."""
        dataset = self.dataset_of(series)
        learner = learner_settings(
            series.learner.model_dump(),
            self.seed,
            rounds=series.rounds,
            learning_rate=series.learning_rate,
            early_stop=series.varied.get("early_stop", experiment.early_stop),
            scale=dataset.scale and not dataset.generator,
        )
        drawing = dataset.drawing(self.seed) | {"replication": experiment.replication}
        return {
            "learner": learner,
            "measures": experiment.measures,
            "generator": drawing if dataset.generator else None,
            "margin_rounds": experiment.margin_rounds,
            "resplit": dataset.resplit,
            "ranking": self.ranking.model_dump() if dataset.resplit and series.d else None,
        }

    def model_fitting(self) -> dict[str, Any]:
        """All that the fit of the table's model depends on, apart from its table."""
        model = self.table_model
        dataset = self.datasets[model.dataset]
        offered = model.model_dump() | {"scale": dataset.scale, "delta": self.delta}
        learner = learner_settings(offered.pop("learner"), self.seed, **offered)
        is_given = "test" in dataset.model_fields_set
        share = dataset.reading()["test"] if is_given else usual_test_share(model.recall)
        return {"learner": learner, "test": share}

    def request(self, sha256: str, test_sha256: str | None) -> dict[str, Any]:
        """The `promise.description.Request` of the table's model."""
        header = self.datasets[self.table_model.dataset].header
        asked = {"delta": self.delta, "recall": self.table_model.recall, "header": header}
        hashes = {"sha256": sha256, "test_sha256": test_sha256}
        return {"learner": self.model_fitting()["learner"], **asked, **hashes}

    def preparation(self, dataset: str, sha256: str, test_sha256: str | None) -> dict[str, Any]:
        """All that a prepared table depends on."""
        hashes = {"sha256": sha256, "test_sha256": test_sha256}
        return hashes | {"reading": self.datasets[dataset].reading(), "seed": self.seed}

    def resolved(self, datasets: list[str]) -> dict[str, Any]:
        """What `run` depends on, with defaults filled in, as a config that would repeat it."""
        unused = {"benchmark", "offline", "results"}
        shown = self.model_dump(by_alias=True, exclude_none=True, exclude=unused)
        shown["experiments"] = {name: shown["experiments"][name] for name in self.run}
        shown["datasets"] = {name: self.datasets[name].applicable() for name in datasets}
        if self.model and "test" not in self.datasets[name := self.model.dataset].model_fields_set:
            shown["datasets"].get(name, {}).pop("test", None)  # the model has another default
        return shown

    def _experiment(self, setting: str, name: str) -> Experiment:
        if name not in self.experiments:
            hint = suggest(name, list(self.experiments))
            raise ValueError(f"{setting}: unknown experiment {name}; {hint}")
        return self.experiments[name]
