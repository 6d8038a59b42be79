"""The live loop, without a server around it."""

import asyncio
import gc
import weakref
from base64 import b64encode

import numpy as np
import pytest
from marketscope_app.session.connection import Connection
from marketscope_app.session.uploads import Receiver

from marketscope import InputError
from marketscope import fragmentation as fr
from marketscope.jit import compiled
from marketscope_app.pages import every_warm_up
from marketscope_app.scenario import PAGES, Scenario
from marketscope_app.session import connection as loop_module
from marketscope_app.session.room import room
from tests.socket_viewer import unpack


class Tab:
    def __init__(self, link="?run.traders=300&watch.density=false&v=1"):
        self.frames, self.state, self.notices, self.sent, self.answers = [], {}, [], 1, True
        self.connection = Connection(room(), self._take, link)

    def _take(self, packed):
        frame = unpack(packed)
        self.frames.append(frame)
        self.state |= frame | {"seen": max(frame.get("seen", 0), self.state.get("seen", 0))}
        self.notices += [item["notice"] for item in frame["outbox"] if "notice" in item]
        if self.answers:
            self.connection.receive({"type": "painted", "frame": frame.get("frame", 0)})

    def send(self, kind, **details):
        self.sent += 1
        self.connection.receive({"type": kind, "number": self.sent, **details})

    async def settle(self):
        await until(lambda: self.state.get("seen") == self.sent and not self.state["compiling"])
        return self


async def until(condition, seconds=240):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)


def run(test):
    def wrapper(monkeypatch):
        asyncio.run(test(monkeypatch))

    return wrapper


def simulations():
    gc.unfreeze()
    gc.collect()
    return [weakref.ref(each) for each in gc.get_objects() if type(each) is fr.Simulation]


@run
async def test_a_slow_viewer_gets_fewer_frames_and_the_newest_request(monkeypatch):
    slow, quick = await Tab().settle(), await Tab().settle()
    slow.answers, before, others = False, len(slow.frames), len(quick.frames)
    await until(lambda: len(quick.frames) > others + 10)
    assert len(slow.frames) - before <= loop_module.UNANSWERED_FRAMES

    before = len(slow.frames)
    for value in np.linspace(0, 1, 1000).tolist():
        slow.send("set", path="markets.theta_1", value=value)
    await slow.settle()
    assert len(slow.frames) == before + 1
    assert Scenario.from_link(slow.state["link"])[fr.Model].theta[0] == 1
    assert Scenario.from_link(quick.state["link"])[fr.Model].theta[0] == 0.3


@run
async def test_hidden_and_closed_tabs_stop_and_let_go(monkeypatch):
    monkeypatch.setattr(loop_module, "RELEASE_AFTER", 0.01)
    await until(lambda: room().compiler.ready(every_warm_up(), lambda: None))
    hidden, closed = [await Tab(f"?run.traders={n}&v=1").settle() for n in (200_001, 301)]
    watching = await Tab().settle()
    held = [each for each in simulations() if each() and each().traders in (200_001, 301)]
    assert len(held) == 2
    hidden.connection.receive({"type": "visible", "value": False})
    closed.connection.close()
    await until(lambda: simulations() is not None and not any(each() for each in held), 20)
    stopped, others = len(hidden.frames), len(watching.frames)
    await until(lambda: len(watching.frames) > others + 5)
    assert len(hidden.frames) == stopped
    hidden.connection.receive({"type": "visible", "value": True})
    await until(lambda: len(hidden.frames) > stopped + 2)


@run
async def test_limits_hold_for_links_and_for_the_room(monkeypatch):
    tab = await Tab("?run.traders=2000000&markets.r=0.5&v=1").settle()
    assert "at most 1,000,000" in tab.notices[0]
    assert Scenario.from_link(tab.state["link"]) == Scenario()
    monkeypatch.setattr(loop_module, "MAX_VIEWERS", len(room().present))
    late = Tab()
    await until(lambda: late.notices)
    assert "full" in late.notices[0]


@run
async def test_wild_use_of_every_page_breaks_nothing_and_compiles_nothing(monkeypatch):
    await until(lambda: room().compiler.ready(every_warm_up(), lambda: None))
    signatures = {kernel: len(kernel.signatures) for kernel in compiled}
    chance, tab = np.random.default_rng(5), Tab()
    for page in PAGES:
        tab.send("set", path="page", value=page)
        await tab.settle()
        for _ in range(12):
            controls = [control for group in tab.state["groups"] for control in group["controls"]]
            control = controls[chance.integers(len(controls))]
            if control["kind"] == "Sliders":
                entry = control["rows"][0]["entry"]
                path = control["path"] + (f"_{entry}" if entry else "")
                tab.send("set", path=path, value=control["range"][chance.integers(2)])
            elif control["kind"] == "Flag":
                tab.send("set", path=control["path"], value=not control["value"])
            elif control["kind"] == "Button" and control["enabled"]:
                tab.send("act", action=control["action"], value=control["value"])
            tab.send("transport", command=str(chance.choice(["step", "play", "restart"])))
            await tab.settle()
    assert not [notice for notice in tab.notices if "went wrong" in notice]
    assert "went wrong" not in str(tab.frames)
    assert [
        each.__name__ for each in compiled if len(each.signatures) != signatures.get(each, 0)
    ] == []


def test_an_upload_is_put_together_within_its_limit():
    def piece(offset, data, size=6):
        return {"offset": offset, "data": b64encode(data), "size": size}

    receiver = Receiver()
    assert receiver.add(piece(0, b"abc"), 6) is None
    assert receiver.add(piece(3, b"def"), 6) == b"abcdef"
    with pytest.raises(InputError, match="lost"):
        receiver.add(piece(3, b"def"), 6)
    for too_large in (piece(0, b"a", size=7), piece(0, b"abcdefg", size=1)):
        with pytest.raises(InputError, match="limit"):
            receiver.add(too_large, 6)
