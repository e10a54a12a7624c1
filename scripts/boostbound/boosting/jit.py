"""Numba compilation, with a disk cache that is safe across processes, machines and edits.

Numba's own cache misses edits to a kernel's helpers, and two processes that add different
signatures to one index can swap their machine code. Here every combination of sources, processor
and argument types has a name, and so an index, of its own. Racing writers then write the same.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, which lets Numba drop reference counting from the inner loops.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    wrappers = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(function, forceinline=True, **wrappers, **_OPTIONS))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, once for each combination of argument types."""
    return cast(Function, _Kernel(function, targetoptions={"nopython": True, **_OPTIONS}))


class _Kernel(CPUDispatcher):
    def compile(self, signature: Any) -> Any:
        twin = FunctionType(self.py_func.__code__, self.py_func.__globals__)
        label = hashlib.sha256(_build_identity() + str(signature).encode()).hexdigest()[:16]
        twin.__qualname__ = f"{twin.__name__}_{label}"
        cached = numba.njit(twin, cache=True, **_OPTIONS)
        cached.compile(signature)
        result = cached.overloads[signature]
        self.add_overload(result)
        return result.entry_point


@cache
def _build_identity() -> bytes:
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    return sources + (processor + numba.__version__).encode()
