"""What the text in a cell stands for: nothing, a number, a date or a category."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# "none" and "-" are blanks among numbers, but real values of a label.
UNKNOWN = {"", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "\\n", "nat"}
BLANK = UNKNOWN | {"none", "-", "--", "–", "—", ".", "missing", "unknown", "inf", "-inf", "+inf"}
BLANK |= {"#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"}

# Only these, as Unicode's own normalisation would also make a digit of a footnote mark.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x3000: " ", 0xA0: " "}
_SYMBOLS = "[$€£¥₹₩₽¢%'’ \u00a0\u202f\u2009]|^(?:usd|eur|gbp|chf|r\\$)|(?:usd|eur|gbp|chf|kr|zł)$"
_NUMBER = r"[-+]?(?:(?:[1-9]\d{{0,2}}(?:[{0}]\d{{2,3}})*[{0}]\d{{3}}|\d+)(?:[{1}]\d*)?|[{1}]\d+)(?:e[-+]?\d+)?"  # noqa: E501
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_TIME = r"\d{1,2}:\d{2}(?::\d{2}(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+]\d{2}:?\d{0,2})?"
_DAY = "|".join([
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    r"\d{1,2}[-/.] ?\d{1,2}[-/.] ?(?:\d{4}|\d{2})",
    r"(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])",
    rf"(?:\d{{1,2}}(?:st|nd|rd|th|\.)?[- /]?)?{_MONTH}[- /,]*\d{{2,4}}",
    rf"{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?,? \d{{4}}",
])  # fmt: skip
_DATE = rf"(?:[a-z]{{3,9}}, )?(?:{_DAY})(?:[t ,]+{_TIME})?|{_TIME}"


def distinct(column: pd.Series) -> tuple[NDArray[np.intp], pd.Series]:
    """Each row's place among the column's values, which ignore letter case and spacing."""
    codes, spellings = pd.factorize(column)
    plain = pd.Series(spellings, dtype="str").str.translate(_FULL_WIDTH)
    plain = plain.str.lower().str.replace(r"\s+", " ", regex=True)
    merged, values = pd.factorize(plain)
    return merged[codes], pd.Series(values, dtype="str")


def to_numbers(values: pd.Series, decimal: str) -> NDArray[np.float64]:
    """Lower-case text as numbers, with NaN for all that is none under this decimal mark."""
    thousands = "," if decimal == "." else "."
    text = values
    if not values.str.fullmatch("-?[0-9.,]*").all():  # most columns need no cleaning
        text = text.str.replace(_SYMBOLS, "", regex=True).str.replace("−", "-")
        text = text.str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)  # accountants' minus
    text = text.where(text.str.fullmatch(_NUMBER.format(thousands, decimal)))
    text = text.str.replace(thousands, "").str.replace(decimal, ".").str.removeprefix("+")
    numbers = text.astype("float64[pyarrow]").to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def are_dates(values: pd.Series) -> NDArray[np.bool_]:
    return values.str.fullmatch(_DATE).to_numpy()
