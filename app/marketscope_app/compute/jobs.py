"""Long computations, run a step at a time so that they can be shared, watched and stopped."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Generator, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, fields, is_dataclass, replace
from operator import attrgetter
from typing import Any, Generic, Literal, TypeVar

from cachetools import LRUCache

from marketscope.steps import Steps

Value = TypeVar("Value")

CACHE_BYTES = 48_000_000
_SLICE = 0.005  # seconds that a job keeps its turn at least
_HEAD_START = 0.1  # seconds that a quick job may run before it takes turns
_LONG_STEP = 0.3  # seconds; a job that takes such steps is a hog
_LOOK_EVERY = 0.2  # seconds
UNEXPECTED = "Something went wrong inside Marketscope; the server's log has the details."

log = logging.getLogger("marketscope")


@dataclass(frozen=True, eq=False)
class Progress(Generic[Value]):
    """A job as one viewer sees it. It stays the same object until there is news."""

    key: Hashable
    state: Literal["idle", "running", "done", "failed"] = "running"
    fraction: float = 0.0
    value: Value | None = None
    error: str = ""
    latest: Value | None = None  # `value`, or while there is none, the one for earlier arguments

    @property
    def done(self) -> bool:
        return self.state == "done"

    @property
    def outdated(self) -> bool:
        """Whether `latest` is for earlier arguments."""
        return self.value is None and self.latest is not None


def explain(error: BaseException) -> str:
    """What to tell a viewer. A `ValueError` is written for users; anything else is our fault."""
    if isinstance(error, ValueError):
        return str(error)
    log.error("unexpected error", exc_info=error)
    return UNEXPECTED


def at_end(steps: Steps[Any], make: Callable[[Any], Value]) -> Steps[Value | None]:
    """The progress of `steps` without their partial results, and then `make` of the last."""
    result = None
    for done, result in steps:  # noqa: B007
        yield done, None
    yield 1.0, make(result)


class Job:
    """A step that yields a `Future` in place of a result waits for it, without holding a thread."""

    def __init__(
        self, key: Hashable, start: Callable[[], Steps[Any]], shared: bool, quick: bool = False
    ) -> None:
        self.progress: Progress[Any] = Progress(key)
        self.shared, self.quick = shared, quick
        self.not_before = 0.0
        self.watchers: set[Callable[[], None]] = set()
        self.clock = 0.0
        self.busy = self.hog = False
        self.awaited: Future[Any] | None = None
        self.has_result = threading.Event()
        self._start = start
        self._steps: Steps[Any] | None = None

    def step(self) -> None:
        try:
            self._steps = self._steps or self._start()
            fraction, value = next(self._steps)
            self.awaited = value if isinstance(value, Future) else None
            if not self.awaited:
                self.progress = replace(self.progress, fraction=fraction, value=value)
        except StopIteration:
            self.progress = replace(self.progress, state="done", fraction=1.0)
        except Exception as error:
            self.progress = replace(self.progress, state="failed", error=explain(error))
        if self.progress.value is not None or self.progress.state != "running":
            self.has_result.set()

    @property
    def ready(self) -> bool:
        """Whether it has a step to take now."""
        return self.progress.state == "running" and not (self.awaited and not self.awaited.done())

    def abandon(self) -> None:
        """Stop what it waits for, which would go on unwatched. It can start again."""
        if self.awaited and isinstance(self._steps, Generator):
            self._steps.close()
            self._steps = self.awaited = None


class Pace:
    """How jobs and frames take turns. This one suits a server that makes no frames."""

    def patience(self) -> float:
        """The seconds that a frame may wait for a quick job."""
        return 0.0

    def rest(self) -> float:
        """The seconds for which a slider must be still before a job that isn't quick starts."""
        return 0.0

    def give_way(self) -> None:
        """Called before each turn, to hold it back while frames are waiting."""


class Scheduler:
    """Gives each watched job an equal share of time; a job that nobody watches is dropped."""

    def __init__(self, threads: int, pace: Pace) -> None:
        self.pace, self._threads, self._hogs = pace, threads, 0
        self._running: dict[Hashable, Job] = {}
        self._finished: LRUCache[Hashable, Job] = LRUCache(
            CACHE_BYTES, lambda job: min(CACHE_BYTES, 20_000 + _array_bytes(job.progress.value))
        )
        self._clock = 0.0  # the time that the jobs now being served have had
        self._changed = threading.Condition()
        for _ in range(threads):
            threading.Thread(target=self._work, name="jobs", daemon=True).start()

    def finished(self, key: Hashable) -> Job | None:
        with self._changed:
            return self._finished.get(key)

    def watch(self, wanted: Job, wake: Callable[[], None]) -> Job:
        """Start `wanted`, or join the job with the same key. `wake` is called after each step."""
        key = wanted.progress.key
        with self._changed:
            job = self._finished.get(key) or self._running.get(key)
            if job is None:
                wanted.clock = self._clock
                wanted.clock -= _HEAD_START * wanted.quick
                # A viewer's slow jobs keep out of the way until their slider has come to rest.
                own = [other for other in self._running.values() if other.watchers == {wake}]
                for other in own if wanted.quick else [wanted]:
                    if not other.quick:
                        other.not_before = time.monotonic() + self.pace.rest()
                job = self._running[key] = wanted
                self._changed.notify_all()
            job.watchers.add(wake)
            return job

    def leave(self, job: Job, wake: Callable[[], None]) -> None:
        with self._changed:
            job.watchers.discard(wake)
            if not job.watchers and self._running.get(job.progress.key) is job:
                del self._running[job.progress.key]
                if not job.busy:
                    job.abandon()

    async def result(self, wanted: Job, tell: Callable[[float], None] = lambda done: None) -> Any:
        """Its value, or its error as a `ValueError`. `tell` hears how far it is, and may raise."""

        def watcher() -> None:
            """Of this call alone."""

        job = self.watch(wanted, watcher)
        try:
            while job.progress.state == "running":
                tell(job.progress.fraction)
                await asyncio.sleep(_LOOK_EVERY)
        finally:
            self.leave(job, watcher)
        if job.progress.error:
            raise ValueError(job.progress.error)
        return job.progress.value

    def _work(self) -> None:
        while True:
            self._run_one_step()

    def _look_again(self, _: object) -> None:
        with self._changed:
            self._changed.notify_all()

    def _next_job(self) -> Job:
        with self._changed:
            while True:
                now = time.monotonic()
                free = [job for job in self._running.values() if job.ready and not job.busy]
                if self._hogs >= max(self._threads - 1, 1):  # a thread is left for the others
                    free = [job for job in free if not job.hog]
                if due := [job for job in free if job.not_before <= now]:
                    job = min(due, key=attrgetter("clock"))
                    job.busy, self._clock = True, max(self._clock, job.clock)
                    self._hogs += job.hog
                    return job
                self._changed.wait(min((job.not_before - now for job in free), default=None))

    def _run_one_step(self) -> None:
        self.pace.give_way()
        job = self._next_job()
        start, before = time.perf_counter(), job.progress
        job.step()
        while time.perf_counter() - start < _SLICE and job.ready:
            job.step()
        with self._changed:
            taken, self._hogs = time.perf_counter() - start, self._hogs - job.hog
            if job.hog:
                self._changed.notify_all()
            job.clock, job.busy, job.hog = job.clock + taken, False, taken > _LONG_STEP
            if not job.watchers:
                job.abandon()
            elif job.awaited:
                job.awaited.add_done_callback(self._look_again)
            if job.quick and job.has_result.is_set():  # the rest can wait until that is painted
                job.quick, job.not_before = False, time.monotonic() + self.pace.rest()
            key = job.progress.key
            if job.progress.state != "running" and self._running.get(key) is job:
                del self._running[key]
                if job.shared and job.progress.done:
                    self._finished[key] = job
            watchers = list(job.watchers) if _differs(before, job.progress) else []
        for wake in watchers:
            wake()


def _differs(before: Progress[Any], after: Progress[Any]) -> bool:
    moved = int(50 * before.fraction) != int(50 * after.fraction)
    return moved or before.state != after.state or before.value is not after.value


def _array_bytes(value: Any) -> int:
    """Roughly what a result weighs: its arrays, and a little for every other object."""
    if is_dataclass(value):
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return 64 + sum(map(_array_bytes, value))
    return len(value) if isinstance(value, bytes) else int(getattr(value, "nbytes", 32))
