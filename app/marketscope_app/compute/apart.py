"""Work that can't be cut into steps runs in another process, which can be killed."""

import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from marketscope.processes import process_pool

Value = TypeVar("Value")

PROCESSES = 2  # for all viewers together; further work waits its turn
_HEAVY = 3.0  # seconds, after which a process holds too much memory to be kept for the next

_threads = ThreadPoolExecutor(PROCESSES, thread_name_prefix="apart")
_own = threading.local()


def apart(work: Callable[[], Value]) -> Generator[tuple[float, Value | Future[Value]], None, None]:
    """A job of `work()`, which must be picklable. Closing the generator stops it."""
    unwanted: Future[None] = Future()
    result = _threads.submit(_run, work, unwanted)
    try:
        yield 0.0, result
        yield 1.0, result.result()
    finally:
        result.cancel()
        unwanted.set_result(None)


def _run(work: Callable[[], Value], unwanted: Future[Any]) -> Any:
    pool, start, sound = vars(_own).pop("pool", None), time.monotonic(), False
    pool = pool or process_pool(1, background=True)
    try:
        wait([running := pool.submit(work), unwanted], return_when=FIRST_COMPLETED)
        result = running.result() if running.done() else None
        sound = running.done()
        return result
    except BrokenExecutor:
        raise ValueError("the work was stopped, perhaps for lack of memory") from None
    finally:
        if sound and time.monotonic() - start < _HEAVY:
            _own.pool = pool
        else:
            pool.shutdown(kill_workers=True)
