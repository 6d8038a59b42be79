"""The one place that says how kernels are compiled.

Kernels are serial and release the GIL: numba's own thread pool aborts the process when two threads
enter it, and a kernel that holds the GIL stalls every viewer. Parallel work goes through `threads`.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Fast-math without "nnan" and "ninf", so that NaN and infinity stay detectable.
_REORDERING = {"reassoc", "contract", "nsz", "arcp"}

compiled: list[Any] = []
"""Every kernel, so that tests can check that none is compiled after the warm-up."""


def kernel(function: Function) -> Function:
    """Compile with arithmetic exactly as written."""
    return _compile(function)


def fast_kernel(function: Function) -> Function:
    """Compile with sums reordered and fused, so that reductions vectorise."""
    return _compile(function, fastmath=_REORDERING)


def inline(function: Function) -> Function:
    """Paste a small function into its callers, whose arithmetic rules it then follows."""
    return _compile(function, inline="always")


def _compile(function: Function, **options: Any) -> Function:
    # numba's cache notices a change in a kernel's own file, but not in the files it calls into.
    function.__qualname__ += f"_{_fingerprint(function.__module__)}"
    dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    compiled.append(dispatcher)
    return cast(Function, dispatcher)


@cache
def _fingerprint(module_name: str) -> str:
    """A hash of the modules whose kernels this one imports, directly or not."""
    members = vars(sys.modules[module_name]).values()
    sources = {member.__module__ for member in members if type(member).__module__[:6] == "numba."}
    digest = hashlib.sha256()
    for name in sorted(sources - {module_name}):
        if name.startswith("marketscope."):
            digest.update(Path(str(sys.modules[name].__file__)).read_bytes())
            digest.update(_fingerprint(name).encode())
    return digest.hexdigest()[:8]
