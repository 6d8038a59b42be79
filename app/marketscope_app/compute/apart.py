"""Work that can't be cut into steps runs in another process, which can be killed."""

import ctypes
import io
import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from typing import Any, TypeVar

import numpy as np

from marketscope.processes import PAUSE, hold_back, process_pool
from marketscope.threads import CORES

Value = TypeVar("Value")

PROCESSES = 2  # for all viewers together; further work waits its turn
_HEAVY = 3.0  # seconds, after which a process holds too much memory to be kept for the next
# Even at the lowest priority, a process that fills a core halves the frames of a full room.
_BUSY = 0.3  # the server's share of the machine, above which work is held back
_BRIEF, _TURN = 1.0, 1.15 * PAUSE  # seconds before that starts, and from one pause to the next
_PARCEL = 2_000_000  # bytes of a result's arrays that travel together

# In a worker: the work to do, and the arrays of its result until they are fetched.
_inbox: list[Callable[[], Any]] = []
_outbox: deque[pickle.PickleBuffer] = deque()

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
        worker = pool.submit(_take, work).result()
        _return_free_memory()
        running, used, spared = pool.submit(_pack), time.process_time(), time.monotonic() + _BRIEF
        while not wait([running, unwanted], _TURN, FIRST_COMPLETED).done:
            before, used = used, time.process_time()
            if used - before > _BUSY * CORES * _TURN and time.monotonic() > spared:
                hold_back(worker)
        if not running.done():
            return None
        result = pickle.loads(running.result(), buffers=_arrays(pool))
        sound = True
        return result
    except BrokenExecutor:
        raise ValueError("the work was stopped, perhaps for lack of memory") from None
    finally:
        if sound and time.monotonic() - start < _HEAVY:
            _own.pool = pool
        else:
            pool.shutdown(kill_workers=True)


def _return_free_memory() -> None:
    """glibc keeps what was freed in small pieces, where no other process can use it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """NumPy leaves dates inside a pickle, unless they pass for integers."""
        if isinstance(value, np.ndarray) and value.dtype.kind == "M":
            return np.ndarray.view, (value.view(np.int64), value.dtype)
        return NotImplemented


def _take(work: Callable[[], Any]) -> int:
    """Gives the worker's process id. A step of its own, so that the copies sent can be freed."""
    _inbox.append(work)
    return os.getpid()


def _pack() -> bytes:
    """The result's pickle, less its arrays: with them, each process would hold them three times."""
    outline = io.BytesIO()
    _Pickler(outline, 5, buffer_callback=_outbox.append).dump(_inbox.pop()())
    _return_free_memory()
    return outline.getvalue()


def _parcel() -> list[bytearray]:
    arrays, size = [], 0
    while _outbox and size < _PARCEL:
        arrays.append(bytearray(_outbox.popleft().raw()))
        size += len(arrays[-1])
    return arrays


def _arrays(pool: Executor) -> Iterator[bytearray]:
    """Those that the worker left out of its pickle."""
    while parcel := pool.submit(_parcel).result():
        yield from parcel
