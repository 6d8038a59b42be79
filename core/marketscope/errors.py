"""The errors that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, link or scenario that can't be used. The message names the cause."""


class ConvergenceError(ValueError):
    """A solver found no answer for these parameters. The message says what failed."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> str:
    """A message for a misspelt name, with the nearest known one."""
    by_lower_case = {option.lower(): option for option in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    if nearest:
        return f"unknown {kind} {name[:80]!r}; did you mean {by_lower_case[nearest[0]]!r}?"
    return f"unknown {kind} {name[:80]!r}; choose from {', '.join(by_lower_case.values())}"


def sentence(message: str) -> str:
    """An error's message, to stand on its own."""
    return f"{message[:1].upper()}{message[1:]}{'' if message.endswith(('.', '?')) else '.'}"
