"""What a viewer changed while a run went on: for the marks on its time axis, and for its script."""

from collections.abc import Iterator
from typing import Any

from marketscope.parameters import Parameters

MAX_CHANGES = 20_000
_MOST_MARKS = 30


class ChangeLog:
    """Times are the run's own steps. Changes less than `drag` apart to one thing share a mark."""

    def __init__(self, drag: float) -> None:
        self.marks: list[tuple[int, str]] = []  # when, and the parameters' symbols
        self._drag = drag
        self._changes: list[tuple[int, dict[str, Any]]] = []

    def note(self, now: int, before: Parameters, after: Parameters) -> None:
        changed = {
            name: new for name, new in after.values().items() if new != getattr(before, name)
        }
        if not changed:
            return
        if len(self._changes) <= MAX_CHANGES:
            self._changes.append((now, changed))
        # A label ends in its parameter's symbol.
        symbols = ", ".join(str(after.fields()[name].label).split()[-1] for name in changed)
        marks = self.marks[-_MOST_MARKS:]
        if marks and marks[-1][1] == symbols and now - marks[-1][0] < self._drag:
            marks.pop()
        self.marks = [*marks, (now, symbols)]

    def stretches(self, now: int, model: str) -> Iterator[tuple[int, int, list[str]]]:
        """Each start and end between changes, with the Python that then changes `model`."""
        if len(self._changes) > MAX_CHANGES:
            raise ValueError(f"A run with over {MAX_CHANGES:,} changes can't be replayed; restart.")
        start = 0
        for end, changed in [*self._changes, (now, {})]:
            yield start, end, [f"{model}.{name} = {value!r}" for name, value in changed.items()]
            start = end
