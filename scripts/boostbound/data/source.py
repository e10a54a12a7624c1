"""Finds a table's file, and opens it through any zip or gzip around it."""

import gzip
import hashlib
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from boostbound.errors import UserError

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".parquet", ".pq", ".xlsx", ".xlsm")


def locate(path: Path) -> Path | None:
    """The file itself, a compressed copy, or any zip beside it that holds it."""
    for candidate in (path, Path(f"{path}.zip"), Path(f"{path}.gz")):
        if candidate.is_file():
            return candidate
    for archive in sorted(filter(zipfile.is_zipfile, path.parent.glob("*.zip"))):
        with zipfile.ZipFile(archive) as opened:
            if [PurePosixPath(name).name for name in _tables_in(opened)] == [path.name]:
                return archive
    return None


def _tables_in(archive: zipfile.ZipFile) -> list[str]:
    files = [
        entry.filename
        for entry in archive.infolist()
        if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
    ]
    tables = [name for name in files if name.lower().endswith(TABLE_SUFFIXES)]
    return [name for name in tables if not name.lower().endswith(".txt")] or tables or files


@contextmanager
def open_table(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """The table's own bytes, and the suffix that says what kind they are."""
    stream: Any
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                tables = _tables_in(archive)
                if len(tables) != 1:
                    raise UserError(f"{path} holds {len(tables)} tables; unpack the one to study.")
                with archive.open(tables[0]) as stream:
                    yield stream, PurePosixPath(tables[0]).suffix.lower()
        elif path.suffix.lower() == ".gz":
            with gzip.open(path) as stream:
                yield stream, Path(path.stem).suffix.lower()
        else:
            with path.open("rb") as stream:
                yield stream, path.suffix.lower()
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise UserError(f"{path} is damaged, or not what its name says: {error}") from None


def content_digest(path: Path) -> str:
    with open_table(path) as (stream, _):
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]
