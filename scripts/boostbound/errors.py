"""The error that is shown without a traceback, and how its message names an option."""

import os
from typing import Any

# This environment variable is "command", "settings" or unset. The workflow's jobs inherit it.
INTERFACE = "BOOSTBOUND_INTERFACE"


class UserError(ValueError):
    """A fault in the settings or the data. The message names the cause and the remedy."""


def option(name: str, value: Any = None) -> str:
    """An option as its user writes it: `group=`, `--group` or `the setting group`.

    Text that is saved with a model is read in all three places, so it says "the group option".
    """
    interface, shown = os.environ.get(INTERFACE), "" if value is None else str(value)
    if interface == "settings":
        return f"the setting {name}: {shown.lower()}".removesuffix(": ")
    if interface != "command":
        return f"{name}={value!r}" if shown else f"{name}="
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name} {shown}".strip()
