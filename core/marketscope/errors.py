"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Real
from typing import Any


class InputError(ValueError):
    """A file, link or scenario that can't be used.

    It is a `ValueError`, and its message names the cause.

    References
    ----------
    The manual, docs/price-files.md.

    Examples
    --------
    >>> from marketscope import prices
    >>> from marketscope import InputError
    >>> try:
    ...     prices.read(b"")
    ... except InputError as error:
    ...     print(error)
    the file is empty
    """


class ConvergenceError(ValueError):
    """A solver found no answer for these parameters.

    It is a `ValueError`, and its message says what failed.

    Most solvers raise nothing, and mark their result as not `converged`.

    References
    ----------
    The manual, docs/beyond-the-paper.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> from marketscope import ConvergenceError
    >>> try:
    ...     fr.long_memory_states(fr.Model(beta=1000))
    ... except ConvergenceError as error:
    ...     print(error)
    β is too large: the limit r → 0 is solved up to β × mean score = 100
    """


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """A message for a misspelt name, with the nearest known one."""
    by_lower_case = {option.lower(): option for option in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    if nearest:
        return f"unknown {kind} {name[:80]!r}; did you mean {by_lower_case[nearest[0]]!r}?"
    return f"unknown {kind} {name[:80]!r}; choose from {', '.join(by_lower_case.values())}"


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """An argument, checked. 1e6 counts as a whole number, and True does not."""
    number: Any = value if isinstance(value, Real) and not isinstance(value, bool) else None
    if number is None or not (low <= number <= high and number == int(number)):
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(number)


def sentence(message: str) -> str:
    """An error's message, to stand on its own."""
    return f"{message[:1].upper()}{message[1:]}{'' if message.endswith(('.', '?')) else '.'}"
