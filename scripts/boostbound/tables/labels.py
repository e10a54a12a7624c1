"""Turns a label column into classes."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostbound.errors import UserError, option
from boostbound.tables import label_values
from boostbound.tables.cells import Cells
from boostbound.tables.label_types import class_to_data
from boostbound.tables.label_values import NUMERAL, WHOLE, YES, form_of, key_of, side_of
from boostbound.tables.names import listed
from boostbound.tables.spelling import canonical, spelled

NO_LABEL = "no label"

_UNKNOWN = "unknown"
_INFINITE = {"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"}
_NEGATIONS = {"not", "non", "no", "none", "without", "negative", "neg", "false"}
_FEW, _MOST_CLASSES = 20, 1000  # up to _FEW values are never too many for classes
# What else the positive option may stand for, since YAML reads a bare yes or on as true.
_ALSO = {"true": ["yes", "on", "1"], "false": ["no", "off", "0"], "1": ["true"], "0": ["false"]}


class Labels(NamedTuple):
    codes: NDArray[np.int16]  # each row's place among the classes
    classes: tuple[Any, ...]  # as `class_to_data` has them. Of two, the second is the positive one
    names: tuple[str, ...]  # as the table spells them
    rule: dict[str, Any]  # plain data, by which `match_labels` reads new labels
    notices: list[list[str]]  # each a topic and a text

    @property
    def positive(self) -> NDArray[np.bool_]:
        return self.codes == 1


class Matched(NamedTuple):
    codes: NDArray[np.int16]  # for every row, with -1 for one that is left out
    left_out: dict[str, int]  # rows by reason


def _commonest_first(cells: Cells) -> list[int]:
    """The places of the values that occur."""
    return np.argsort(-cells.counts, kind="stable")[: np.count_nonzero(cells.counts)].tolist()


def _tally(cells: Cells, literal: bool) -> tuple[list[str], Counter[str]]:
    """The key of each distinct value, and the rows of each key."""
    cells.check_saved()
    keys = list(map(key_of, cells.cased_keys if literal else cells.keys))
    counts, first_form = Counter[str](), dict[str, str]()
    for place in _commonest_first(cells):
        if not literal:
            keys[place] = first_form.setdefault(form_of(keys[place]), keys[place])
        counts[keys[place]] += int(cells.counts[place])
    del counts[""]
    infinite = [key for key in counts if key.lower() in _INFINITE]
    if infinite and all(NUMERAL.fullmatch(key) for key in counts if key not in infinite):
        raise UserError(
            f"The label {cells.name!r} is infinite in {sum(counts[key] for key in infinite):,} "
            "rows, which is no class. Correct them, or leave those cells blank."
        )
    return keys, counts


def read_labels(
    cells: Cells, positive: Any, is_text: bool, literal: bool = False
) -> tuple[Labels, Matched]:
    """`is_text` says that the source has no types, and `literal` that no spellings are merged."""
    keys, counts = _tally(cells, literal)
    chosen = None if positive is None or len(counts) < 2 else _named(positive, counts)
    _check_values(cells, counts, positive, chosen, literal)
    kept = list(counts)  # beside exactly two answers, "unknown" is a missing label and no class
    if not literal and chosen != _UNKNOWN and len(_answers(set(kept) - {_UNKNOWN})) == 2:
        kept = [key for key in kept if key != _UNKNOWN]

    answers = [[key] for key in kept] if literal else _answers(kept)
    if len(answers) == 2 and len(kept) > 2:  # yes or no has several spellings, such as 1 and yes
        classes = sorted(answers, key=lambda members: chosen in members)
    elif chosen or len(kept) == 2:
        chosen = chosen or _likely_positive(kept, counts)
        classes = [[key for key in kept if key != chosen], [chosen]]
    else:
        numeric = all(map(NUMERAL.fullmatch, kept))
        classes = [[key] for key in (sorted(kept, key=float) if numeric else sorted(kept))]
    rest = len(answers) > len(classes)  # whether class 0 stands for all but the positive value
    codes = {key: code for code, members in enumerate(classes) for key in members}

    spellings: list[dict[str, int]] = [{} for _ in classes]  # each with its place among the values
    for place in _commonest_first(cells):
        if keys[place] in codes:
            spellings[codes[keys[place]]].setdefault(cells.cased_keys[place], place)
    places = [next(iter(each.values())) for each in spellings]
    names = [spelled(cells.values[place]) for place in places]
    values = [class_to_data(cells.values[place]) for place in places]
    if is_text:
        typed = _typed(kept)
        values = [typed.get(keys[place], name) for place, name in zip(places, names, strict=True)]
        names = names if cells.type == "U" else list(map(str, values))
    if rest:
        values[0] = names[0] = f"not {names[1]}"

    merged = [list(each) for each in (spellings[1:] if rest else spellings) if len(each) > 1]
    kept_counts = Counter({key: counts[key] for key in kept})
    notices = [] if literal else _notices(cells.name, kept_counts, merged)
    rule = {"codes": codes, "rest": rest, "literal": literal}
    matched = _matched(cells, keys, codes)
    labelled = matched.codes[matched.codes >= 0]
    return Labels(labelled, tuple(values), tuple(names), rule, notices), matched


def match_labels(cells: Cells, rule: Mapping[str, Any]) -> Matched:
    """Reads new labels as the codes of the model's classes, and refuses one that fits none."""
    keys, counts = _tally(cells, rule.get("literal", False))
    known, codes, find = rule["codes"], {}, _finder(rule["codes"])
    sides = {side_of(key): code for key, code in known.items()}
    for key, count in counts.items():
        if (match := find(key)) is not None:
            codes[key] = known[match]
        elif set(sides) == {0, 1} and side_of(key) is not None:
            codes[key] = sides[side_of(key)]
        elif key == _UNKNOWN:  # such rows are left out, as they were in training
            continue
        elif rule["rest"]:
            codes[key] = 0
        else:
            raise UserError(
                f"The label {cells.name!r} is {key!r} in {count:,} rows, but the model's "
                f"classes are {', '.join(map(repr, list(known)[:30]))}. Correct or remove them."
            )
    return _matched(cells, keys, codes)


def _matched(cells: Cells, keys: list[str], codes: Mapping[str, int]) -> Matched:
    left_out = Counter[str]()
    for key, count in zip(keys, cells.counts.tolist(), strict=True):
        if count and key not in codes:
            left_out[f"the label {key!r}" if key else NO_LABEL] += count
    by_value = np.array([codes.get(key, -1) for key in keys], np.int16)
    return Matched(by_value[cells.codes], dict(left_out))


def _answers(keys: Collection[str]) -> list[list[str]]:
    """Sorts keys by meaning. Each stands alone, unless all of them are words for yes and no."""
    if {side_of(key) for key in keys} == {0, 1}:
        return [[key for key in keys if side_of(key) == side] for side in (0, 1)]
    return [[key] for key in keys]


def _typed(keys: list[str]) -> dict[str, Any]:
    """Each key as a boolean or as a number, if all keys are of that type, and otherwise nothing."""
    if sorted(map(str.lower, keys)) == ["false", "true"]:
        return {key: key.lower() == "true" for key in keys}
    if all(map(WHOLE.fullmatch, keys)):
        return {key: int(key) for key in keys}
    # What is all digits and yet not WHOLE is a code, such as 007.
    if all(WHOLE.fullmatch(key) or (NUMERAL.fullmatch(key) and not key.isdigit()) for key in keys):
        return {key: float(key) for key in keys}
    return {}


def _notices(label: str, counts: Counter[str], merged: list[list[str]]) -> list[list[str]]:
    found = []
    if merged:
        sets = "; ".join(" and ".join(map(repr, each[:5])) for each in merged[:5])
        text = f"In the label {label!r}, these are taken as one class: {sets}. To keep them apart"
        found.append(["Classes merged", f"{text}, name the label in the text option."])
    pairs = label_values.likely_misspellings(counts)
    doubts = [f"{rare!r} may be a misspelling of {common!r}" for rare, common in pairs]
    others = [key for key in counts if side_of(key) is None]
    if not doubts and others and {"yes", "no"} <= set(map(form_of, counts)):
        doubts = [f"{listed(others)} may be no answer, beside yes and no"]
    if doubts:
        text = f"In the label {label!r}, {'; '.join(doubts[:5])}. Every row keeps the label it has"
        found.append(["Doubtful class", f"{text}: correct or blank any that is wrong."])
    return found


def _finder(keys: Collection[str]) -> Callable[[str], str | None]:
    """A function that looks a key up in `keys`. Case counts only where nothing else differs."""
    by_form: dict[str, list[str]] = {}
    for key in keys:
        by_form.setdefault(form_of(key.lower()), []).append(key)

    def find(key: str) -> str | None:
        alike = by_form.get(form_of(key.lower()), [])
        return key if key in alike else alike[0] if len(alike) == 1 else None

    return find


def _named(positive: Any, counts: Counter[str]) -> str | None:
    """The key that the positive option names, if the label has it."""
    wanted = key_of(canonical(positive, cased=True))
    forms = [wanted, *_ALSO.get(wanted.lower(), [])]
    return next(filter(None, map(_finder(counts), forms)), None)


def _check_values(
    cells: Cells, counts: Counter[str], positive: Any, chosen: str | None, literal: bool
) -> None:
    title = f"The label {cells.name!r}"
    seen = ", ".join(f"{key!r} ({count:,})" for key, count in counts.most_common(8))
    if not literal and _is_continuous(counts, one_is_named=chosen is not None):
        raise UserError(
            f"{title} is continuous: it has {len(counts):,} values, such as {seen}. Make classes "
            f"of it first. If they are classes, name the label in {option('text')} to say so."
        )
    if chosen is None and len(counts) > max(_FEW, min(counts.total() / 3, _MOST_CLASSES)):
        raise UserError(
            f"{title} has {len(counts):,} values, such as {seen}, which are too many for "
            f"classes. Name another column, or use {option('positive')} to pick one value."
        )
    if len(counts) < 2:
        cased = f" If letter case tells classes apart, name it in {option('text')} to say so."
        remedy = cased if cells.spellings() else ""
        raise UserError(f"{title} needs two values, but has {seen or 'none'}.{remedy}")
    if positive is not None and chosen is None:
        named = f"{positive!r}, the value that {option('positive')} names"
        raise UserError(f"{title} is never {named}. It has {seen}.")


def _is_continuous(counts: Counter[str], one_is_named: bool) -> bool:
    numbers = [float(key) for key in counts if NUMERAL.fullmatch(key)]
    fractions = len(numbers) > 2 and any(number % 1 for number in numbers)
    if one_is_named:
        return fractions and len(numbers) > _FEW
    few_rows_each = len(counts) > counts.total() / 10 or min(counts.values(), default=0) < 5
    return fractions or (len(numbers) > _FEW and few_rows_each)


def _likely_positive(pair: list[str], counts: Counter[str]) -> str:
    """A word for yes, or else the value that is not a negation, or else the rarer."""
    words = [key.lower() for key in pair]
    # Where the classes are 1 and 2, the 1 does not mean yes.
    is_numbered = all(word.isdigit() and int(word) for word in words)
    if not is_numbered and (yes := [key for key in YES if key in words]):
        return pair[words.index(yes[0])]
    affirmed = [
        key
        for key, word, other in zip(pair, words, words[::-1], strict=True)
        if not _NEGATIONS & set(word.split())
        and word not in (f"non{other}", f"not{other}", f"no{other}")
    ]
    return min(affirmed or pair, key=lambda key: (counts[key], key))
