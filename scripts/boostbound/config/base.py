"""The types of single settings, and the base class of every section of the settings."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from boostbound.config.axes import is_among
from boostbound.errors import UserError


def _not_yes_or_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, not {str(value).lower()}")
    return value


def _as_text(value: Any) -> Any:
    """YAML reads a column called 2024 as a number."""
    return str(value) if isinstance(value, int | float) else value


def _plain_value(value: Any) -> Any:
    """Parses text, because `--config` passes everything as text and YAML takes 1e-3 for text."""
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+", value):
        return float(value)
    if re.fullmatch(r"[-+]?\d+\.?\d*|true|false|True|False|null|None", value):
        return None if value == "None" else yaml.safe_load(value)
    return value


def _number(value: Any) -> Any:
    if isinstance(value := _plain_value(_not_yes_or_no(value)), int | float):
        return value
    raise ValueError(f"expected a number; got {value!r}")


def _json_value(value: Any) -> Any:
    """Refuses YAML's dates, sets and bytes, because settings are hashed and passed on as JSON."""
    try:
        json.dumps(value, sort_keys=True)
    except TypeError:
        raise ValueError(f"{value!r} is no number, text or list; put it in quotes") from None
    return _plain_value(value)


def as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]
Text = Annotated[str, BeforeValidator(_as_text)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_not_yes_or_no)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_not_yes_or_no)]
Number = Annotated[int | float, BeforeValidator(_number)]
Plain = Annotated[Any, BeforeValidator(_json_value)]
PluginName = Annotated[str, Field(pattern=r"^[A-Za-z]\w*(\.\w+)*$")]
Seed = Annotated[int, Field(ge=0, lt=2**31), BeforeValidator(_not_yes_or_no)]


def suggest(word: str, choices: list[str]) -> str:
    close = get_close_matches(word.lower(), choices, n=1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"


@contextmanager
def error_prefix(prefix: str) -> Iterator[None]:
    """Starts the message of any `UserError` in the block with the setting that caused it."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{prefix}{error}") from None


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise ValueError(f"unknown setting {key}; {suggest(str(key), known)}")
        return given

    def with_varied(self, varied: Mapping[str, Any], names: tuple[str, ...]) -> Self:
        """A copy with the `varied` settings that are among `names`, checked like any others."""
        given = self.model_dump(exclude_unset=True)
        changes = {key: value for key, value in varied.items() if is_among(key, names)}
        for key, value in changes.items():
            head, _, tail = key.partition(".")
            given[head] = given.get(head, {}) | {tail: value} if tail else value
        try:
            changed = self.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise ValueError(f"vary: with {changes}, {problem[0].lower()}{problem[1:]}") from None
        changed.__pydantic_private__ = self.__pydantic_private__
        return changed
