"""Where runs are done: in this process, in others on this machine, or on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any

from marketscope.processes import process_pool

MOST_WORKERS = 1024
CONNECT_SECONDS = 10
SCHEDULER_LOST = "the scheduler went away; finished runs are kept, and the same sweep carries on"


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
    lost = (BrokenExecutor,)

    def __init__(self, count: int) -> None:
        self._count, self._pool = count, process_pool(count)

    def count(self) -> int:
        return self._count

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        try:
            return self._pool.submit(function, *arguments)
        except BrokenExecutor:
            self.close()
            self._pool = process_pool(self._count)
            return self._pool.submit(function, *arguments)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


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


def start_workers(workers: int, scheduler: str | None, runs: int) -> Workers:
    if scheduler:
        return Cluster(scheduler)
    return Processes(min(workers, runs)) if workers else Workers()
