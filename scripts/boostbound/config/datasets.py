"""The settings of a data set."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from boostbound.config.base import Count, Plain, PluginName, Positive, Section, Seed, Text, as_list
from boostbound.errors import UserError

HASTIE_FEATURES = 10
GENERATORS = "make_classification", "make_hastie_10_2"
_SPLITTING = {"group", "time", "independent", "test", "test_last"}
_READING = {"label", "positive", "drop", "text"} | _SPLITTING
_FETCHING = {"urls", "sha256", "test_urls", "test_sha256", "optional"}
_KEYS_BY_KIND = {
    "make_classification": {"data_seed", "class_sep", "flip_y", "n_informative", "n_redundant"},
    "make_hastie_10_2": {"data_seed", "flip_y"},
    "own": {"data_seed", "flip_y", "options"},
    "bundled": _READING | {"scale", "resplit"},
    "path": _READING | _FETCHING | {"scale", "resplit", "header", "sheet", "encoding", "decimal"},
}
Addresses = Annotated[list[str], BeforeValidator(as_list)]
Hash = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]


def share_or_file(test: Any) -> float | str:
    """Reads `test`. Something like 30 or 30% is refused, rather than taken for a file's name."""
    if re.fullmatch(r"0?\.\d+|0\.?", str(test)):
        return float(test)
    if re.fullmatch(r"[-+]?[\d.,]+ ?%?", str(test)):
        raise UserError(f"The share to hold out lies from 0 to below 1, as 0.3 does; got {test}.")
    return test


class Dataset(Section):
    """An entry of `datasets`. It has exactly one of `generator`, `path` and `bundled`."""

    generator: PluginName | None = None
    """`make_classification`, `make_hastie_10_2` or a plugin, drawn afresh for every fit."""
    options: dict[str, Plain] = {}
    """Arguments for a generator of [your own](workbench.md)."""
    data_seed: Seed | None = None
    """The generator's seed, to which the repeat is added. Defaults to `seed`."""
    class_sep: Positive = 1.0
    """`make_classification`: the distance between the clusters."""
    flip_y: Annotated[float, Field(ge=0, le=1)] | None = None
    """The share of labels drawn at random. Defaults to 0, or 0.05 for `make_classification`."""
    n_informative: Annotated[Count, Field(ge=2)] = 2
    """`make_classification`: features that carry the label."""
    n_redundant: Annotated[int, Field(ge=0)] = 2
    """`make_classification`: features that are combinations of the informative ones."""

    path: Text | None = None
    """A table's file, relative to the working directory."""
    bundled: Literal["breast_cancer"] | None = None
    """A table that comes with scikit-learn."""
    label: Text | None = None
    """The column to predict."""
    positive: Text | None = None
    """The label's positive value. All of its other values then count as one class."""
    drop: Annotated[list[Text], BeforeValidator(as_list)] = []
    """Columns not to learn from. They still show which rows belong together."""
    text: Annotated[list[Text], BeforeValidator(as_list)] = []
    """Columns to read as categories, whatever they hold, with their letter case."""
    group: Text | None = None
    """The column that says which rows form a group, such as those of one patient."""
    time: Text | None = None
    """The column of times. The latest rows are held out, or whole periods if periods differ."""
    independent: bool = False
    """Skip the search for copies, groups and drift."""
    test: Annotated[
        Annotated[float, Field(ge=0, lt=1)] | str, Field(union_mode="left_to_right")
    ] = 0.5
    """The share to hold out, `auto` for one that suits the table's size, or a second file."""
    test_last: Count | None = None
    """The number of rows to hold out from the end of the table, in place of a share."""
    resplit: bool = False
    """Draw a new split, encoder and ranking for each repeat, in place of reshuffling each side."""
    header: bool = True
    """Whether the file names its columns. If not, they are `1`, `2` and so on."""
    sheet: Text | None = None
    """The sheet of an xlsx file, where several have the label."""
    encoding: str = "utf-8"
    """The encoding of a text file."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for a file whose numbers leave it in doubt."""
    scale: bool = True
    """Standardise the columns for perceptrons."""
    urls: Addresses = []
    """Addresses to try in turn when the file is missing."""
    sha256: Hash | None = None
    """The hash of the table itself, never of a zip around it."""
    test_urls: Addresses = []
    """As `urls`, for the second file."""
    test_sha256: Hash | None = None
    """As `sha256`, for the second file."""
    optional: bool = False
    """If the file is missing, do not ask for it at the end of a run."""

    @model_validator(mode="before")
    @classmethod
    def _usual_noise(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("generator") and given.get("flip_y") is None:
            return given | {"flip_y": 0.05 if given["generator"] == "make_classification" else 0.0}
        return given

    @field_validator("positive", mode="before")
    @classmethod
    def _yaml_truth(cls, value: Any) -> Any:
        """YAML reads a bare yes as true. That is safe, as the label reader treats them alike."""
        return str(value).lower() if isinstance(value, bool) else value

    @field_validator("test", mode="before")
    @classmethod
    def _share_or_file(cls, value: Any) -> Any:
        return share_or_file(value)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        given = [key for key in ("generator", "path", "bundled") if getattr(self, key)]
        if len(given) != 1:
            raise ValueError("give exactly one of generator, path and bundled")
        for key in sorted(self.model_fields_set - self.applicable().keys()):
            if getattr(self, key) is not None:
                raise ValueError(f"{key} does not apply to {self.generator or 'a table'}")
        if not self.generator and not self.label:
            raise ValueError("label is missing; name the column to predict")
        if self.test_last and self.test_file:
            raise ValueError("give test_last or a second file, not both")
        if (self.test_urls or self.test_sha256) and not self.test_file:
            raise ValueError("test_urls and test_sha256 need a second file as test")
        return self

    def applicable(self) -> dict[str, Any]:
        """The settings that this kind of data set has."""
        source = "generator" if self.generator else "path" if self.path else "bundled"
        return self.model_dump(include=_KEYS_BY_KIND[self.kind] | {source}, exclude_none=True)

    @property
    def kind(self) -> str:
        if self.generator:
            return self.generator if self.generator in GENERATORS else "own"
        return "path" if self.path else "bundled"

    @property
    def test_file(self) -> str | None:
        return self.test if isinstance(self.test, str) and self.test != "auto" else None

    @property
    def files(self) -> list[dict[str, Any]]:
        """The `path`, `urls` and `sha256` of the table's file, and of any second one."""
        first = {"path": self.path, "urls": self.urls, "sha256": self.sha256}
        second = {"path": self.test_file, "urls": self.test_urls, "sha256": self.test_sha256}
        return [each for each in (first, second) if each["path"]]

    def drawing(self, seed: int) -> dict[str, Any]:
        """All that a generator's draws depend on."""
        options = self.model_dump(include=_KEYS_BY_KIND[self.kind] - {"data_seed"})
        data_seed = seed if self.data_seed is None else self.data_seed
        return {
            "generator": self.generator,
            "options": options,
            "data_seed": data_seed,
            "split_seed": seed,
        }

    def reading(self) -> dict[str, Any]:
        """All that reading a table depends on, apart from the contents and names of its files."""
        keys = _READING | {"bundled", "header", "sheet", "encoding", "decimal"}
        return self.model_dump(include=keys) | ({"test": 0.5} if self.test_file else {})
