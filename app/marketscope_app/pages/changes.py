"""What a viewer changed while a run went on: for the marks on its time axis, and for its script."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from marketscope.fields import Field, Reals
from marketscope.parameters import Parameters

MAX_CHANGES = 20_000
_MOST_MARKS = 30


class ChangeLog:
    """Times are the run's own steps. Changes less than `drag` apart to one thing share a mark.

    `model` is what a script calls the model.
    """

    def __init__(self, drag: float, model: str) -> None:
        self.marks: list[tuple[int, str]] = []  # when, and to what
        self._drag, self._model = drag, model
        self._changes: list[tuple[int, list[str]]] = []

    def note(self, now: int, before: Parameters, after: Parameters) -> None:
        changed = {
            name: new for name, new in after.values().items() if new != getattr(before, name)
        }
        if not changed:
            return
        fields = after.fields()
        told = [_words(fields[name], getattr(before, name), new) for name, new in changed.items()]
        python = [f"{self._model}.{name} = {value!r}" for name, value in changed.items()]
        self.add(now, python, [words for words in told if words])

    def add(self, now: int, python: list[str], told: list[str]) -> None:
        """Any change: the lines that make it, and the words for its mark, if it gets one."""
        if len(self._changes) <= MAX_CHANGES:
            self._changes.append((now, python))
        if not told:
            return
        marks = self.marks[-_MOST_MARKS:]
        words = told[0] + (", …" if len(told) > 1 else "")
        if marks and now - marks[-1][0] < self._drag and _subject(marks[-1][1]) == _subject(words):
            marks.pop()
        self.marks = [*marks, (now, words)]

    def stretches(self, now: int) -> Iterator[tuple[int, int, list[str]]]:
        """Each start and end between changes, with the Python of the change that follows."""
        if len(self._changes) > MAX_CHANGES:
            raise ValueError(f"A run with over {MAX_CHANGES:,} changes can't be replayed; restart.")
        start = 0
        for end, python in [*self._changes, (now, [])]:
            yield start, end, python
            start = end


def _words(field: Field, old: Any, new: Any) -> str:
    """Such as "market 2: θ = 0.5"; or nothing, if one value has only been given to each class."""
    symbol, who = field.symbol, ""
    if isinstance(field, Reals):
        old, values = np.broadcast_arrays(np.atleast_1d(old), new)
        if not len(entries := np.flatnonzero(old != values)):
            return ""
        if isinstance(new, tuple) and len(entries) == 1:
            who, new = f"{field.each} {entries[0] + 1}: ", values[entries[0]]
        symbol, new = field.as_shown(new)
    shown = (f"{x:.4g}" if isinstance(x, float) else str(x) for x in np.ravel(new).tolist())
    return f"{who}{symbol} = {', '.join(shown)}"


def _subject(words: str) -> str:
    return words.partition(" = ")[0]
