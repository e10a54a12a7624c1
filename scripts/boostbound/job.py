"""The job's side of the workflow: read a ticket, check the inputs, write the outputs whole."""

import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boostbound.errors import UserError
from boostbound.files import file_digest, read_json, read_note, write_json, written_whole
from boostbound.provenance import code_digest, installed_version

FORMAT_VERSION = 1
RECEIPT_SUFFIX = ".meta.json"


@dataclass(frozen=True)
class Job:
    settings: dict[str, Any]
    inputs: dict[str, list[Path]]
    outputs: list[Path]

    def input(self, name: str) -> Path:
        return self.inputs[name][0]


def receipt_path(first_output: str | Path) -> Path:
    return Path(f"{first_output}{RECEIPT_SUFFIX}")


def is_current(outputs: Iterable[str], key: str) -> bool:
    """Whether these very bytes were written by the job that has this key."""
    paths = [Path(output) for output in outputs]
    receipt = read_note(receipt_path(paths[0]))
    return receipt.get("key") == key and all(
        path.is_file() and receipt.get("sha256", {}).get(path.name) == file_digest(path)
        for path in paths
    )


def run(work: Callable[[Job], None], script: Path, ticket_path: Path) -> None:
    """Do one job. `work` is the function of `script` that makes its outputs."""
    ticket = read_json(ticket_path)
    try:
        _check_environment(ticket, script)
        _check_inputs(ticket)
        _write_outputs(ticket, work)
    except (UserError, OSError) as error:
        sys.exit(f"boostbound: {error}")


def _check_environment(ticket: dict[str, Any], script: Path) -> None:
    """A result must not be filed under the key of other code than made it."""
    if ticket["code"] != code_digest(script):
        raise UserError("The code changed while the workflow was running. Run it again.")
    for package, planned in ticket["versions"].items():
        if installed_version(package) != planned:
            raise UserError(
                f"The run was planned for {package} {planned}, but this job has "
                f"{installed_version(package)}. Use one environment for both."
            )


def _check_inputs(ticket: dict[str, Any]) -> None:
    damaged = [path for path, key in ticket["upstream"].items() if not is_current([path], key)]
    if damaged:
        raise UserError(
            f"Damaged, or not made by this run's settings: {', '.join(damaged)}. "
            "Run the same command again to rebuild."
        )


def _write_outputs(ticket: dict[str, Any], work: Callable[[Job], None]) -> None:
    outputs = [Path(output) for output in ticket["outputs"]]
    inputs = {name: list(map(Path, paths)) for name, paths in ticket["inputs"].items()}
    with ExitStack() as stack:
        scratch = [stack.enter_context(written_whole(path)) for path in outputs]
        work(Job(ticket["settings"], inputs, scratch))
        if outputs:
            # Before the outputs: a receipt alone vouches for nothing, and no output lacks one.
            hashes = {new.name: file_digest(old) for new, old in zip(outputs, scratch, strict=True)}
            described = {name: ticket[name] for name in ("key", "code", "versions", "settings")}
            receipt = {"format_version": FORMAT_VERSION, **described, "sha256": hashes}
            write_json(receipt_path(outputs[0]), receipt)
