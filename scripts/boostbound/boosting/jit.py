"""Numba compilation, with a disk cache that is safe across processes, machines and edits.

Numba's own cache misses edits to a kernel's helpers, and two processes that add different
signatures to one index can swap their machine code. Here every combination of sources, processor
and argument types has a name, and so an index, of its own. Writers that race write equal files.
"""

import hashlib
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numpy.typing import DTypeLike, NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_LINE = 64  # bytes
# Kernels allocate nothing, which lets Numba drop reference counting from the inner loops.
_OPTIONS: dict[str, Any] = {"nopython": True, "nogil": True, "error_model": "numpy", "_nrt": False}
_only_signature: dict[Any, Any] = {}


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, into each of its callers."""
    return cast(Function, _dispatcher(function, forceinline=True, no_cpython_wrapper=True))


def routine(function: Function) -> Function:
    """Compile a function that only kernels call, but that is too large to copy into each."""
    return cast(Function, _dispatcher(function, no_cpython_wrapper=True))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, once for each combination of argument types."""
    return cast(Function, _Kernel(function, targetoptions=dict(_OPTIONS)))


def for_these_types(compiled: Function, *arguments: Any) -> Function:
    """The kernel without its check of the types, which is slow for large tuples.

    It must only ever be called with the one combination of types.
    """
    if compiled not in _only_signature:
        _only_signature[compiled] = cast(Any, compiled).compile(tuple(map(numba.typeof, arguments)))
    return _only_signature[compiled]


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Memory for a kernel. It starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    return CPUDispatcher(function, targetoptions=_OPTIONS | {"no_cfunc_wrapper": True} | options)


class _Kernel(CPUDispatcher):
    @global_compiler_lock
    def compile(self, signature: Any) -> Any:
        # Another thread may have come first, and a signature added twice is never matched again.
        if signature not in self.overloads:
            self.add_overload(_compile(self.py_func, signature))
        return self.overloads[signature].entry_point


def _compile(function: Any, signature: Any) -> Any:
    # Numba names its cache files after the function, so a renamed copy gets files of its own.
    twin = FunctionType(function.__code__, function.__globals__)
    identity = _build_identity(Path(function.__code__.co_filename).parent)
    label = hashlib.sha256(identity + str(signature).encode()).hexdigest()[:16]
    twin.__qualname__ = f"{twin.__name__}_{label}"
    compiled = _dispatcher(twin)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles
        compiled.enable_caching()
    # Vector instructions have no meaning in the interpreter, so NUMBA_DISABLE_JIT cannot apply.
    disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
    try:
        compiled.compile(signature)
    except OSError:  # a full disk loses only the cached copy
        if signature not in compiled.overloads:
            raise
    finally:
        numba.config.DISABLE_JIT = disabled
    return compiled.overloads[signature]


@cache
def _build_identity(folder: Path) -> bytes:
    """What machine code depends on. A kernel's helpers are in its own folder or in this one."""
    paths = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    processor = binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    return b"".join(map(Path.read_bytes, paths)) + (processor + numba.__version__).encode()
