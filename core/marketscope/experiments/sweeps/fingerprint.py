"""A digest of what a user's study does, so that an edited one doesn't get the old one's rows."""

import hashlib
import inspect
import sysconfig
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from marketscope.parameters import Parameters

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def fingerprint(function: Callable[..., Any]) -> str:
    """Of its code, and of the user's functions, classes and values that it refers to.

    Comments and line numbers don't count. Nor does anything that it reads from a file.
    """
    return hashlib.sha256("\n".join(_parts(function, set(), ())).encode()).hexdigest()[:16]


def is_installed(module: ModuleType | None) -> bool:
    """Whether it is a library's or our own, and so not the user's."""
    ours = getattr(module, "__name__", "").startswith("marketscope.")
    return ours or (getattr(module, "__file__", None) or "").startswith(_INSTALLED)


def _parts(value: Any, seen: set[int], names: tuple[str, ...]) -> Iterator[str]:
    """`names` are those that the referring code uses, which pick out the members of a module."""
    if isinstance(value, str | bytes | int | float | complex | np.generic | Parameters | None):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, set | frozenset):
        yield from sorted(part for each in value for part in _parts(each, seen, names))
    elif isinstance(value, tuple | list | dict) and (isinstance(value, tuple) or _new(value, seen)):
        for each in value.items() if isinstance(value, dict) else value:
            yield from _parts(each, seen, names)
    elif isinstance(value, CodeType):
        yield from _parts((value.co_code, value.co_names, value.co_consts), seen, names)
    elif callable(value) or isinstance(value, ModuleType):
        yield from _members(inspect.unwrap(value), seen, names)


def _members(value: Any, seen: set[int], names: tuple[str, ...]) -> Iterator[str]:
    if is_installed(inspect.getmodule(value)):
        return
    if isinstance(value, FunctionType) and _new(value, seen):
        names = tuple(_names(value.__code__))
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        known = [value.__globals__[name] for name in names if name in value.__globals__]
        own = value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *known
        yield from _parts(own, seen, names)
    elif isinstance(value, type) and _new(value, seen):
        yield from _parts(tuple(filter(inspect.isfunction, vars(value).values())), seen, names)
    elif isinstance(value, ModuleType):
        used = (vars(value).get(name) for name in names)
        yield from _parts(tuple(x for x in used if not isinstance(x, ModuleType)), seen, names)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _new(value: Any, seen: set[int]) -> bool:
    return id(value) not in seen and not seen.add(id(value))  # type: ignore[func-returns-value]
