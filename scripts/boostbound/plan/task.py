"""One job, known by a key that changes exactly when its result could."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from boostbound.files import digest
from boostbound.provenance import SCRIPTS, code_digest

KEY = "<key>"  # stands for the key in the path of a stored result


@dataclass(frozen=True, eq=False)
class Task:
    script: str
    paths: Sequence[str]
    settings: Mapping[str, Any]
    versions: Mapping[str, str]
    needs: Mapping[str, Sequence["Task"]] = field(default_factory=dict)
    files: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Inputs that no job makes. Their hashes belong in `settings`; their names do not matter."""
    seconds: float = 5.0
    memory_mb: float = 600.0

    @property
    def stored(self) -> bool:
        return any(KEY in path for path in self.paths)

    @property
    def code(self) -> str:
        return code_digest(SCRIPTS / f"{self.script}.py")

    @cached_property
    def key(self) -> str:
        upstream = {name: [task.key for task in tasks] for name, tasks in self.needs.items()}
        return digest([self.code, self.versions, self.settings, upstream])

    @cached_property
    def outputs(self) -> list[str]:
        return [path.replace(KEY, self.key) for path in self.paths]

    def direct_upstream(self) -> Iterator["Task"]:
        return (task for tasks in self.needs.values() for task in tasks)

    def ticket(self) -> dict[str, Any]:
        """All that the job is told. Of a task with several outputs, it reads the first."""
        inputs = {name: [task.outputs[0] for task in tasks] for name, tasks in self.needs.items()}
        return {
            "key": self.key,
            "code": self.code,
            "versions": self.versions,
            "settings": self.settings,
            "inputs": {**inputs, **self.files},
            "upstream": {task.outputs[0]: task.key for task in self.direct_upstream()},
            "outputs": self.outputs,
            "seconds": self.seconds,
            "memory_mb": self.memory_mb,
        }


def with_upstream(tasks: Sequence[Task]) -> list[Task]:
    """The tasks and all that they depend on, once each."""
    found, waiting = {}, list(tasks)
    while waiting:
        task = waiting.pop()
        if task.outputs[0] not in found:
            found[task.outputs[0]] = task
            waiting += task.direct_upstream()
    return list(found.values())
