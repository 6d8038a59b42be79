import datetime as dt
import gc
import sys

import panel as pn
import pytest

from marketscope_app.session import sweeper


def test_a_crowded_room_collects_by_growth_and_not_after_each_departure(monkeypatch):
    blocks, collected = [1_000_000], []
    monkeypatch.setattr(sweeper, "_EVERY", 0)
    monkeypatch.setattr(sys, "getallocatedblocks", lambda: blocks[-1])
    monkeypatch.setattr(gc, "collect", lambda: collected.append(blocks[-1]))
    pn.state.schedule_task("gc.collect", print, at=dt.datetime.now() + dt.timedelta(days=1))
    own = sweeper.Sweeper()
    own.look(60)
    with pytest.raises(KeyError):
        pn.state.cancel_task("gc.collect")
    for size in 3_990_000, 4_010_000, 4_500_000, 4_600_000:  # creeping, and then a surge
        blocks.append(size)
        own.look(60)
    assert collected == [4_500_000]
