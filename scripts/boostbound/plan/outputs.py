"""The tables and figures of one experiment or one data set. They have fixed paths."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from boostbound.config import paper
from boostbound.config.experiments import Experiment
from boostbound.config.views import VIEWS
from boostbound.errors import UserError
from boostbound.plan.store import StorePlan
from boostbound.plan.task import Task

FORMATS = ("png", "pdf", "svg")
GATHERED, BOUNDED = ("fits", "curves", "margins"), ("bounds", "margin_terms")
ANALYSED = ("coverage", "informative")


class ExperimentPlan:
    def __init__(self, store: StorePlan, versions: Mapping[str, str]) -> None:
        self.store, self.settings, self._versions = store, store.settings, versions
        self._tables: dict[tuple[str, str], Task] = {}

    def _task(
        self,
        script: str,
        names: Iterable[str],
        settings: Mapping[str, Any],
        needs: Mapping[str, Sequence[Task]],
    ) -> Task:
        paths = [f"{self.settings.results}/{name}" for name in names]
        return Task(script, paths, settings, self._versions, needs)

    def _drawing(
        self, script: str, stem: str, settings: dict[str, Any], needs: Mapping[str, Sequence[Task]]
    ) -> Task:
        style = {"style": self.settings.style.model_dump()}
        return self._task(script, [f"{stem}.{kind}" for kind in FORMATS], settings | style, needs)

    # What can be built

    def missing_message(self, dataset: str) -> str:
        entry = self.settings.datasets[dataset]
        message = f"The data set {dataset} is missing. Put its file, or a zip of it, at\n"
        message += f"  {Path(str(entry.path)).absolute()}\n"
        if entry.urls:
            why = "offline is true" if self.settings.offline else "no address answered"
            message += f"It was not downloaded, as {why}. It is at\n"
            message += "".join(f"  {url}\n" for url in entry.urls)
        return message + "The same command then builds only the rest."

    def require(self, dataset: str, generated: bool) -> str:
        if bool(self.settings.datasets[dataset].generator) != generated:
            raise UserError(f"The data set {dataset} is {'a table' if generated else 'generated'}.")
        if not self.store.is_available(dataset):
            raise UserError(self.missing_message(dataset))
        return dataset

    def runs(self, experiment: str | None) -> bool:
        return experiment in self.settings.run and bool(self.store.series(str(experiment)))

    def _datasets(self, experiments: Iterable[str]) -> list[str]:
        entries = (self.settings.experiments[name] for name in experiments)
        return list(dict.fromkeys(series.dataset for each in entries for series in each.series()))

    def _tables_of(self, experiments: Iterable[str]) -> list[str]:
        return [
            name
            for name in self._datasets(experiments)
            if not self.settings.datasets[name].generator and self.store.is_available(name)
        ]

    # One experiment

    def table(self, experiment: str, table: str) -> Task:
        if (experiment, table) not in self._tables:
            self._tables[experiment, table] = self._plan_table(experiment, table)
        return self._tables[experiment, table]

    def _plan_table(self, name: str, table: str) -> Task:
        experiment, series = self.settings.experiments[name], self.store.series(name)
        if not series:
            raise UserError(self.missing_message(self._datasets([name])[0]))
        if table not in table_names(experiment):
            raise UserError(f"{name} has only the tables {', '.join(table_names(experiment))}.")
        paths, settings = [f"{name}/{table}.csv"], {"table": table, **self._resolved(name)}
        if table not in GATHERED:
            settings |= {"delta": self.settings.delta, "published_rho": experiment.published_rho}
        if table in ANALYSED:
            settings["sweep"] = experiment.sweep
            return self._task("analyse", paths, settings, {"bounds": [self.table(name, "bounds")]})
        settings["labels"] = [each.labels for each in series for _ in each.blocks]
        settings["all_certificates"] = "certificates" in experiment.measures
        blocks = {"blocks": [block for each in series for block in each.blocks]}
        return self._task("gather" if table in GATHERED else "bounds", paths, settings, blocks)

    def _resolved(self, name: str) -> dict[str, Any]:
        """The settings behind an experiment's fits, to be saved beside its tables."""
        shown_only = {"published_rho", "trend_order", "views"}
        experiment = self.settings.experiments[name].model_dump(by_alias=True, exclude=shown_only)
        datasets, seed = {}, self.settings.seed
        for dataset in filter(self.store.is_available, self._datasets([name])):
            entry = self.settings.datasets[dataset]
            if entry.generator:
                datasets[dataset] = entry.recipe(seed)
            else:
                datasets[dataset] = {**self.store.table(dataset).settings, "scale": entry.scale}
        resolved = {"experiment": experiment, "datasets": datasets, "seed": seed}
        if any("ranking" in each.blocks[0].needs for each in self.store.series(name)):
            resolved["ranking"] = self.settings.ranking.model_dump()
        return resolved

    def _display(self, name: str, role: str | None = None) -> dict[str, Any]:
        """The settings of a `study.results.Results`."""
        experiment, tables = self.settings.experiments[name], self._tables_of([name])
        display = experiment.model_dump(include={"sweep", "published_rho", "trend_order"})
        series = [each.labels for each in self.store.series(name)]
        display |= {"name": name, "series": series, "tables": tables}
        if role:
            hashes = {table: self.store.facts(table).sha256 for table in tables}
            display["departures"] = paper.departures(self.settings, role, hashes)
        return display

    def _reading(self, name: str, tables: Iterable[str]) -> dict[str, list[Task]]:
        """The inputs of a `Results`: some tables, and the curves wherever rounds are swept."""
        curves = ["curves"] * (self.settings.experiments[name].sweep == "rounds")
        return {f"tables:{name}": [self.table(name, table) for table in (*tables, *curves)]}

    def figure(self, name: str, stem: str) -> Task:
        views = figure_views(self.settings.experiments[name])
        if stem not in views:
            raise UserError(f"{name} has only the figures {', '.join(views)}.")
        needs = self._reading(name, VIEWS[views[stem]].tables)
        settings = {"experiment": self._display(name), "view": views[stem]}
        settings["title"] = f"{name}: {VIEWS[views[stem]].title}"
        return self._drawing("figure", f"{name}/{stem}", settings, needs)

    def experiment(self, name: str) -> list[Task]:
        experiment = self.settings.experiments[name]
        tasks = [self.table(name, table) for table in table_names(experiment)]
        tasks += [self.figure(name, stem) for stem in figure_views(experiment)]
        tasks += [self.columns(table) for table in self._tables_of([name])]
        return tasks + [self.ranking(table) for table in self._ranked([name])]

    def _ranked(self, experiments: Iterable[str]) -> list[str]:
        series = [each for name in experiments for each in self.store.series(name)]
        ranked = [each.labels["dataset"] for each in series if "ranking" in each.blocks[0].needs]
        return list(dict.fromkeys(ranked))

    # One data set

    def columns(self, dataset: str) -> Task:
        names = [f"datasets/{dataset}/{name}" for name in ("description.json", "columns.csv")]
        table = self.store.table(self.require(dataset, generated=False))
        return self._task("list_columns", names, {}, {"table": [table]})

    def ranking(self, dataset: str) -> Task:
        names = [f"datasets/{dataset}/ranking.{kind}" for kind in (*FORMATS, "csv")]
        settings = {"dataset": dataset, "style": self.settings.style.model_dump()}
        ranking = self.store.ranking(self.require(dataset, generated=False))
        return self._task("show_ranking", names, settings, {"ranking": [ranking]})

    def draw(self, dataset: str, m: str, d: str, repeat: str) -> Task:
        recipe = self.store.recipe(self.require(dataset, generated=True))
        one_fit = Experiment.model_validate({"dataset": dataset, "sweep": "m", "m": m, "d": d})
        self.store.check_sizes(one_fit, one_fit.series()[0])
        settings = {"m": int(m), "d": int(d), "repeat": int(repeat)}
        name = f"datasets/{dataset}/m{m}_d{d}_repeat{repeat}.csv"
        return self._task("draw", [name], settings, {"recipe": [recipe]})


def table_names(experiment: Experiment) -> list[str]:
    names = ["fits", "bounds"] + ["curves"] * (experiment.sweep == "rounds")
    names += [table for view in experiment.shown for table in VIEWS[view].tables]
    return list(dict.fromkeys(names))


def figure_views(experiment: Experiment) -> dict[str, str]:
    """Each figure's file name, and the view that it shows."""
    first, *others = experiment.shown
    return {"figure": first} | {view: view for view in others}
