"""Work that can't be cut into steps runs in another process, which can be killed."""

import os
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from marketscope.processes import PAUSE, hold_back, process_pool
from marketscope.threads import CORES

Value = TypeVar("Value")

PROCESSES = 2  # for all viewers together; further work waits its turn
_HEAVY = 3.0  # seconds, after which a process holds too much memory to be kept for the next
# Even at the lowest priority, a process that fills a core halves the frames of a full room.
_BUSY = 0.3  # the server's share of the machine, above which work is held back
_BRIEF, _TURN = 1.0, 1.15 * PAUSE  # seconds before that starts, and from one pause to the next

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
        worker = pool.submit(os.getpid).result()
        running, used, spared = pool.submit(work), time.process_time(), time.monotonic() + _BRIEF
        while not wait([running, unwanted], _TURN, FIRST_COMPLETED).done:
            before, used = used, time.process_time()
            if used - before > _BUSY * CORES * _TURN and time.monotonic() > spared:
                hold_back(worker)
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
