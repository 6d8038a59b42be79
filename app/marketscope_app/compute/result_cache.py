"""A page's results: worked out when their arguments change, and dropped when no longer drawn."""

from collections.abc import Callable, Hashable
from dataclasses import is_dataclass, replace
from functools import partial
from typing import Any, ParamSpec, TypeVar

from marketscope.parameters import Parameters
from marketscope.steps import Steps
from marketscope_app.compute.compiler import Compiler
from marketscope_app.compute.jobs import Job, Progress, Scheduler
from marketscope_app.compute.warm_ups import WarmUp

Value = TypeVar("Value")
Section = TypeVar("Section", bound=Parameters)
Arguments = ParamSpec("Arguments")


class _Same:
    """Stands in a key for an object that is compared by identity, and keeps it alive."""

    def __init__(self, item: object) -> None:
        self.item = item

    def __hash__(self) -> int:
        return id(self.item)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.item is self.item


def _key(value: Any) -> Hashable:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Parameters):
        return value.key()
    if isinstance(value, (tuple, list)):
        return tuple(map(_key, value))
    if is_dataclass(value) and type(value).__eq__ is not object.__eq__:
        return (type(value).__name__, *map(_key, vars(value).values()))
    return _Same(value)


def _public(key: Hashable) -> bool:
    """Whether a key holds plain values only. Users' data never does, so it is never shared."""
    return all(map(_public, key)) if isinstance(key, tuple) else not isinstance(key, _Same)


class ResultCache:
    """Works everything out on the spot, for scripts and tests.

    Arguments that are `Parameters`, numbers, text, or tuples or comparable dataclasses of these
    are compared by value, and all others by identity. Pass functions that are defined once, not
    lambdas.
    """

    def __init__(self, everything: bool = False) -> None:
        self._everything = everything
        self._results: dict[Hashable, Any] = {}
        self._used: set[Hashable] = set()
        self._finished: dict[Hashable, Progress[Any]] = {}  # jobs on plain values outlast `tidy`

    def memo(
        self, function: Callable[Arguments, Value], *args: Arguments.args, **kw: Arguments.kwargs
    ) -> Value:
        """`function(*args)`, for work of a few tens of milliseconds at most."""
        return self.snapshot((*args, *kw.items()), function, *args, **kw)

    def snapshot(
        self,
        moment: tuple[Any, ...],
        function: Callable[Arguments, Value],
        *args: Arguments.args,
        **kw: Arguments.kwargs,
    ) -> Value:
        """`function(*args)` of something that keeps changing, taken anew when `moment` differs."""
        return self._kept((function, *map(_key, moment)), partial(function, *args, **kw))

    def _kept(self, key: Hashable, make: Callable[[], Value]) -> Value:
        self._used.add(key)
        if key not in self._results:
            self._results.setdefault(key, make())  # of two threads' results, both take the first
        return self._results[key]

    def job(
        self,
        steps: Callable[..., Steps[Value]],
        *args: Any,
        on_click: bool = False,
        quick: bool = False,
    ) -> Progress[Value]:
        """How far `steps(*args)` has come. With `on_click` it waits for its Compute button.

        A `quick` job goes before the others, and the frame waits a moment for its first result.
        """
        if on_click and not self._everything:
            return Progress(steps, "idle")
        if not _public(key := _key(args)):
            return self.memo(_finish, steps, *args)
        if (steps, key) not in self._finished:
            self._finished.setdefault((steps, key), _finish(steps, *args))
        return self._finished[steps, key]

    def ignoring(self, section: Section, *names: str) -> Section:
        """`section` for a job that doesn't depend on `names`, so that they don't restart it."""
        return self.memo(type(section).reset, section, *names)

    def switch(self, key: Hashable, on: bool) -> None:
        """The viewer pressed Compute, or Stop."""

    def ready(self, *warm_ups: WarmUp) -> bool:
        """Whether these kernels can be called without waiting for the compiler."""
        return True

    def tidy(self) -> None:
        """Forget whatever was not asked for since the last call."""
        self._results = {key: self._results[key] for key in self._used & self._results.keys()}
        self._used = set()


def _finish(steps: Callable[..., Steps[Value]], *args: Any) -> Progress[Value]:
    job = Job(steps, partial(steps, *args), shared=False)
    while job.progress.state == "running":
        job.step()
    return replace(job.progress, latest=job.progress.value)


class LiveResultCache(ResultCache):
    """Never waits: jobs run on the server's scheduler, and `wake` asks for a new frame."""

    def __init__(self, scheduler: Scheduler, compiler: Compiler, wake: Callable[[], None]) -> None:
        super().__init__()
        self._scheduler, self._compiler, self._wake = scheduler, compiler, wake
        self._jobs: dict[Hashable, Job] = {}
        self._clicked: dict[Hashable, bool] = {}
        self._latest: dict[Hashable, Any] = {}

    def job(
        self,
        steps: Callable[..., Steps[Value]],
        *args: Any,
        on_click: bool = False,
        quick: bool = False,
    ) -> Progress[Value]:
        key = (steps, _key(args))
        self._used |= {key, steps}
        job = self._jobs.get(key) or self._scheduler.finished(key)
        new = job is None
        job = job or Job(key, partial(steps, *args), _public(key), quick)
        wanted = self._clicked.get(key, not on_click)
        if job.progress.state == "running" and not wanted:
            self._scheduler.leave(job, self._wake)
        elif job.progress.state == "running":
            job = self._scheduler.watch(job, self._wake)
            if quick and new:
                job.has_result.wait(self._scheduler.pace.patience())
        self._jobs[key] = job
        progress = job.progress
        if progress.value is not None or progress.state == "failed":
            self._latest[steps] = progress.value
        state = "idle" if progress.state == "running" and not wanted else progress.state
        latest = self._latest.get(steps)
        seen = partial(replace, progress, state=state, latest=latest)
        return self._kept((key, state, _Same(progress), _Same(latest)), seen)

    def switch(self, key: Hashable, on: bool) -> None:
        self._clicked[key] = on

    def ready(self, *warm_ups: WarmUp) -> bool:
        return self._compiler.ready(warm_ups, self._wake)

    def tidy(self) -> None:
        for key in self._jobs.keys() - self._used:
            self._scheduler.leave(self._jobs.pop(key), self._wake)
        for kept in (self._clicked, self._latest):
            for key in kept.keys() - self._used:
                del kept[key]
        super().tidy()
