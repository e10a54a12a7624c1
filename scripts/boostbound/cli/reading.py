"""The options that say how a table is read. Each is the setting of a data set of the same name."""

import argparse
from typing import Any

_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COLUMN"}
_OPTIONS: dict[str, dict[str, Any]] = {
    "--label": {"metavar": "COLUMN", "help": "the column to predict"},
    "--positive": {"metavar": "VALUE", "help": "the label's positive value"},
    "--drop": _COLUMNS | {"help": "columns not to learn from"},
    "--text": _COLUMNS | {"help": "columns, or the label, whose every value is a category"},
    "--group": {"metavar": "COLUMN", "help": "the column that names each row's group"},
    "--time": {"metavar": "COLUMN", "help": "the column that says when each row arose"},
    "--no-header": {
        "dest": "header",
        "action": "store_false",
        "help": "name the columns 1, 2, ...",
    },
    "--sheet": {"metavar": "NAME", "help": "the sheet of an xlsx file"},
    "--encoding": {"metavar": "NAME", "help": "the encoding of a text file (default: utf-8)"},
    "--decimal": {"choices": [".", ","], "help": "the decimal mark, where it cannot be told"},
}


def add_arguments(parser: argparse.ArgumentParser, needs_label: bool = True) -> None:
    group = parser.add_argument_group("reading the table")
    for flag, how in _OPTIONS.items():
        group.add_argument(flag, default=None, required=needs_label and flag == "--label", **how)


def given(options: argparse.Namespace) -> dict[str, Any]:
    keys = (how.get("dest", flag.removeprefix("--")) for flag, how in _OPTIONS.items())
    return {key: value for key in keys if (value := getattr(options, key)) is not None}
