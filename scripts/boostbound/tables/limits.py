"""Refuses tables that are too large. A `title` says what the message is about."""

from boostbound.errors import UserError

LIMITS = {
    "rows": 10_000_000,
    "columns": 5_000,
    "cells": 250_000_000,
    "categories": 20_000,
    "bytes": 3_000_000_000,  # once unpacked
    "bytes in a line": 10_000_000,
}


def check_limit(count: int, what: str, title: str, remedy: str) -> None:
    if count > LIMITS[what]:
        raise UserError(f"{title} has more than the limit of {LIMITS[what]:,} {what}. {remedy}")


def check_size(rows: int, columns: int, title: str) -> None:
    check_limit(columns, "columns", title, "Leave some out.")
    check_limit(rows, "rows", title, "Study a random sample of them.")
    check_limit(rows * columns, "cells", title, "Take fewer rows or columns.")


def check_bytes(count: int, title: str) -> None:
    check_limit(count, "bytes", f"Unpacked, {title}", "Take fewer rows or columns.")


def check_line(length: int, title: str) -> None:
    check_limit(length, "bytes in a line", title, "A table has one row in each line.")
