"""Which code and which library versions a result comes from."""

import hashlib
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from boostbound.files import digest

LIBRARY = Path(__file__).parent
SCRIPTS = LIBRARY.parent
FITTING_PACKAGES = ("numpy", "scikit-learn")
ALL_PACKAGES = (*FITTING_PACKAGES, "matplotlib", "numba", "pandas", "scipy", "seaborn")

# Every cluster job does this again, and a pattern is many times faster than a syntax tree.
_IMPORT = re.compile(rb"(?m)^ *from boostbound([\w.]*) import (\([^)]*\)|.*)")
_ASSET = re.compile(rb'with_name\("([\w.-]+)"\)')


@cache
def _read(path: Path) -> tuple[str, frozenset[Path]]:
    """A file's hash, and the library's modules, templates and styles that it names."""
    source = path.read_bytes()
    named = {path.with_name(name.decode()) for name in _ASSET.findall(source)}
    for module, names in _IMPORT.findall(source):
        base = LIBRARY.joinpath(*module.decode().split("."))
        if base.is_dir():
            named |= {base / f"{name}.py" for name in re.findall(r"\w+", names.decode())}
        else:
            named.add(base.with_suffix(".py"))
    return hashlib.sha256(source).hexdigest(), frozenset(filter(Path.is_file, named))


def sources(start: Path) -> set[Path]:
    """`start`, and every file of the library that it depends on."""
    found, waiting = {start}, [start]
    while waiting:
        new = _read(waiting.pop())[1] - found
        found |= new
        waiting += new
    return found


@cache
def code_digest(start: Path) -> str:
    return digest(sorted(_read(path)[0] for path in sources(start)))


@cache
def installed_version(package: str) -> str:
    return metadata.version(package)
