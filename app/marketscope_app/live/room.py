"""What the viewers of one server share: threads, results and a fair part of the time."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from marketscope.threads import CORES
from marketscope_app.compute.compiler import Compiler
from marketscope_app.compute.jobs import Scheduler
from marketscope_app.pages import every_warm_up

FRAMES_PER_SECOND = 21  # for one viewer
ROOM_FRAMES_PER_SECOND = 200  # for all together
LONGEST_RUN = 0.08  # seconds of simulation in one frame


class Room:
    def __init__(self) -> None:
        # A thread that returns from a kernel waits this long for the GIL; the default is 5 ms.
        sys.setswitchinterval(0.001)
        self.frames = ThreadPoolExecutor(CORES + 1, thread_name_prefix="frames")
        self.exports = ThreadPoolExecutor(1, thread_name_prefix="exports")
        self.scheduler = Scheduler(threads=max(2, CORES - 1), patience=self.run_budget)
        self.compiler = Compiler(every_warm_up)
        self.present: set[object] = set()
        self.moving: set[object] = set()

    def frame_interval(self) -> float:
        return max(1 / FRAMES_PER_SECOND, len(self.moving) / ROOM_FRAMES_PER_SECOND)

    def run_budget(self) -> float:
        """Seconds of simulation for one frame, so that all runs together leave a core free."""
        if len(self.moving) <= 1:
            return LONGEST_RUN
        return min(LONGEST_RUN, self.frame_interval() * max(CORES - 1, 1) / len(self.moving))


@cache
def room() -> Room:
    """The server's one room. The first call starts compiling."""
    return Room()
