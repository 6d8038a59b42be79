"""What the viewers of one server share: threads, results and a fair part of the time."""

import asyncio
import gc
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from typing import Any, Literal

from marketscope.threads import CORES
from marketscope_app.compute.compiler import Compiler
from marketscope_app.compute.interpreter import tune_interpreter
from marketscope_app.compute.jobs import Pace, Scheduler
from marketscope_app.session.sweeper import Sweeper

FRAMES_PER_SECOND = 22  # for one viewer
TOTAL_FRAMES_PER_SECOND = 170  # for all together, at most
FEWEST_TOTAL_FRAMES = 119  # keeps thirty viewers near five a second, at some cost in their waits
SLOW_FRAME = 0.1  # seconds from starting a frame to sending it
LONGEST_RUN = 0.08  # seconds of simulation in one frame
SIMULATING = 0.2  # the share of the machine for all runs together, when there are many
LONGEST_WAIT = 0.12  # seconds for which a frame and a job may keep each other waiting
FOLLOWER_COST = 0.5  # of a frame that has to be drawn as well as sent
FOLLOWER_FRAMES_PER_SECOND = 12
LONGEST_TURN = 0.02  # seconds
LEADER_HASTE = 3  # a projector gets this many frames for each one of the others

Role = Literal["alone", "leading", "following"]


class ServerState(Pace):
    def __init__(self) -> None:
        tune_interpreter()
        gc.freeze()
        self._rate = float(TOTAL_FRAMES_PER_SECOND)
        self.present: set[object] = set()
        self._moving: set[object] = set()  # viewers with a run of their own in play
        self._following: set[object] = set()  # those who await a frame of another's
        self._framers = ThreadPoolExecutor(CORES, thread_name_prefix="frames")
        self._unfinished: set[Future[Any]] = set()
        self._calm = threading.Event()
        self._calm.set()
        self._last_turn = asyncio.Event()
        self._last_turn.set()
        self.charts = ThreadPoolExecutor(1, thread_name_prefix="charts")
        self.exports = ThreadPoolExecutor(1, thread_name_prefix="exports")
        self.scheduler = Scheduler(max(2, CORES - 1), self)
        self.compiler, self.sweeper = Compiler(), Sweeper()

    def make_frame(self, make: Callable[[], Any]) -> Future[Any]:
        frame = self._framers.submit(make)
        self._unfinished.add(frame)
        if len(self._unfinished) > 1:
            self._calm.clear()
        frame.add_done_callback(self._frame_made)
        return frame

    def _frame_made(self, frame: Future[Any]) -> None:
        self._unfinished.discard(frame)
        if len(self._unfinished) <= 1:
            self._calm.set()

    @asynccontextmanager
    async def turn(self, role: Role) -> AsyncIterator[None]:
        """For sending a frame. Followers go one by one, or their new pages would all come first.

        One who is held up, as by a full socket, loses the turn.
        """
        if role != "following":
            yield
            return
        before, own = self._last_turn, asyncio.Event()
        self._last_turn = own
        try:
            await before.wait()
            asyncio.get_running_loop().call_later(LONGEST_TURN, own.set)
            yield
        finally:
            own.set()

    def note_frame(self, seconds: float) -> None:
        """When frames queue up, all get fewer, so that a slider is still answered promptly."""
        rate = self._rate * (0.99 if seconds > SLOW_FRAME else 1.003)
        self._rate = min(max(rate, FEWEST_TOTAL_FRAMES), TOTAL_FRAMES_PER_SECOND)

    def note_busy(self, viewer: object, role: Role | None) -> None:
        """A viewer wants one frame after another in this role, or with None no longer does."""
        own = role in ("alone", "leading")
        for group, belongs in (self._moving, own), (self._following, role == "following"):
            (group.add if belongs else group.discard)(viewer)

    def frame_interval(self, role: Role = "alone") -> float:
        turn = (len(self._moving) + FOLLOWER_COST * len(self._following)) / self._rate
        if role == "following":
            return max(1 / FOLLOWER_FRAMES_PER_SECOND, turn)
        return max(1 / FRAMES_PER_SECOND, turn / LEADER_HASTE if role == "leading" else turn)

    def head_start(self) -> float:
        """How much sooner than its turn a frame may come if it answers a request."""
        return 1.0 if len(self._moving) <= CORES else max(0.0, self.frame_interval() - LONGEST_WAIT)

    def run_budget(self) -> float:
        """Seconds of simulation for one frame, so that all runs together leave the rest room."""
        if len(self._moving) <= 1:
            return LONGEST_RUN
        return min(LONGEST_RUN, self.frame_interval() * SIMULATING * CORES / len(self._moving))

    def patience(self) -> float:
        return LONGEST_WAIT if len(self._moving) <= CORES and self._calm.is_set() else 0.0

    def rest(self) -> float:
        return 3 * self.frame_interval()

    def give_way(self) -> None:
        self._calm.wait(LONGEST_WAIT)


@cache
def server_state() -> ServerState:
    return ServerState()
