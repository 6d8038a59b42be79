"""Full garbage collections in a crowded room, where each stops all frames for a second or two."""

import gc
import sys
import time
from contextlib import suppress

import panel as pn

_CROWD = 12  # viewers
_GROWTH = 3_000_000  # of Python's blocks of memory: about 300 MB
_SURGE = 150_000  # blocks between two looks, which show that many pages are being built
_EVERY = 1.0  # seconds; Panel waits five before it collects


class Sweeper:
    """Panel collects after each tab that closes, but never for the pages that viewers have left.

    This collects by growth instead, and if it can, while viewers wait for new pages anyway.
    """

    def __init__(self) -> None:
        self._looked, self._last, self._least = 0.0, 0, sys.maxsize

    def look(self, viewers: int) -> None:
        if viewers < _CROWD or time.monotonic() < self._looked + _EVERY:
            return
        with suppress(KeyError):
            pn.state.cancel_task("gc.collect")
        blocks = sys.getallocatedblocks()
        self._least = min(self._least, blocks)
        if blocks - self._least > _GROWTH * (1 if blocks - self._last > _SURGE else 2):
            gc.collect()
            self._least = blocks = sys.getallocatedblocks()
        self._looked, self._last = time.monotonic(), blocks
