"""Finds columns by name."""

import re
import unicodedata
from collections.abc import Iterable

from boostbound.errors import UserError


def folded(text: str) -> str:
    """The form in which names are compared."""
    return " ".join(unicodedata.normalize("NFC", text).split()).casefold()


def words_of(name: str) -> str:
    """`patientID` and `Patient_id` are both "patient id"."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:40]) + (", ..." if len(names) > 40 else "")


def completed(header: list[str]) -> list[str]:
    """The header with a name made up for each column whose own is blank or repeated."""
    names: dict[str, None] = {}
    for place, given in enumerate(header):
        name = given.strip() or f"Unnamed: {place}"
        while name in names:
            name = f"{name} (column {place + 1})"
        names[name] = None
    return list(names)


class Names:
    """A table's column names. Letter case and spacing count only where nothing else differs."""

    def __init__(self, names: Iterable[str]) -> None:
        self.all = list(names)
        self._alike: dict[str, list[str]] = {}
        for name in self.all:
            self._alike.setdefault(folded(name), []).append(name)

    def __contains__(self, wanted: str) -> bool:
        return folded(wanted) in self._alike

    def find(self, wanted: str, setting: str) -> str:
        """The column's name as the table spells it. `setting` names the option or file at fault."""
        matches = self._alike.get(folded(wanted), [])
        matches = [name for name in matches if name == wanted] or matches
        if not matches:
            known = f"The columns are {listed(self.all)}."
            raise UserError(f"There is no column {wanted!r} for {setting} to use. {known}")
        if len(matches) > 1:
            fault = f"{len(matches)} columns are called {wanted!r}"
            raise UserError(f"{fault}, which makes {setting} ambiguous. Rename one.")
        return matches[0]


def find_column(wanted: str, names: Iterable[str], setting: str) -> str:
    return Names(names).find(wanted, setting)
