"""The one place that loads a user's own code: the `plugins/` of the working folder.

A name is found by reading the files, so only the file that defines it, and its imports, ever run.
"""

import ast
import sys
import traceback
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import cache
from importlib import import_module, invalidate_caches
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from boostbound.errors import UserError
from boostbound.files import digest, file_digest

# A "home" is a `plugins/` folder.
_open: list[Path] = []  # the home of each `importable` block that is running
_imported: dict[Path, dict[Path, bytes]] = {}  # the home last imported from, with its sources then


@contextmanager
def importable(folder: Path = Path()) -> Iterator[None]:
    """Imports find installed packages, then the folder's plugins, and nothing else in it."""
    home, before = folder.resolve() / "plugins", (list(sys.path), sys.dont_write_bytecode)
    shunned = {Path.cwd(), home.parent, home}
    searched = [*(each for each in sys.path if Path(each).resolve() not in shunned), str(home)]
    # The workflow's scripts and Snakemake's copies go last, or bounds.py would hide a plugin's.
    sys.path[:] = sorted(searched, key=lambda each: Path(each).name == "scripts")
    sys.dont_write_bytecode |= home.is_dir()  # cached code misses an edit made within the second
    _forget_outdated(home)
    _open.append(home)
    try:
        yield
    finally:
        _open.pop()
        sys.path[:], sys.dont_write_bytecode = before


def _forget_outdated(home: Path) -> None:
    """Unloads the plugins' modules if they came from another folder, or their files were edited."""
    if _imported != (now := {home: _sources(home)}):
        for old in filter(_imported.get, _imported):
            for name in [name for name in list(sys.modules) if _is_from(old, name)]:
                del sys.modules[name]
        _imported.clear()
        _imported.update(now)
        invalidate_caches()


def _is_from(home: Path, module: str) -> bool:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return isinstance(file, str) and Path(file).is_relative_to(home)


def _home() -> Path:
    return _open[-1] if _open else Path.cwd() / "plugins"


def _sources(home: Path) -> dict[Path, bytes]:
    """The files that can be imported, which rules out any with a second dot in its path."""
    files = (file for file in sorted(home.rglob("*.py")) if file.is_file())
    return {f: f.read_bytes() for f in files if str(f.relative_to(home)).count(".") == 1}


def _module(home: Path, file: Path) -> str:
    return ".".join(file.relative_to(home).with_suffix("").parts).removesuffix(".__init__")


class _Outline(NamedTuple):
    defines: frozenset[str] = frozenset()
    imports: frozenset[str] = frozenset()  # dotted names, where a relative one starts with dots
    fault: str = ""


@cache
def _outline(source: bytes) -> _Outline:
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        return _Outline(fault=f"line {error.lineno}: {error.msg}")
    imports = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            start = "." * node.level + (f"{node.module}." if node.module else "")
            imports |= {start + each.name for each in node.names}
    defined = (node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef))
    return _Outline(frozenset(defined), frozenset(imports))


class Plugin(NamedTuple):
    """A function or class in a file under `plugins/`."""

    name: str  # as the config has it
    home: Path
    file: Path

    @property
    def place(self) -> str:
        return self.file.relative_to(self.home.parent).as_posix()

    def digest(self) -> str:
        """A hash of the plugin's file, its packages, and the plugin files that those import."""
        sources, used = _sources(self.home), set[Path]()
        named = {_module(self.home, self.file)}

        def is_named(file: Path) -> bool:
            return any(f"{name}.".startswith(f"{_module(self.home, file)}.") for name in named)

        while new := set(filter(is_named, sources)) - used:
            used |= new
            for file in new:
                package = ".".join(file.relative_to(self.home).parent.parts)
                for name in _outline(sources[file]).imports:
                    with suppress(ImportError):  # a bad import is reported when the plugin runs
                        named.add(resolve_name(name, package))
        return digest({_module(self.home, file): file_digest(file) for file in used})

    @contextmanager
    def running(self) -> Iterator[None]:
        """Any fault in the block is put down to the plugin."""
        try:
            yield
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {each.lineno}" for each in frames if each.filename == str(self.file)]
            where = self.place + "".join(lines[-1:])
            kind = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
            raise UserError(f"The plugin {self.name} ({where}) failed: {kind}{error}") from None

    def load(self) -> Any:
        module = _module(self.home, self.file)
        with importable(self.home.parent), self.running():
            if _is_shadowed(self.home, module):
                raise UserError("an installed module has the name of its file. Rename the file.")
            found = getattr(import_module(module), self.name.rpartition(".")[2])
            if not (callable(found) and _is_from(self.home, getattr(found, "__module__", ""))):
                raise UserError("it is not a function or class that is defined in plugins/.")
        return found


def _is_shadowed(home: Path, module: str) -> bool:
    with importable(home.parent):
        places = _places(module.partition(".")[0])
    return not any(place.is_relative_to(home) for place in places)


def _places(top: str) -> list[Path]:
    """Where a module or package is, found without running it."""
    spec = None if top == "__main__" else find_spec(top)
    return list(map(Path, spec.submodule_search_locations or [str(spec.origin)])) if spec else []


def find(name: str) -> Plugin | None:
    """The plugin called Name or module.Name. An installed module of that name comes first."""
    home, (module, _, attribute) = _home(), name.rpartition(".")
    sources = _sources(home)
    if module:
        files = [file for file in sources if _module(home, file) == module]
        if files and _is_shadowed(home, module):
            return None
    else:
        files = [file for file in sources if attribute in _outline(sources[file]).defines]
    found = [Plugin(name, home, file) for file in files]
    if len(found) > 1:
        places = " and ".join(each.place for each in found)
        raise UserError(f"{name} is defined in {places}. Write it as module.{name}.")
    return found[0] if found else None


def require(name: str, kind: str, built_in: Collection[str] = ()) -> Plugin:
    """Like `find`, but refuses an unknown name. The message also suggests the `built_in` names."""
    if found := find(name):
        return found
    home = _home()
    outlines = {file: _outline(source) for file, source in _sources(home).items()}
    for file, outline in outlines.items():
        if outline.fault:
            raise UserError(f"{name} was not found, and {file} is broken at {outline.fault}.")
    known = [*built_in, *sorted(n for each in outlines.values() for n in each.defines)]
    close = get_close_matches(name.lower(), known, n=1) or get_close_matches(name, known, n=1)
    others = f"; choose from {', '.join(built_in)}." if built_in else "."
    hint = f"; did you mean {close[0]}?" if close else others
    raise UserError(f"{name} is no {kind}{hint} Define your own in a file in {home}")


def refuse_namesake(name: str) -> None:
    """Refuses a plugin that has this built-in name, as it would silently go unused."""
    if found := find(name):
        raise UserError(f"{name} is built in, and also defined in {found.place}. Rename yours.")


def check_unchanged(digests: Mapping[str, str]) -> None:
    """Refuses a plugin edited since planning, whose result would be stored as the old code's."""
    for name, planned in digests.items():
        if not (found := find(name)) or found.digest() != planned:
            raise UserError(f"The plugin {name} changed during the run. Run it again.")


def installed_digest(import_path: str) -> str | None:
    """A hash of the installed package behind a name."""
    top = import_path.partition(".")[0]
    places = [] if top == "sklearn" else _places(top)  # its version is in every key already
    files = [file for place in places for file in place.rglob("*.py")]
    return digest(sorted(map(file_digest, files or filter(Path.is_file, places))))
