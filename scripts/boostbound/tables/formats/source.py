"""Finds a table's file, and opens it through any zip or gzip around it."""

import gzip
import hashlib
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from boostbound.errors import UserError
from boostbound.tables.limits import check_bytes, check_line, check_size

PARQUET, WORKBOOK, STATA = (".parquet", ".pq"), (".xlsx", ".xlsm"), (".dta",)
DELIMITED, _BINARY = (".csv", ".tsv", ".tab", ".txt"), PARQUET + WORKBOOK + STATA
TABLE_SUFFIXES = (*DELIMITED, ".data", ".arff", ".libsvm", *_BINARY)
_BLOCK = 2**20
_LINES_ABOVE_ROWS = 10_000  # room for titles, or for the declarations of an ARFF file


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
    """The files that may be the table. A .txt beside another table is taken for its notes."""
    files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    files = [name for name in files if not PurePosixPath(name).name.startswith(".")]
    tables = [name for name in files if name.lower().endswith(TABLE_SUFFIXES)]
    return [name for name in tables if not name.lower().endswith(".txt")] or tables or files


@contextmanager
def open_table(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """The table's own bytes, and the suffix that says what kind they are."""
    stream: Any
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                name = _only_table(archive, path)
                with archive.open(name) as stream:
                    yield stream, PurePosixPath(name).suffix.lower()
        elif path.suffix.lower() == ".gz":
            with gzip.open(path) as stream:
                yield stream, Path(path.stem).suffix.lower()
        else:
            with path.open("rb") as stream:
                yield stream, path.suffix.lower()
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError) as error:
        raise UserError(f"{path} is damaged, or not what its name says: {error}") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror or error}.") from None


def _only_table(archive: zipfile.ZipFile, path: Path) -> str:
    tables = _tables_in(archive)
    if not tables:
        raise UserError(f"{path} holds no table.")
    if len(tables) > 1:
        names = ", ".join(map(repr, tables[:20])) + (", ..." if len(tables) > 20 else "")
        raise UserError(f"{path} holds {len(tables)} tables: {names}. Unpack the one to study.")
    entry = archive.getinfo(tables[0])
    if entry.flag_bits & 1:  # the zip format's flag for encryption
        raise UserError(f"{path} is encrypted. Unpack it with its password first.")
    try:
        archive.open(entry).close()
    except NotImplementedError:
        method = "Deflate64" if entry.compress_type == 9 else f"method {entry.compress_type}"
        raise UserError(f"{path} is packed with unsupported {method}. Unpack it first.") from None
    return tables[0]


def _blocks(path: Path) -> Iterator[tuple[bytes, int]]:
    """The table's bytes with the number of lines so far. It stops as soon as a limit is passed."""
    size = lines = line_length = 0  # the length is that of the line that is not yet ended
    with open_table(path) as (stream, suffix):
        while block := stream.read(_BLOCK):
            size += len(block)
            check_bytes(size, str(path))
            if suffix not in _BINARY:
                end = b"\n" if b"\n" in block else b"\r"
                lines += block.count(end)
                tail = len(block) - 1 - block.rfind(end)
                line_length = tail if end in block else line_length + tail
                check_line(line_length, str(path))
                check_size(lines - _LINES_ABOVE_ROWS, 1, str(path))
            yield block, lines


def count_lines(path: Path) -> int:
    """Counts in one quick pass, so that an oversized file is refused before any of it is kept."""
    return max((lines for _, lines in _blocks(path)), default=0)


def content_digest(path: Path) -> str:
    digest = hashlib.sha256()
    for block, _ in _blocks(path):
        digest.update(block)
    return digest.hexdigest()
