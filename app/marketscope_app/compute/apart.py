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
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from typing import Any, TypeVar

import numpy as np

from marketscope.processes import hold_back, process_pool
from marketscope.threads import CORES

Value = TypeVar("Value")

PROCESSES = 2  # for all viewers together; further work waits its turn
_HEAVY = 3.0  # seconds, after which a process holds too much memory to be kept for the next
# Even at the lowest priority, a process that fills a core halves the frames of a full room.
_BUSY = 0.3  # the server's share of the machine, above which work is held back
_BRIEF, _TURN, _PAUSE = 1.0, 0.01, 0.07  # seconds before that starts, of work, and of rest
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
        call = _Caller(pool, unwanted)
        call(_take, work)
        _return_free_memory()
        result = pickle.loads(call(_pack), buffers=_arrays(call))
        sound = True
        return result
    except CancelledError:
        return None
    except BrokenExecutor:
        raise ValueError("the work was stopped, perhaps for lack of memory") from None
    finally:
        if sound and time.monotonic() - start < _HEAVY:
            _own.pool = pool
        else:
            pool.shutdown(kill_workers=True)


class _Caller:
    """Calls functions in a pool's one worker, and holds it back while the server is busy."""

    def __init__(self, pool: Executor, unwanted: Future[Any]) -> None:
        self._pool, self._unwanted = pool, unwanted
        self._worker = pool.submit(os.getpid).result()
        self._looked, self._used = time.monotonic(), time.process_time()
        self._spared, self._busy = self._looked + _BRIEF, False

    def __call__(self, function: Callable[..., Value], *arguments: Any) -> Value:
        running = self._pool.submit(function, *arguments)
        while not running.done():
            if self._should_rest():
                hold_back(self._worker, _PAUSE)
            wait([running, self._unwanted], _TURN, FIRST_COMPLETED)
            if self._unwanted.done():
                raise CancelledError
        return running.result()

    def _should_rest(self) -> bool:
        if (now := time.monotonic()) > self._looked + _BRIEF / 2:
            used = time.process_time()
            self._busy = used - self._used > _BUSY * CORES * (now - self._looked)
            self._looked, self._used = now, used
        return self._busy and now > self._spared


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


def _take(work: Callable[[], Any]) -> None:
    """A step of its own, so that the copies sent can be freed."""
    _inbox.append(work)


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


def _arrays(call: _Caller) -> Iterator[bytearray]:
    """Those that the worker left out of its pickle."""
    while parcel := call(_parcel):
        yield from parcel
