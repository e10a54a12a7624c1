"""What the named targets stand for, and what a run says when it ends."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from boostbound.config.paper import FIGURES
from boostbound.files import read_note
from boostbound.job import RECEIPT_SUFFIX, is_current
from boostbound.plan.overview import Plan
from boostbound.plan.task import Task, with_upstream

Part = Callable[[], list[Task]]


def target_parts(plan: Plan, target: str) -> list[Part]:
    """Separate parts, so that one that waits for a download holds up no other."""
    if target in plan.settings.experiments:
        return [partial(plan.experiment, target)]
    if target == "paper":
        figures = [partial(lambda n: [plan.paper_figure(n)], number) for number in FIGURES]
        return [*figures, lambda: [plan.table1()]]

    def if_run(name: str) -> list[Task]:
        return plan.experiment(name) if plan.runs(name) else []

    parts: list[Part] = [partial(if_run, name) for name in plan.settings.run]
    parts += [partial(plan.paper_figure_if_run, number) for number in FIGURES]
    parts += [plan.table1_if_run, lambda: [plan.claims()]]
    if target == "all":
        return [*parts, lambda: [plan.report()]]
    if target == "report":
        return [lambda: [plan.report()]]
    suffix = {"figures": ".png", "tables": ".csv"}[target]

    def of_kind(part: Part) -> list[Task]:
        return [task for task in part() if any(path.endswith(suffix) for path in task.outputs)]

    return [partial(of_kind, part) for part in parts]


def everything(plan: Plan, target: str = "all") -> list[Task]:
    return with_upstream([task for part in target_parts(plan, target) for task in part()])


def listing(results: str, tasks: Iterable[Task]) -> str:
    """The outputs that are current, and those that other settings or other code left behind."""
    current = {
        task.outputs[0]: task.outputs
        for task in tasks
        if not task.stored and task.outputs and is_current(task.outputs, task.key)
    }
    left = []
    for pattern in ("*", "*/*", "datasets/*/*"):
        for receipt in Path(results).glob(pattern + RECEIPT_SUFFIX):
            if receipt.as_posix().removesuffix(RECEIPT_SUFFIX) not in current:
                named = map(receipt.with_name, read_note(receipt).get("sha256", {}))
                left += [str(path) for path in named if path.exists()]
    lines = ["Up to date:", *_by_folder(path for paths in current.values() for path in paths)]
    if left:
        lines += ["Left from other settings, and NOT brought up to date:", *_by_folder(left)]
    return "\n".join(lines)


def _by_folder(paths: Iterable[str]) -> list[str]:
    folders: dict[Path, dict[str, list[str]]] = {}
    for path in sorted(map(Path, paths)):
        folders.setdefault(path.parent, {}).setdefault(path.stem, []).append(path.suffix[1:])
    return [
        f"  {folder}/  "
        + " ".join(
            f"{stem}.{kinds[0]}" if len(kinds) == 1 else f"{stem}.{{{','.join(kinds)}}}"
            for stem, kinds in stems.items()
        )
        for folder, stems in sorted(folders.items(), key=lambda item: -len(item[0].parts))
    ]
