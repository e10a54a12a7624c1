"""The options that say how a table is read. Each has the name of a data set's setting."""

import argparse
from typing import Any

_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COLUMN"}
_SWITCH_OFF = {"action": "store_false"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "--label": {"metavar": "COLUMN", "help": "the column to predict"},
    "--positive": {"metavar": "VALUE", "help": "the label's positive value"},
    "--drop": _COLUMNS | {"help": "columns not to learn from"},
    "--text": _COLUMNS | {"help": "columns, or the label, whose every value is a category"},
    "--group": {"metavar": "COLUMN", "help": "the column that names each row's group"},
    "--time": {"metavar": "COLUMN", "help": "the column that says when each row arose"},
    "--no-header": _SWITCH_OFF | {"dest": "header", "help": "name the columns 1, 2, ..."},
    "--sheet": {"metavar": "NAME", "help": "the sheet of an xlsx file"},
    "--encoding": {"metavar": "NAME", "help": "the encoding of a text file (default: utf-8)"},
    "--decimal": {"choices": [".", ","], "help": "the decimal mark, where it cannot be told"},
}


def add_arguments(parser: argparse.ArgumentParser, needs_label: bool = True) -> None:
    section = parser.add_argument_group("reading the table")
    for flag, how in _OPTIONS.items():
        section.add_argument(flag, default=None, required=needs_label and flag == "--label", **how)


def given(options: argparse.Namespace) -> dict[str, Any]:
    keys = (how.get("dest", flag.removeprefix("--")) for flag, how in _OPTIONS.items())
    return {key: value for key in keys if (value := getattr(options, key)) is not None}
