"""The plan in the form that Snakemake's rules take: functions of their wildcards."""

import atexit
import math
import re
import shlex
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from boostbound.config.loading import load_settings
from boostbound.errors import UserError
from boostbound.plan.blocks import BLOCK_SECONDS
from boostbound.plan.inventory import NOTES, Inventory
from boostbound.plan.overview import Plan
from boostbound.plan.store import StorePlan
from boostbound.plan.targets import Part, everything, listing, target_parts
from boostbound.plan.task import Task
from boostbound.plan.tickets import Issued, TicketOffice
from boostbound.provenance import ALL_PACKAGES, SCRIPTS, installed_version

_PINS = SCRIPTS.parent / "envs" / "jobs.yaml"
FIRST, _EARLY = 1_000_000, 500_000


@dataclass(frozen=True)
class Command:
    """A dataclass, as Snakemake does not compare those: moving the folder must rerun nothing."""

    python: str
    script: str

    def __str__(self) -> str:
        return shlex.join([self.python, str(SCRIPTS / "start.py"), self.script])


class Bridge:
    """`ancient` is Snakemake's, and `await_download` is the `get` of its download checkpoint."""

    def __init__(
        self,
        config: Mapping[str, Any],
        *,
        main_process: bool,
        under_conda: bool,
        ancient: Callable[[str], Any],
        await_download: Callable[..., Any] | None,
    ) -> None:
        self._ancient = ancient
        self._await_download = await_download if main_process else None
        self._python = "python" if under_conda else sys.executable
        self._office = TicketOffice(NOTES / "tickets", writes=main_process)
        self._tasks: dict[str, Task] = {}  # by first output
        self._missing: set[str] = set()
        self._attempt = uuid.uuid4().hex  # every run tries its downloads again
        self._planning_ahead = True  # so a missing table is neither fetched nor reported
        self._early: set[str] = set()
        with self._plain_errors():
            self.settings = load_settings(config)
            versions = _job_versions(under_conda)
            inventory = Inventory(self.settings, NOTES)
            self.plan = Plan(StorePlan(self.settings, inventory, versions, self._fetch), versions)
            if main_process:
                # Any fault shows now, before training, whichever target was asked for.
                for name in self.settings.run:
                    series = self.plan.store.series(name)
                    if name == self.settings.paper.figure1:
                        self._early = {block.key for each in series for block in each.blocks}
                atexit.register(self._say_what_is_missing)
        self._planning_ahead = False

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            self._missing.clear()
            # Snakemake wraps an ordinary exception in a traceback, and drops an exit's message.
            atexit.register(print, f"boostbound: {error}", file=sys.stderr)
            raise SystemExit(1) from None

    # Missing data

    def _fetch(self, dataset: str) -> None:
        if self._planning_ahead:
            return
        if (
            self._await_download
            and self.settings.datasets[dataset].urls
            and not self.settings.offline
        ):
            self._await_download(attempt=self._attempt, dataset=dataset)
        self._missing.add(dataset)

    def download(self, wildcards: Any) -> Task:
        dataset = self.settings.datasets[wildcards.dataset]
        marker = f"{NOTES}/downloads/{wildcards.attempt}/{wildcards.dataset}"
        return Task(
            "download", [marker], dataset.model_dump(include={"path", "urls", "sha256"}), {}
        )

    def _say_what_is_missing(self) -> None:
        shutil.rmtree(NOTES / "downloads" / self._attempt, ignore_errors=True)
        for dataset in sorted(self._missing):
            if self.plan.store.inventory.table(dataset) is None:
                print(f"\n{self.plan.missing_message(dataset)}", file=sys.stderr)

    # Directives

    def command(self, script: str) -> Command:
        return Command(self._python, script)

    def inputs(self, find: Callable[[Any], Task]) -> Callable[[Any], dict[str, Any]]:
        def inputs(wildcards: Any) -> dict[str, Any]:
            with self._plain_errors():
                return self._inputs(self._issue(find(wildcards)), stored=False)

        return inputs

    def stored_inputs(self, pattern: str) -> Callable[[Any], dict[str, Any]]:
        def inputs(wildcards: Any) -> dict[str, Any]:
            with self._plain_errors():
                return self._inputs(self._stored(pattern, wildcards), stored=True)

        return inputs

    def memory_mb(self, pattern: str) -> Callable[..., int]:
        def memory_mb(wildcards: Any, attempt: int) -> int:
            return math.ceil(self._stored(pattern, wildcards).content["memory_mb"]) * attempt

        return memory_mb

    def minutes(self, pattern: str) -> Callable[..., int]:
        def minutes(wildcards: Any, attempt: int) -> int:
            # Room for compiling, and for a node that is several times slower.
            seconds = self._stored(pattern, wildcards).content["seconds"]
            return math.ceil(3 + 5 * seconds / 60) * 2 ** (attempt - 1)

        return minutes

    def threads(self, pattern: str) -> Callable[[Any], int]:
        """Several for a job so long that the other cores would be left waiting for it."""

        def threads(wildcards: Any) -> int:
            seconds = self._stored(pattern, wildcards).content["seconds"]
            return 4 if seconds > BLOCK_SECONDS else 1

        return threads

    def priority(self, pattern: str) -> Callable[[Any], float]:
        """Figure 1 first. Then the longest, so that short jobs fill the cores at the end."""

        def priority(wildcards: Any) -> float:
            seconds = self._stored(pattern, wildcards).content["seconds"]
            return _EARLY if wildcards.key in self._early else 1 + seconds

        return priority

    def experiment_priority(self, wildcards: Any) -> int:
        return FIRST if wildcards.experiment == self.settings.paper.figure1 else 0

    def target(self, name: str) -> list[Callable[[Any], list[str]]]:
        def files(part: Part) -> Callable[[Any], list[str]]:
            def outputs(wildcards: Any) -> list[str]:
                with self._plain_errors():
                    return [output for task in part() for output in task.outputs]

            return outputs

        return [files(part) for part in target_parts(self.plan, name)]

    def prune(self, wildcards: Any) -> Task:
        self._planning_ahead = True
        names = [name for name in self.settings.experiments if self._can_plan(name)]
        tasks = [task for name in names for task in everything(self.plan, name) if task.stored]
        keep = {"store": f"{self.settings.results}/store", "keep": sorted({t.key for t in tasks})}
        return Task("prune", [], keep, {})

    def _can_plan(self, experiment: str) -> bool:
        try:
            return bool(self.plan.store.series(experiment))
        except UserError:
            return False

    def listing(self) -> str:
        self._planning_ahead = True
        return listing(self.settings.results, [*everything(self.plan), *self._tasks.values()])

    def _issue(self, task: Task) -> Issued:
        for each in (task, *task.direct_upstream()):
            if each.outputs:
                self._tasks[each.outputs[0]] = each
        return self._office.issue(task)

    def _stored(self, pattern: str, wildcards: Any) -> Issued:
        output = pattern.replace("{key}", wildcards.key)
        if output in self._tasks:
            return self._issue(self._tasks[output])
        # A cluster job is asked for one stored result, and needs no plan to make it.
        if ticket := self._office.recall(output):
            return ticket
        raise UserError(f"These settings do not make {output}.")

    def _inputs(self, ticket: Issued, stored: bool) -> dict[str, Any]:
        files = [path for paths in ticket.content["inputs"].values() for path in paths]
        if stored:
            # The key says all that matters of a user's file, whose name may even hold braces.
            files = [self._ancient(path) for path in ticket.content["upstream"]]
        return {
            "ticket": ticket.path if ticket.stale else self._ancient(ticket.path),
            "files": files,
        }


def _job_versions(conda: bool) -> dict[str, str]:
    if not conda:
        return {package: installed_version(package) for package in ALL_PACKAGES}
    pins = dict(re.findall(r"([\w-]+)==(\S+)", _PINS.read_text()))
    return {package: pins[package] for package in ALL_PACKAGES}
