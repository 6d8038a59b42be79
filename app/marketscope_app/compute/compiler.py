"""Compiles the kernels, or loads them from the cache, on a thread of its own."""

import gc
import threading
from collections.abc import Callable, Iterable

from marketscope_app.compute.jobs import log

WarmUp = Callable[[], object]


class Compiler:
    """Runs each warm-up once. What a viewer is waiting for goes before the rest."""

    def __init__(self) -> None:
        self._done: set[WarmUp] = set()
        self._awaited: dict[WarmUp, set[Callable[[], None]]] = {}
        self._unasked: list[WarmUp] = []
        self._changed = threading.Condition()
        threading.Thread(target=self._work, name="compiler", daemon=True).start()

    def run_ahead(self, warm_ups: Iterable[WarmUp]) -> None:
        with self._changed:
            # Modules and kernels stay for good; a collection that walked them would stall frames.
            self._unasked += [*warm_ups, gc.freeze]
            self._changed.notify()

    def ready(self, warm_ups: Iterable[WarmUp], wake: Callable[[], None]) -> bool:
        """Whether all have run. If not, `wake` is called as each one does."""
        with self._changed:
            missing = [warm_up for warm_up in warm_ups if warm_up not in self._done]
            for warm_up in missing:
                self._awaited.setdefault(warm_up, set()).add(wake)
                self._changed.notify()
        return not missing

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._awaited or self._unasked)
                warm_up = next(iter(self._awaited), None) or self._unasked.pop(0)
            self._run(warm_up)

    def _run(self, warm_up: WarmUp) -> None:
        try:
            if warm_up not in self._done:
                warm_up()
        except Exception:
            log.exception("warm-up failed")
        with self._changed:
            self._done.add(warm_up)
            waiting = self._awaited.pop(warm_up, ())
        for wake in waiting:
            wake()
