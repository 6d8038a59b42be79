"""One bounded pool for everything in the library that runs kernels side by side."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import loky

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES: int = loky.cpu_count()  # within the affinity and a container's quota

MOST_THREADS = 1024  # that may be asked for
_STEP_SECONDS = 0.025
_pool = ThreadPoolExecutor(CORES, thread_name_prefix="marketscope")


def map_in_threads(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int = CORES
) -> list[Result]:
    """`[function(item) for item in items]` on up to `threads` threads, the caller's among them.

    The caller does whatever the pool has no room for, so a busy pool or a nested call never blocks.
    """
    results: dict[int, Result] = {}
    waiting = iter(range(len(items)))

    def work() -> None:
        for index in waiting:
            results[index] = function(items[index])

    helpers = [_pool.submit(work) for _ in range(min(threads, len(items), CORES) - 1)]
    try:
        work()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[index] for index in range(len(items))]


def side_by_side(tasks: Iterable[Iterator[object]], threads: int = CORES) -> Iterator[None]:
    """Run generators to their ends, begun in order, and pause every few hundredths of a second."""
    waiting = deque(tasks)

    def work(until: float) -> None:
        while True:
            try:
                task = waiting.popleft()
            except IndexError:
                return None
            for _ in task:
                if time.perf_counter() > until:
                    return waiting.appendleft(task)

    while waiting:
        map_in_threads(work, [time.perf_counter() + _STEP_SECONDS] * min(threads, CORES), threads)
        yield
