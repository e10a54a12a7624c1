"""The settings of an experiment, and the series of fits that they stand for."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, PrivateAttr, field_validator, model_validator

from boostbound.boosting.base_learners import BASE_LEARNERS, BaseEntry
from boostbound.config.axes import OF_LEARNER, ROUNDS, VARIABLE, is_among
from boostbound.config.base import (
    Count,
    Group,
    Name,
    Plain,
    Positive,
    Text,
    as_list,
    suggest,
    with_varied,
)
from boostbound.config.grids import (
    MAX_FITS,
    MAX_SERIES,
    Counts,
    Grid,
    Rates,
    Rounds,
    Sizes,
    Values,
    grid_values,
    one_or_more,
    values,
)
from boostbound.config.views import ANY, VIEWS, ViewName
from boostbound.learners.registry import ADABOOST, complete_learner, entry_of


class Learner(Group):
    """A `learner` in full. `perceptron`, `stump`, `tree3` or any other name will do for short."""

    estimator: str
    """`auto`, `scorecard`, or AdaBoost on `perceptron`, `stump`, `tree`, a plugin or a class."""
    depth: Annotated[Count, Field(le=30)] | None = None
    """The depth of a `tree`."""
    params: dict[str, Plain] = {}
    """Arguments for the scikit-learn class, or the plugin."""
    vc_dimension: Count | None = None
    """Of an imported classifier. Without it only the held-out certificates apply."""
    name: Name | None = None
    """What tables and figures call it."""
    _written: str | None = PrivateAttr(None)

    @model_validator(mode="wrap")
    @classmethod
    def _short_form(cls, given: Any, validate: Any) -> Any:
        if not isinstance(given, str):
            return validate(given)
        learner = validate(complete_learner(given))
        learner._written = given
        return learner

    @field_validator("params")
    @classmethod
    def _unseeded(cls, params: dict[str, Any]) -> dict[str, Any]:
        if "random_state" in params:
            raise ValueError("random_state is drawn from seed in every round; remove it")
        return dict(sorted(params.items()))

    @model_validator(mode="after")
    def _complete(self) -> Self:
        complete_learner(self.model_dump())
        return self

    @property
    def base(self) -> BaseEntry | None:
        """AdaBoost's base learner, if that is built in."""
        return BASE_LEARNERS.get(self.estimator)

    @property
    def written(self) -> str:
        """The name in the config, whose letter case a built-in one ignores."""
        return self._written or self.estimator

    @property
    def label(self) -> str:
        return self.name or f"{self.estimator.rpartition('.')[2]}{self.depth or ''}"


Names = Annotated[list[Name], Field(min_length=1), one_or_more(Name)]
Learners = Annotated[list[Learner], Field(min_length=1), one_or_more(Learner | str)]
Views = Annotated[list[ViewName], Field(min_length=1), one_or_more(ViewName)]
_SWEPT_AS_THEY_ARE = "m", "d", "rounds", "learning_rate"


class Combination(Group):
    """An entry of `combinations`: values that go together."""

    dataset: Names | None = None
    """A name in `datasets`, or several."""
    learner: Learners | None = None
    """The learner, or several. Defaults to `perceptron`."""
    learning_rate: Rates | None = None
    """The factor on every step: a number, a list or a range. Defaults to 1."""
    m: Sizes | None = None
    """Training rows: a number, a list or a range. `all` is every training row of a table."""
    d: Grid | None = None
    """Features plus one, the best ranked first. Defaults to all features."""


class Series(NamedTuple):
    """The fits that differ only by repeat, and in m or d if that is swept."""

    dataset: str
    learner: Learner
    learning_rate: float
    m: Sequence[int]
    d: Sequence[int] | None  # None: all features, unranked
    rounds: int
    varied: Mapping[str, Any]  # its value of each setting in `vary`


class Experiment(Combination):
    """An entry of `experiments`. It fits every combination of its values."""

    title: Text | None = None
    """Its heading in the report and on its figures. Defaults to its name, in words."""
    purpose: Text | None = None
    """A sentence under that heading. Defaults to what it fits."""
    sweep: str
    """The x axis: `m`, `d`, `rounds`, `learning_rate`, or a key of `vary`."""
    vary: dict[str, Values] = {}
    """Values for [other settings](workbench.md#sweep-any-setting), such as `flip_y` or `depth`."""
    combinations: list[Combination] = []
    """Explicit combinations of the five keys above, in place of their product."""
    rounds: Rounds = 50
    """The most rounds of boosting, T. Each of a list or a range is fitted on its own."""
    early_stop: bool = True
    """Stop at a learner that is no better than chance, as scikit-learn does."""
    repeats: Count = 1
    """Draws of a generator, or reshuffles or new splits of a table."""
    replication: bool = False
    """Give each repeat a generator's draw and split that no other repeat, at any `seed`, shares."""
    test_size: Count | Literal["all"] | None = None
    """Test rows. `all` is a table's whole test side. Defaults to m, or to `all` with `m: all`."""
    within_table: bool = False
    """Lower any m or d that its table no longer has, in place of refusing it."""
    views: Views | None = None
    """The figures. The first is `figure.*`. Defaults to `gap` over m or d, or else `errors`."""
    one_panel: bool = False
    """Draw the series together in the `gap`, `epsilon`, `errors` and `certificates` views."""
    margin_rounds: Counts | None = None
    """The rounds that the `margins` view shows besides the last. Defaults to 1, 10, 100, ..."""
    published_rho: Positive | None = None
    """Also draw the paper's curve, with this constant for the margin."""
    trend_order: Annotated[int, Field(ge=0, le=20)] | None = None
    """The order of the polynomial trend line in the `gap` view."""

    @model_validator(mode="before")
    @classmethod
    def _depth_to_come(cls, given: Any) -> Any:
        """A plain `tree` will do where `vary` gives the depths."""
        if isinstance(given, dict) and isinstance(vary := given.get("vary"), dict):
            return _with_some_depth(given) if "depth" in vary else given
        return given

    @field_validator("vary", mode="before")
    @classmethod
    def _variable(cls, vary: Any) -> Any:
        for key in map(str, vary if isinstance(vary, dict) else []):
            if key in (*Combination.model_fields, "rounds"):
                raise ValueError(f"list the values of {key} beside vary, not in it")
            if not is_among(key, VARIABLE):
                known = [f"{each}NAME" if each.endswith(".") else each for each in VARIABLE]
                raise ValueError(f"{key} cannot vary; choose from {', '.join(known)}")
        return vary

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.sweep not in (axes := [*_SWEPT_AS_THEY_ARE, *self.vary]):
            hint = f"list its values, as in vary: {{{self.sweep}: [...]}}"
            hint = hint if is_among(self.sweep, VARIABLE) else suggest(self.sweep, axes)
            raise ValueError(f"sweep: {self.sweep} has no values; {hint}")
        for combination in self.combinations or [Combination()]:
            for key in Combination.model_fields:
                given = [getattr(each, key) is not None for each in (self, combination)]
                if all(given):
                    raise ValueError(
                        f"{key} is set both here and in combinations; "
                        "change it there, or set combinations: []"
                    )
                if not any(given) and key in ("dataset", "m", self.sweep):
                    raise ValueError(f"{key} is missing")
        if not all(isinstance(each, bool) for each in values(self.vary.get("early_stop", []))):
            raise ValueError("vary: early_stop is true or false")
        self._check_limits()
        labels = [(*self.labels(each).values(), self._unswept(each)) for each in self.series]
        if len(set(labels)) < len(labels):
            raise ValueError("a series is listed twice; if two learners differ, give each a name")
        for view in self.shown:
            if self.axis != "rounds" and ANY not in VIEWS[view].sweeps:
                raise ValueError(f"views: {view} needs a sweep over rounds, given as one number")
            if self.axis == "rounds" and "rounds" not in VIEWS[view].sweeps:
                raise ValueError(
                    f"views: {view} needs a fit for each point; give rounds as a list or a range"
                )
        for name in {each.learner.estimator for each in self.series}:
            entry = entry_of(name)
            if entry != ADABOOST and {"loss", "margins"} & set(self.shown):
                raise ValueError(f"views: loss and margins are for AdaBoost's vote, not {name}")
            for key, setting in ((ROUNDS, "rounds"), ("early_stop",) * 2, ("learning_rate",) * 2):
                if key in (self.axis, *self.varied) and setting not in entry.takes:
                    raise ValueError(f"{name} takes no {setting}, so that cannot vary")
        if "epsilon" in self.shown and self.published_rho is None:
            raise ValueError("views: epsilon needs published_rho")
        return self

    def wording(self, name: str) -> dict[str, str]:
        """Its title and its purpose, given or derived."""
        words = re.sub("[_-]+", " ", name)
        learners = ", ".join(dict.fromkeys(self.labels(each)["learner"] for each in self.series))
        swept = {"m": "training rows", "d": "features"}.get(self.sweep, self.sweep)
        fitted = f"Boosting with {learners} on {', '.join(self.datasets)}, in a sweep over {swept}."
        return {
            "title": self.title or words[0].upper() + words[1:],
            "purpose": self.purpose or fitted,
        }

    @property
    def shown(self) -> list[str]:
        return list(dict.fromkeys(self.views or ["gap" if self.axis in ("m", "d") else "errors"]))

    @property
    def axis(self) -> str:
        """The swept column. It is `rounds` only where one fit is followed through its rounds."""
        return ROUNDS if self.sweep == "rounds" and not isinstance(self.rounds, int) else self.sweep

    @cached_property
    def varied(self) -> dict[str, bool]:
        """The settings that get a column of their own, and whether all their values are numbers."""
        listed = {ROUNDS: grid_values(self.rounds)} | {k: values(v) for k, v in self.vary.items()}
        return {
            key: all(type(value) in (int, float) for value in each)
            for key, each in listed.items()
            if len(each) > 1 or key == self.axis
        }

    def labels(self, series: Series) -> dict[str, Any]:
        """Its values in the tables' columns, apart from m and d."""
        learner, own = series.learner, {ROUNDS: series.rounds, **series.varied}
        name = learner.name or learner.estimator if "depth" in self.varied else learner.label
        found = {"dataset": series.dataset, "learner": name, "learning_rate": series.learning_rate}
        for key, is_numeric in self.varied.items():
            is_plain = is_numeric or (isinstance(own[key], str) and own[key])
            found[key] = own[key] if is_plain else json.dumps(own[key])
        return found

    @property
    def measures(self) -> list[str]:
        """What each fit stores beyond its errors and margins."""
        needed = {measure for view in self.shown for measure in VIEWS[view].measures}
        return sorted(needed | ({"curves"} if self.axis == "rounds" else set()))

    @property
    def tables(self) -> list[str]:
        names = ["fits", "bounds", "curves"] if self.axis == "rounds" else ["fits", "bounds"]
        return list(dict.fromkeys(names + [t for view in self.shown for t in VIEWS[view].tables]))

    @property
    def figures(self) -> dict[str, str]:
        """Each figure's file name, and the view that it shows."""
        first, *others = self.shown
        return {"figure": first} | {view: view for view in others}

    @property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(series.dataset for series in self.series))

    @cached_property
    def series(self) -> list[Series]:
        found: list[Series] = []
        for axes in self._axes():
            for key in "md":  # a series takes all values of the swept one, and one of the other
                axes[key] = [axes[key]] if key == self.sweep else [v and [v] for v in axes[key]]
            for point in (dict(zip(axes, each, strict=True)) for each in product(*axes.values())):
                varied = {key: point.pop(key) for key in self.vary}
                if any(is_among(key, OF_LEARNER) for key in varied):
                    point["learner"] = with_varied(point["learner"], varied, OF_LEARNER)
                found.append(Series(**point, varied=varied))
        return found

    def _axes(self) -> Iterator[dict[str, Sequence[Any]]]:
        """For each combination, the values of each of its keys."""
        usual: dict[str, Any] = {
            "learner": [Learner(estimator="perceptron")],
            "learning_rate": [1.0],
        }
        for combination in self.combinations or [Combination()]:
            given = {
                k: getattr(combination, k) or getattr(self, k) for k in Combination.model_fields
            }
            grids = {key: grid_values(given[key]) for key in "md" if given[key]}
            axes = {key: values(value or usual.get(key, [None])) for key, value in given.items()}
            axes["learning_rate"] = list(map(float, axes["learning_rate"]))
            axes |= grids | {"rounds": grid_values(self.rounds)}
            yield axes | {key: values(each) for key, each in self.vary.items()}

    def _check_limits(self) -> None:
        """By counting, before any list is made."""
        sizes = [{key: len(values) for key, values in axes.items()} for axes in self._axes()]
        fits = self.repeats * sum(math.prod(each.values()) for each in sizes)
        within = self.sweep if self.sweep in ("m", "d") else ""
        series = sum(math.prod(each.values()) // each.get(within, 1) for each in sizes)
        for count, limit, what in ((fits, MAX_FITS, "fits"), (series, MAX_SERIES, "series")):
            if count > limit:
                raise ValueError(f"{count:,} {what} are more than the limit of {limit:,}")

    def _unswept(self, series: Series) -> str:
        return str([getattr(series, axis) for axis in "md" if axis != self.sweep])


def _with_some_depth(entry: Any) -> Any:
    """An experiment or a combination as given, in which each tree has a depth."""
    if not isinstance(entry, dict):
        return entry
    changed = dict(entry)
    if entry.get("learner"):
        learners = ({"estimator": e} if e == "tree" else e for e in as_list(entry["learner"]))
        changed["learner"] = [{"depth": 1} | e if isinstance(e, dict) else e for e in learners]
    if entry.get("combinations"):
        changed["combinations"] = list(map(_with_some_depth, as_list(entry["combinations"])))
    return changed
