"""Tickets: the file that tells a job what to do, and tells Snakemake whether it must.

Snakemake's own triggers miss edits to imported code, and all changes of settings once its
metadata is gone. So each job has its ticket as an input. While the receipt beside the outputs
matches the job's key and their bytes, the ticket counts as ancient. Otherwise it is written anew,
which makes the outputs old.
"""

import os
import time
from pathlib import Path
from typing import Any, NamedTuple

from boostbound.files import digest, read_note, write_json
from boostbound.job import is_current
from boostbound.plan.task import Task


class Issued(NamedTuple):
    path: str
    content: dict[str, Any]
    stale: bool  # there are outputs, and they are not this job's


class TicketOffice:
    """Only the main process writes, as a cluster job must not make others out of date."""

    def __init__(self, folder: Path, writes: bool) -> None:
        self._folder, self._writes = folder, writes
        self._issued: dict[Path, Issued] = {}

    def issue(self, task: Task) -> Issued:
        path = self._path(task.outputs[0] if task.stored else [task.outputs, task.key])
        if path not in self._issued:
            content = task.ticket()
            existing = [output for output in task.outputs if Path(output).exists()]
            stale = bool(existing) and not is_current(task.outputs, task.key)
            fingerprint = digest(content)
            if self._writes and (stale or read_note(path).get("fingerprint") != fingerprint):
                # Snakemake compares small inputs by content, so a new time alone would not do.
                write_json(path, content | {"fingerprint": fingerprint, "issued": time.time()})
            if self._writes and stale:
                _date_back(existing, path.stat().st_mtime)
            self._issued[path] = Issued(str(path), content, stale)
        return self._issued[path]

    def recall(self, stored_output: str) -> Issued | None:
        """The ticket that the main process wrote for a result in the store."""
        path = self._path(stored_output)
        content = read_note(path)
        return Issued(str(path), content, stale=False) if content else None

    def _path(self, identity: Any) -> Path:
        # A folder each, as Snakemake lists a folder once and would miss the tickets issued later.
        return self._folder / digest(identity) / "ticket.json"


def _date_back(outputs: list[str], limit: float) -> None:
    """A copy from a machine whose clock runs ahead would look newer than any ticket."""
    for output in outputs:
        if Path(output).stat().st_mtime >= limit:
            os.utime(output, (limit - 1, limit - 1))
