"""Records a live plot as it plays on a viewer's screen, for a GIF."""

import asyncio
import time
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from marketscope.errors import InputError
from marketscope_app.compute.apart import apart
from marketscope_app.compute.jobs import Job
from marketscope_app.export.animation import FRAMES, SECONDS_PER_FRAME, Shot, animation
from marketscope_app.plots.cards import Plot
from marketscope_app.session.feed import Feed
from marketscope_app.session.server_state import server_state
from marketscope_app.session.session import Session

SECONDS = FRAMES * SECONDS_PER_FRAME


class Recorder:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._taken: list[tuple[float, Plot, str]] = []  # empty unless it is recording

    @property
    def due(self) -> bool:
        """Whether it is recording, and wants another picture."""
        taken = self._taken
        return bool(taken) and time.monotonic() - taken[-1][0] > 0.8 * SECONDS_PER_FRAME

    def see(self, plot: Plot, clock: str) -> None:
        self._taken.append((time.monotonic(), plot, clock))

    async def record(self, first: Plot) -> list[Shot]:
        """The next seconds. A paused run plays meanwhile, so that one can be taken from round 0."""
        feed, frame = self._feed, self._feed.frame
        if self._taken or not frame:
            raise InputError("This card is already being recorded.")
        self.see(first, frame.view.clock)
        if paused := frame.mode == "paused":
            feed.request(Session.transport, "play")
        await asyncio.sleep(SECONDS)
        taken, self._taken = self._taken, []
        if not feed.frame or feed.frame.page is not frame.page:
            raise InputError("The page changed during the recording, so there is no GIF.")
        if paused and feed.frame.mode == "playing":
            feed.request(Session.transport, "play")
        ends = pairwise([*(at for at, *_ in taken), time.monotonic()])
        lengths = (end - start for start, end in ends)
        return [
            Shot(plot, clock, each) for (_, plot, clock), each in zip(taken, lengths, strict=True)
        ]


async def as_gif(shots: list[Shot], about: list[str]) -> bytes:
    """In another process, as seconds of drawing would hold up everybody's frames."""
    plain: dict[str, Any] = {"whole": dict, "job": None, "basis": None}
    sent = [shot._replace(plot=replace(shot.plot, **plain)) for shot in shots]
    work = partial(apart, partial(animation, sent, about))
    return await server_state().scheduler.result(Job(object(), work, shared=False))
