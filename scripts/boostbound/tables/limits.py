"""The largest tables that are taken."""

from boostbound.errors import UserError

LIMITS = {
    "rows": 10_000_000,
    "columns": 5_000,
    "cells": 250_000_000,
    "categories": 20_000,
    "bytes": 3_000_000_000,  # once unpacked
    "bytes in a line": 10_000_000,
}


def check_limit(count: int, unit: str, subject: str, remedy: str) -> None:
    if count > LIMITS[unit]:
        raise UserError(f"{subject} has more than the limit of {LIMITS[unit]:,} {unit}. {remedy}")


def check_size(rows: int, columns: int, subject: str) -> None:
    check_limit(columns, "columns", subject, "Leave some out.")
    check_limit(rows, "rows", subject, "Study a random sample of them.")
    check_limit(rows * columns, "cells", subject, "Take fewer rows or columns.")


def check_bytes(count: int, subject: str) -> None:
    check_limit(count, "bytes", f"Unpacked, {subject}", "Take fewer rows or columns.")


def check_line(length: int, subject: str) -> None:
    check_limit(length, "bytes in a line", subject, "A table has one row in each line.")
