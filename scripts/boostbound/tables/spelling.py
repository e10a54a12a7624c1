"""What one cell stands for, whatever the cells around it: nothing, a number or a word."""

import datetime
import math
import re
import unicodedata
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

# These are blank in any column.
BLANK = {"", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "\\n", "nat"}
BLANK |= {"#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"}
DASHES = {"-", "--", "–", "—", "."}
# These are blank among numbers, dates and identifiers, but categories among words.
NO_VALUE = BLANK | DASHES | {"none", "missing", "unknown", "inf", "-inf", "+inf"}
UNSAVED_FORMULA = "=(a formula with no saved value)"
DURATION = "seconds of duration"
CURRENCIES = {*"$€£¥₹₩₽¢", "r$", "chf", "kr", "zł"}

# Full-width characters as ASCII. Unicode's NFKC would also turn a footnote mark into a digit.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_WHOLE = re.compile(r"-?[0-9]+\.0")
_CURRENCY = r"[$€£¥₹₩₽¢]|r\$|usd|eur|gbp|chf|kr|zł"
_UNIT_WORD = r"[a-zµμ°℃℉‰ωа-я\u3380-\u33ff\u4e00-\u9fff]{1,12}[23²³]?\.?"
_QUANTITY = re.compile(
    rf"(?P<bound>[<>]=?|[≤≥])? ?(?P<sign>[-+(]? ?(?P<before>{_CURRENCY})? ?[-+(]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,]|['’ ](?=[0-9]{3}))*(?:e[-+]?[0-9]+)?)(?P<or_more>\+)? ?"
    rf"(?P<after>{_CURRENCY}|%|/?{_UNIT_WORD}(?:[/ ]{_UNIT_WORD}){{0,2}})? ?(?P<close>[-)])?"
)
# A template for a number, in which {0} is the thousands separator and {1} the decimal mark.
_DIGITS = r"(?:(?:[1-9]\d{{0,2}}(?:[{0}]\d{{2,3}})*[{0}]\d{{3}}|\d+)(?:[{1}]\d*)?|[{1}]\d+)(?:e.+)?"
_UNDER_MARK = {".": re.compile(_DIGITS.format(",", ".")), ",": re.compile(_DIGITS.format(".", ","))}
_ELAPSED = re.compile(r"(?:(-?\d{1,6}) days?,? \+?)?(\d{1,6}):(\d\d):(\d\d(?:\.\d+)?)")
_SAME_UNIT = {"usd": "$", "eur": "€", "gbp": "£", "℃": "°c", "℉": "°f"}


class Number(NamedTuple):
    """A cell's value under each decimal mark, or NaN under a mark that the cell rules out."""

    with_point: float
    with_comma: float
    unit: str = ""
    censored: bool = False  # whether it is only a limit, as in "<5" or "3+"


def is_typed_number(value: Any) -> bool:
    numeric = isinstance(value, int | float | Decimal | np.integer | np.floating)
    return numeric and not isinstance(value, bool | np.timedelta64)


def spelled(value: Any) -> str:
    """Any cell as a text file would hold it."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bytes):
        try:
            return value.decode().strip()
        except UnicodeError:
            return value.hex()
    if pd.isna(value) is True:
        return ""
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return str(pd.Timedelta(value))
    if isinstance(value, datetime.datetime | np.datetime64):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return str(value)


def canonical(value: Any, cased: bool = False) -> str:
    """The form in which cells are compared: without type or spacing, and case unless `cased`."""
    text = spelled(value)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text.translate(_FULL_WIDTH)))
    text = " ".join((text if cased else text.lower()).split())
    return text[:-2] if text.endswith(".0") and _WHOLE.fullmatch(text) else text


def read_number(text: str) -> Number | None:
    """The number that a cell's `canonical` text stands for, if any."""
    if text in ("true", "false"):
        return Number(float(text == "true"), float(text == "true"))
    if ":" in text and (elapsed := _ELAPSED.fullmatch(text)):
        days, hours, minutes, seconds = (float(part or 0) for part in elapsed.groups())
        seconds += 60 * (minutes + 60 * (hours + 24 * days))
        return Number(seconds, seconds, DURATION)
    found = _QUANTITY.fullmatch(text.replace("−", "-"))
    if not found or ("(" in found["sign"]) != (found["close"] == ")"):
        return None
    sign = -1 if "-" in found["sign"] or found["close"] else 1  # accountants write (5) or 5-
    digits = re.sub("['’ ]", "", found["digits"])
    point, comma = (sign * _under_mark(digits, mark) for mark in ".,")
    if math.isnan(point) and math.isnan(comma):
        return None
    unit = _unit(found["before"] or "") + _unit(found["after"] or "")
    return Number(point, comma, unit, bool(found["bound"] or found["or_more"]))


def _under_mark(digits: str, mark: str) -> float:
    if not _UNDER_MARK[mark].fullmatch(digits):
        return math.nan
    return float(digits.replace("," if mark == "." else ".", "").replace(",", "."))


def _unit(word: str) -> str:
    word = word.rstrip(".")
    singular = word[:-1] if len(word) > 2 and word.endswith("s") and word.isalpha() else word
    return _SAME_UNIT.get(word, singular)
