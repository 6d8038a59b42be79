"""One bounded pool for everything in the library that runs kernels side by side."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import loky

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES: int = loky.cpu_count()  # within the affinity and a container's quota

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
