"""Where runs are done: in this process, in others on this machine, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any

MOST_WORKERS = 1024
CONNECT_SECONDS = 10
SCHEDULER_LOST = "the scheduler went away; finished runs are kept, and the same sweep carries on"

# One thread each, because the workers already fill the cores.
_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """This process itself, which suits debugging."""

    lost: tuple[type[Exception], ...] = ()  # what a future raises if its worker died

    def count(self) -> int:
        """How many runs can be under way at once, at present."""
        return 1

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*arguments))
        return future

    def close(self) -> None:
        """Stop at once, whatever is under way."""


class Processes(Workers):
    """Unlike those of the standard library, loky's need no `__main__` guard in a user's script."""

    lost = (BrokenExecutor,)

    def __init__(self, count: int) -> None:
        self._count = count
        self._start()

    def count(self) -> int:
        return self._count

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        try:
            return self._pool.submit(function, *arguments)
        except BrokenExecutor:
            self.close()
            self._start()
            return self._pool.submit(function, *arguments)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _start(self) -> None:
        from loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(
            self._count, initializer=_serve, initargs=(os.getpid(),), env=_ENVIRONMENT
        )


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


class Cluster(Workers):
    """Dask gives the work of a lost worker to the others by itself."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise ValueError("a scheduler needs Dask: pip install 'marketscope[dask]'") from None
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except OSError:
            raise ConnectionError(f"no Dask scheduler answers at {address}") from None
        self._executor = self._client.get_executor(pure=False)
        self.lost = (KilledWorker,)

    def count(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except (OSError, RuntimeError):
            raise ConnectionError(SCHEDULER_LOST) from None

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._executor.submit(function, *arguments)

    def close(self) -> None:
        self._client.close()


def hire(workers: int, scheduler: str | None, runs: int) -> Workers:
    if scheduler:
        return Cluster(scheduler)
    return Processes(min(workers, runs)) if workers else Workers()
