"""Long jobs come as generators of short steps, so that callers can show progress and cancel."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from marketscope.interrupts import interruptible

Result = TypeVar("Result")
Pause = TypeVar("Pause")
Step = TypeVar("Step")

Steps = Iterator[tuple[float, Result]]
"""The share of the work done, with the result so far. The last step has the whole result."""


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
