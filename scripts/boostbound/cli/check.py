"""Test a model's promise on new rows with labels"""

import argparse
import sys
import traceback

from boostbound.cli import reading
from boostbound.cli.predict import add_model_and_rows, open_model
from boostbound.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exits 1 if the promise is contradicted, and 2 on bad input or no promise."
    add_model_and_rows(parser, "new rows with labels")


def main(options: argparse.Namespace) -> int:
    from boostbound.promise.checking import check

    try:
        model = open_model(options.model)
        contradicted, lines = check(model, options.file, **reading.given(options))
    except Exception as error:  # Python would exit with 1, which here means a broken promise
        is_plain = isinstance(error, UserError | OSError)
        print(f"boostbound: {error}" if is_plain else traceback.format_exc(), file=sys.stderr)
        return 2
    print(*lines, sep="\n")
    return int(contradicted)
