"""Numba compilation, with a disk cache that is safe across processes, machines and edits.

Numba's own cache misses edits to a kernel's helpers, and two processes that add different
signatures to one index can swap their machine code. Here every combination of sources, processor
and argument types has a name, and so an index, of its own. Racing writers then write the same.
"""

import hashlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, which lets Numba drop reference counting from the inner loops.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, forceinline=True, **wrappers, **_OPTIONS))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, once for each combination of argument types."""
    variants: dict[tuple[Any, ...], Callable[..., Any]] = {}

    @wraps(function)
    def call(*arguments: Any) -> Any:
        kinds = tuple(map(_kind, arguments))
        if kinds not in variants:
            variants[kinds] = _compile(function, [numba.typeof(each) for each in arguments])
        return variants[kinds](*arguments)

    return cast(Function, call)


def _kind(argument: Any) -> Any:
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.num
    return tuple(map(_kind, argument)) if isinstance(argument, tuple) else type(argument)


def _compile(function: Any, signature: list[Any]) -> Any:
    twin = FunctionType(function.__code__, function.__globals__)
    label = hashlib.sha256(_build_identity() + str(signature).encode()).hexdigest()[:16]
    twin.__qualname__ = f"{function.__name__}_{label}"
    return numba.njit(twin, cache=True, **_OPTIONS)


@cache
def _build_identity() -> bytes:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    return sources + (processor + numba.__version__).encode()
