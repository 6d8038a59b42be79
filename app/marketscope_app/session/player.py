"""Decides how far a live page runs in each frame."""

import math
import time
from typing import Literal

from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Content, Playback

Mode = Literal["paused", "playing", "fast"]

LONGEST_GAP = 0.3  # seconds of play made up for after a stall
MOST_STEPS = 100_000  # in one call; a page with nothing to do would be asked for ever more


class Player:
    def __init__(self) -> None:
        self.mode: Mode = "playing"
        self._last = time.perf_counter()
        self._owed = 0.0
        self._timed: tuple[Scenario | None, float] = (None, 0.0)

    def advance(self, page: Content, scenario: Scenario, playback: Playback, budget: float) -> None:
        """Run as far as the mode and the clock ask, within about `budget` seconds."""
        start = time.perf_counter()
        gap, self._last = min(start - self._last, LONGEST_GAP), start
        if self.mode == "paused":
            return
        owed = math.inf if self.mode == "fast" else self._owed + playback.per_second * gap
        timed_scenario, per_second = self._timed
        # A change may have made steps a thousand times dearer, so time one first.
        per_second = per_second if timed_scenario is scenario else 0.0
        now = start
        while owed >= 1 and now - start < 0.7 * budget:
            steps = int(min(owed, MOST_STEPS, max(1.0, per_second * (budget - (now - start)))))
            page.advance(scenario, steps)
            before, now = now, time.perf_counter()
            per_second = steps / max(now - before, 1e-6)
            owed -= steps
        self._owed = owed if owed < 1 else 0.0
        self._timed = (scenario, per_second)
