"""Says which values of a label are the same class, and which may be misspelt."""

import re
from collections import Counter
from itertools import permutations

from boostbound.tables.spelling import BLANK

_YES, _NO = ("1", "yes", "true", "y", "t"), ("0", "no", "false", "n", "f")
YES = (*_YES, "positive", "pos", "+")
_IN_FULL = {"y": "yes", "n": "no", "t": "true", "f": "false", "pos": "positive", "neg": "negative"}
# A whole number may end in zero decimals, but not in three of them, as 1.000 may be a thousand.
WHOLE = re.compile(r"[-+]?(?:0|[1-9][0-9]{0,17})(?:[.,]0{0,2}|\.0{4,})?")
NUMERAL = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:e[-+]?[0-9]+)?")
_RARE = 0.15  # a value is rare beside another if it has at most this share of the other's rows


def key_of(text: str) -> str:
    """The key by which labels are compared. 1, +1 and 1,0 share one, as do "no_go" and "no go."."""
    if text.lower() in BLANK:
        return ""
    if WHOLE.fullmatch(text):
        return str(int(re.split("[.,]", text)[0]))
    if NUMERAL.fullmatch(text):
        return text if text.isdigit() else repr(float(text.replace(",", "."))).removesuffix(".0")
    bare = text.strip("'\"").rstrip(".!") or text
    if "," in bare and NUMERAL.fullmatch(bare):
        return key_of(bare)
    return re.sub(r"(?<=[^\W\d_])[-_ ]+(?=[^\W\d_])", " ", bare)


def form_of(key: str) -> str:
    """Keys of one form are one class, such as "non smoker" and "nonsmoker", or "y" and "yes"."""
    if key.isdigit():
        return key.lstrip("0") or "0"
    return _IN_FULL.get(key, key.replace(" ", ""))


def side_of(key: str) -> int | None:
    """1 for a word that means yes, 0 for one that means no, and otherwise None."""
    return 1 if key in _YES else 0 if key in _NO else None


def likely_misspellings(counts: Counter[str]) -> list[tuple[str, str]]:
    """Pairs of a value and the commoner one that it may be meant for."""
    found, commonest = [], [key for key, _ in counts.most_common(100)]
    for rare, common in permutations(commonest, 2):
        if (counts[rare], rare) > (counts[common], common) or not _misspells(rare, common):
            continue
        if counts[rare] <= _RARE * counts[common]:  # but classA, classB and classC are a series
            is_likely = len(rare) <= 3 or sum(key[:-1] == rare[:-1] for key in commonest) < 3
        else:  # between two common values, short words such as "cat" and "bat" prove nothing
            is_likely = rare[:-1] != common[:-1] and (len(common) > 4 or common == "yes")
        if is_likely:
            found.append((rare, common))
    return found


def _misspells(rare: str, common: str) -> bool:
    """Whether they are one typing slip apart. A digit or a sign, as in "A+", is no slip."""
    if abs(len(rare) - len(common)) > 1 or (side_of(rare) is not None):
        return False
    if re.sub(r"[-+<>=\d]", "", rare) == re.sub(r"[-+<>=\d]", "", common):
        return False
    if rare == f"a{common}" or common == f"a{rare}":  # typical and atypical
        return False
    words = set(common.split()) - set(rare.split())  # a short one, as in "stage ii", is a code
    if all(len(set(word)) < 3 and word not in ("no", "off") for word in words):
        return False
    start = next((i for i, (a, b) in enumerate(zip(rare, common, strict=False)) if a != b), None)
    if start is None:  # one is the other with a letter added at the end
        return True
    ours, theirs = rare[start:], common[start:]
    swapped = ours[1::-1] + ours[2:] == theirs
    return swapped or ours[1:] in (theirs, theirs[1:]) or ours == theirs[1:]
