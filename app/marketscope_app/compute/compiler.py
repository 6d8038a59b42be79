"""Compiles the kernels, or loads them from the cache, on a thread of its own.

numba compiles one kernel at a time in a process. So while anything needs compiling, helpers on the
other cores fill the cache.
"""

import atexit
import gc
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL, PIPE, Popen

from numba.core import event

from marketscope import jit
from marketscope.threads import CORES
from marketscope_app.compute import warm_ups
from marketscope_app.compute.jobs import log
from marketscope_app.compute.warm_ups import NEEDS, WARM_UPS, WarmUp

_HELPERS = min(CORES - 1, 3)  # more would only wait for the longest warm-up


class Compiler(event.Listener):
    """Runs each warm-up once. What a viewer is waiting for goes before the rest."""

    def __init__(self) -> None:
        self.failed = False
        self._done: set[WarmUp] = set()  # in this process
        self._cached: set[WarmUp] = set()  # here, or by a helper
        self._busy: set[WarmUp] = set()
        self._awaited: dict[WarmUp, set[Callable[[], None]]] = {}
        self._unasked: Sequence[WarmUp] = ()
        self._helpers = _HELPERS if jit.can_cache() else 0  # yet to be started
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="compiler", daemon=True).start()

    def run_ahead(self, wanted: Sequence[WarmUp] = WARM_UPS) -> None:
        with self._changed:
            self._unasked = wanted
            self._changed.notify_all()

    def run_all(self) -> Iterator[WarmUp]:
        """`run_ahead`, and wait for each warm-up."""
        self.run_ahead(WARM_UPS)
        for warm_up in WARM_UPS:
            with self._changed:
                while warm_up not in self._done:
                    self._changed.wait()
            yield warm_up

    def ready(self, wanted: Iterable[WarmUp], wake: Callable[[], None]) -> bool:
        """Whether all have run. If not, `wake` is called as each one does."""
        with self._changed:
            missing = [warm_up for warm_up in wanted if warm_up not in self._done]
            for warm_up in missing:
                self._awaited.setdefault(warm_up, set()).add(wake)
                self._changed.notify_all()
        return not missing

    def on_start(self, _: event.Event) -> None:
        """numba has not found something in the cache."""
        with self._changed:
            count, self._helpers = self._helpers, 0
        for _helper in range(count):
            threading.Thread(target=self._help, name="compiler's helper", daemon=True).start()

    def on_end(self, _: event.Event) -> None:
        pass

    def _next(self, finished: set[WarmUp]) -> WarmUp | None:
        """The most urgent one that is unfinished and can be begun."""
        for warm_up in _with_needs([*self._awaited, *self._unasked]):
            free = warm_up not in finished and warm_up not in self._busy
            if free and self._cached.issuperset(NEEDS.get(warm_up, ())):
                return warm_up
        return None

    def _work(self) -> None:
        while True:
            with self._changed:
                while not (warm_up := self._next(self._done)):
                    self._changed.wait()
                self._busy.add(warm_up)
            try:
                with event.install_listener("numba:compile", self):
                    warm_up()
            except Exception:
                self.failed = True
                log.exception("warm-up failed")
            if warm_up in NEEDS and self._done | {warm_up} >= NEEDS.keys():
                gc.freeze()  # kernels last, and a collection that walked them would stall frames
            with self._changed:
                self._done.add(warm_up)
                self._finish(warm_up)
                waiting = self._awaited.pop(warm_up, ())
            for wake in waiting:
                wake()

    def _help(self) -> None:
        """If the helper fails, its warm-up is left to this process, which then shows the error."""
        command = [sys.executable, "-m", warm_ups.__name__]
        start = partial(Popen, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
        with suppress(OSError), start(command) as helper:
            assert helper.stdin
            assert helper.stdout
            atexit.register(helper.kill)
            while warm_up := self._next_for_helper():
                try:
                    print(WARM_UPS.index(warm_up), file=helper.stdin, flush=True)
                    helper.stdout.readline()
                finally:
                    self._finish(warm_up)

    def _next_for_helper(self) -> WarmUp | None:
        """None once there is nothing left to do or to wait for."""
        with self._changed:
            while not (warm_up := self._next(self._cached)) and self._busy:
                self._changed.wait()
            if warm_up not in NEEDS:
                return None
            self._busy.add(warm_up)
            return warm_up

    def _finish(self, warm_up: WarmUp) -> None:
        with self._changed:
            self._cached.add(warm_up)
            self._busy.remove(warm_up)
            self._changed.notify_all()


def _with_needs(wanted: Iterable[WarmUp]) -> Iterator[WarmUp]:
    for warm_up in wanted:
        yield from _with_needs(NEEDS.get(warm_up, ()))
        yield warm_up
