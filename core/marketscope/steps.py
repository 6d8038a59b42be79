"""Long jobs come as generators of short steps, so that callers can show progress and cancel."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

from marketscope.docstrings import joined, sections
from marketscope.interrupts import interruptible

Result = TypeVar("Result")
Pause = TypeVar("Pause")
Step = TypeVar("Step")
Function = TypeVar("Function", bound=Callable[..., Any])

Steps = Iterator[tuple[float, Result]]
"""The share of the work done, with the result so far. The last step has the whole result."""

_SHARED = "Parameters", "Raises", "References"
_YIELDS = """\
done : float
    The share of the work done, from 0 to 1.
result
    The result so far, or None if there is none yet. The last step has the whole result."""


def steps_of(whole: Callable[..., Any]) -> Callable[[Function], Function]:
    """Gives a generator the documentation of the function that runs it to its end."""

    def document(steps: Function) -> Function:
        shared = {name: sections(whole.__doc__).get(name, "") for name in _SHARED}
        steps.__doc__ = joined(shared | {"Yields": _YIELDS} | sections(steps.__doc__))
        return steps

    return document


@interruptible()
def finish(steps: Steps[Result]) -> Result:
    """Run the remaining steps and return the result."""
    return deque(steps, maxlen=1)[0][1]


def relay(
    work: Generator[Pause, None, Result], step: Callable[[Pause], Step]
) -> Generator[Step, None, Result]:
    """`yield from work`, with `step` of whatever it yields in place of that."""
    while True:
        try:
            pause = next(work)
        except StopIteration as end:
            return end.value
        yield step(pause)
