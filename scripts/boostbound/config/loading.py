"""Lays the user's settings over the defaults, and turns faults into plain messages."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from boostbound.config.migrating import migrated
from boostbound.config.settings import REPLICATED, Settings
from boostbound.errors import UserError
from boostbound.provenance import WORKFLOW

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
MAX_VALUES, MAX_DEPTH, MAX_BYTES = 200_000, 30, 2_000_000


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
        text = path.read_bytes()
        # The size is checked before loading, because YAML's merge keys multiply entries then.
        _check_size(yaml.compose(text, _LOADER), str(path))
        content = yaml.load(text, _LOADER)
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read: {error}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path} holds no settings.")
    return content


def _check_size(settings: Any, name: str) -> None:
    """A few lines of anchors can stand for a billion values, so counting stops at the limit."""
    waiting, count = [(settings, 0)], 0
    while waiting:
        item, depth = waiting.pop()
        item = item.value if isinstance(item, yaml.Node) else item
        if isinstance(item, Mapping | list | tuple):
            parts = item.values() if isinstance(item, Mapping) else item
            waiting += [(part, depth + 1) for part in parts]
            count += len(parts)
        elif isinstance(item, str):
            count += len(item) // 100  # a long text counts as many values
        if count > MAX_VALUES or depth > MAX_DEPTH:
            raise UserError(
                f"{name}: with its anchors written out, it passes the limit of {MAX_VALUES:,} "
                f"values or {MAX_DEPTH} levels. Give a long grid as a range."
            )


def load_settings(overrides: Mapping[str, Any]) -> Settings:
    _check_size(overrides, "The config")
    files = (WORKFLOW / name for name in ("config.yaml", "config.benchmark.yaml"))
    defaults = _overlay(*map(read_yaml, files))
    _drop_stray_replications(defaults, overrides)
    merged = migrated(_overlay(defaults, overrides))
    try:
        return Settings.model_validate(merged)
    except ValidationError as error:
        faults = dict.fromkeys(_describe(fault) for fault in error.errors())
        raise UserError("\n  ".join(["The settings are not valid:", *faults])) from None


def _drop_stray_replications(defaults: dict[str, Any], overrides: Mapping[str, Any]) -> None:
    """Takes a replication out of the default `run` if the user changes the figure that it repeats.

    Its grid may no longer suit that figure. If its data set is removed, it is removed altogether.
    """
    merged = _overlay(defaults, overrides)
    for role, figure in REPLICATED.items():
        name, drawn = defaults["paper"][role], defaults["paper"][figure]
        if _at(overrides, "experiments", name):
            continue
        dataset = defaults["experiments"][name]["dataset"]
        grid = [("experiments", drawn, key) for key in ("dataset", "m", "d", "combinations")]
        places = [*grid, ("paper", figure), ("paper", role)]
        is_gone = not (_at(merged, "datasets", dataset) and _at(merged, "experiments", name))
        if is_gone or any(_at(merged, *place) != _at(defaults, *place) for place in places):
            defaults["run"].remove(name)
        if is_gone:
            del defaults["experiments"][name], defaults["paper"][role]


def _at(settings: Any, *keys: str) -> Any:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, Mapping) else None
    return settings


def _overlay(defaults: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge, anything else is replaced, and null removes an entry."""
    merged = dict(defaults)
    for key, value in overrides.items():
        if value is None or value == "null":
            merged.pop(key, None)
        elif isinstance(value, Mapping):
            below = merged.get(key)
            merged[key] = _overlay(below if isinstance(below, Mapping) else {}, value)
        else:
            merged[key] = value
    return merged


def _describe(fault: Any) -> str:
    """One of pydantic's errors as a message. Its location also holds tags, which are left out."""
    places = [part for part in fault["loc"] if isinstance(part, str) and "[" not in part]
    setting = ".".join(part for part in places if part != "constrained-int")
    if fault["type"] == "value_error":
        problem = str(fault["ctx"]["error"])
    elif fault["type"] == "missing":
        problem = "is missing"
    elif fault["type"] == "string_pattern_mismatch" and setting.endswith(("generator", "bounds")):
        problem = f"{fault['input']!r} must be the name of a function or class, not a path"
    elif fault["type"] == "string_pattern_mismatch" and "sha256" not in setting:
        problem = f"{fault['input']!r} must start with a letter, then letters, digits, _ or -"
    else:
        problem = f"{fault['msg'][0].lower()}{fault['msg'][1:]}; got {fault['input']!r}"
    return f"{setting}: {problem}" if setting else problem
