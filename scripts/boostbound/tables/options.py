"""The options that say how a table is read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from boostbound.errors import UserError, option


@dataclass(frozen=True)
class Reading:
    """A column is given by anything that prints as its name. One name may stand for a list."""

    label: str = ""
    positive: Any = None
    drop: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    header: bool = True
    sheet: str | None = None
    encoding: str = "utf-8"
    decimal: str | None = None

    def __post_init__(self) -> None:
        for key in ("label", "group", "time", "sheet"):
            if (value := getattr(self, key)) is not None:
                object.__setattr__(self, key, as_name(value))
        for key in ("drop", "text"):
            value = getattr(self, key)
            is_list = isinstance(value, Iterable) and not isinstance(value, str)
            names = value if is_list else [value]
            object.__setattr__(self, key, tuple(as_name(n) for n in names if n is not None))
        if self.decimal not in (None, ".", ","):
            raise UserError(f"Give '.' or ',' as {option('decimal')}, not {self.decimal!r}.")

    @classmethod
    def from_dict(cls, options: Mapping[str, Any]) -> Self:
        """Other keys are ignored, and None stands for the default."""
        names = (field.name for field in fields(cls))
        return cls(**{name: options[name] for name in names if options.get(name) is not None})


def as_name(name: Any) -> str:
    """A DataFrame's columns may be named by numbers, or on several levels."""
    return (" ".join(map(str, name)) if isinstance(name, tuple) else str(name)).strip()
