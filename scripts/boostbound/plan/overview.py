"""The jobs that draw on several experiments: the paper, the claims, the summary and the report."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from boostbound import __version__
from boostbound.config import paper
from boostbound.config.views import VIEWS
from boostbound.errors import UserError
from boostbound.plan.outputs import ANALYSED, ExperimentPlan, figure_views, table_names
from boostbound.plan.task import Task


class Plan(ExperimentPlan):
    def _role(self, role: str) -> str:
        if not (name := getattr(self.settings.paper, role)):
            raise UserError(f"paper.{role}: names no experiment")
        return name

    def _of_roles(self, roles: Iterable[str]) -> tuple[dict[str, Any], dict[str, list[Task]]]:
        needs: dict[str, list[Task]] = {}
        for name in map(self._role, roles):
            over_rounds = self.settings.experiments[name].sweep == "rounds"
            needs |= self._reading(name, ["fits"] if over_rounds else ["fits", "bounds"])
        return {role: self._display(self._role(role), role) for role in roles}, needs

    def paper_figure(self, number: str) -> Task:
        displays, needs = self._of_roles(paper.FIGURES[number])
        settings = {"number": number, "experiments": list(displays.values())}
        return self._drawing("paper_figure", f"paper/figure{number}", settings, needs)

    def table1(self) -> Task:
        displays, needs = self._of_roles(["figure2", "figure3"])
        names = [f"paper/table1.{kind}" for kind in ("csv", "md", "tex")]
        return self._task("table1", names, {"experiments": list(displays.values())}, needs)

    def paper_figure_if_run(self, number: str) -> list[Task]:
        ready = all(self.runs(getattr(self.settings.paper, role)) for role in paper.FIGURES[number])
        return [self.paper_figure(number)] if ready else []

    def table1_if_run(self) -> list[Task]:
        ready = self.runs(self.settings.paper.figure2) and self.runs(self.settings.paper.figure3)
        return [self.table1()] if ready else []

    def claims(self) -> Task:
        displays, needs = self._of_roles(
            [role for role, name in self.settings.paper if self.runs(name)]
        )
        settings = {"roles": displays, "delta": self.settings.delta}
        return self._task("claims", ["claims.csv", "claims.md"], settings, needs)

    def summary(self) -> Task:
        if self.settings.summary is None:
            raise UserError("summary: is not set; `boostbound study` writes it")
        roles = dict(self.settings.summary)
        dataset = self.require(self._datasets([roles["rows"]])[0], generated=False)
        needs = {"description": [self.columns(dataset)]}
        for name in roles.values():
            needs |= self._reading(name, ["fits", "bounds"] if name == roles["rows"] else ["fits"])
        displays = {role: self._display(name) for role, name in roles.items()}
        settings = {"roles": displays, "delta": self.settings.delta}
        return self._task("summary", ["summary.json"], settings, needs)

    def report(self) -> Task:
        names = list(filter(self.runs, dict.fromkeys(self.settings.run)))
        claims = self.claims()
        needs = {"claims": [claims], "table1": self.table1_if_run()}
        experiments = []
        for name in names:
            experiment = self.settings.experiments[name]
            tables = [table for table in table_names(experiment) if table in ("fits", *ANALYSED)]
            needs |= {f"tables:{name}": [self.table(name, table) for table in tables]}
            figures = {stem: VIEWS[view].caption for stem, view in figure_views(experiment).items()}
            needs |= {f"{name}/{stem}": [self.figure(name, stem)] for stem in figures}
            listed = [(f"{name}/{stem}", caption) for stem, caption in figures.items()]
            experiments.append(self._display(name) | {"figures": listed})
        of_paper = {n: tasks for n in paper.FIGURES if (tasks := self.paper_figure_if_run(n))}
        needs |= {f"paper/{number}": tasks for number, tasks in of_paper.items()}
        needs |= {f"description:{table}": [self.columns(table)] for table in self._tables_of(names)}
        needs |= {f"ranking:{table}": [self.ranking(table)] for table in self._ranked(names)}
        subject = None
        if self.settings.summary and all(self.runs(name) for _, name in self.settings.summary):
            needs["summary"] = [self.summary()]
            entry = self.settings.datasets[self._datasets([self.settings.summary.rows])[0]]
            subject = Path(str(entry.path or entry.bundled)).name
        roles = claims.settings["roles"].values()
        datasets = self._datasets(self.settings.run)
        settings = {
            "subject": subject,
            "experiments": experiments,
            "paper_figures": [(f"paper/{number}", paper.CAPTIONS[number]) for number in of_paper],
            "departures": [display["name"] for display in roles if display["departures"]],
            "missing": [name for name in datasets if not self.store.is_available(name)],
            "tables": [
                {
                    "name": table,
                    "sha256": self.store.facts(table).sha256,
                    "ranking": f"ranking:{table}" if f"ranking:{table}" in needs else None,
                }
                for table in self._tables_of(names)
            ],
            "versions": {"boostbound": __version__, **self._versions},
            "resolved": self.settings.resolved(datasets),
        }
        return self._task("report", ["report.html"], settings, needs)
