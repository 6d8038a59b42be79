"""The one place that says how kernels are compiled.

Kernels are serial and release the GIL: numba's own thread pool aborts the process when two threads
enter it, and a kernel that holds the GIL stalls every viewer. Parallel work goes through `threads`.
"""

import hashlib
import sys
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# Fast-math without "nnan" and "ninf", so that NaN and infinity stay detectable.
_REORDERING = {"reassoc", "contract", "nsz", "arcp"}
_NO_CACHE = "kernels are compiled anew at every start; set NUMBA_CACHE_DIR to a writable folder"

compiled: list[Any] = []
"""Every kernel, so that tests can check that none is compiled after the warm-up."""


def can_cache() -> bool:
    """Whether what is compiled reaches other processes."""
    return all(each.stats.cache_path for each in compiled)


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
    # numba's cache notices a change in a kernel's own file, but not in what that file imports.
    function.__qualname__ += f"_{_fingerprint(function.__module__)}"
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # no folder can be written to
        warnings.warn(_NO_CACHE, stacklevel=1)
    else:
        dispatcher.compile = partial(_compile_or_heal, dispatcher, dispatcher.compile)
    compiled.append(dispatcher)
    return cast(Function, dispatcher)


def _compile_or_heal(dispatcher: Any, compile: Callable[[Any], Any], signature: Any) -> Any:
    """A damaged cache can raise almost anything, and numba would load it again every time."""
    try:
        return compile(signature)
    except numba.core.errors.NumbaError:
        raise
    except Exception:
        for path in Path(dispatcher.stats.cache_path).glob(f"*.{dispatcher.__qualname__}-*.nb[ic]"):
            path.unlink(missing_ok=True)
        return compile(signature)


@cache
def _fingerprint(module_name: str) -> str:
    """A hash of the constants, kernels and modules of its own package that a module imports."""
    digest, package = hashlib.sha256(), module_name.partition(".")[0]
    for name, member in list(vars(sys.modules[module_name]).items()):
        source = member.__name__ if isinstance(member, ModuleType) else ""
        source = member.__module__ if type(member).__module__.startswith("numba.") else source
        if source != module_name and source.partition(".")[0] in (package, "marketscope"):
            digest.update(Path(str(sys.modules[source].__file__)).read_bytes())
            digest.update(_fingerprint(source).encode())
        elif not name.startswith("__"):
            digest.update(repr(_constant(member)).encode())
    return digest.hexdigest()[:8]


def _constant(value: Any) -> Any:
    """What numba would freeze into a kernel, in a form whose text is the same in every process."""
    if isinstance(value, tuple):
        return tuple(map(_constant, value))
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    plain = isinstance(value, int | float | complex | str | np.generic | np.dtype)
    return value if plain else getattr(value, "_fields", None) if isinstance(value, type) else None
