"""The live loop, without a server around it."""

import asyncio
import gc
import threading
import weakref

import numpy as np

from marketscope import fragmentation as fr
from marketscope.fields import Bounded, Flag
from marketscope.jit import compiled
from marketscope_app.compute.compiler import Compiler
from marketscope_app.compute.warm_ups import WARM_UPS
from marketscope_app.pages import PAGES
from marketscope_app.plots.cards import Button
from marketscope_app.scenario import Scenario
from marketscope_app.session import feed as feed_module
from marketscope_app.session.content import Event
from marketscope_app.session.controls import Setting
from marketscope_app.session.feed import Feed
from marketscope_app.session.seat import Seat
from marketscope_app.session.server_state import server_state
from marketscope_app.session.session import Session
from marketscope_app.shell import dashboard


class Tab:
    def __init__(self, link="?run.traders=300&watch.density=false&v=1"):
        self.feed, self.count, self.words, self.answers = Feed(Seat(PAGES), link), 0, set(), True
        self.feed.views["plots"] = self._take
        self.feed.start()

    def _take(self, frame):
        self.count += 1
        self.words |= {frame.notice, *(getattr(card, "text", "") for card in frame.view.cards)}
        self.words |= {card.job.error for card in frame.view.cards if card.job}
        if self.answers:
            self.feed.painted(self.feed.sent)

    async def settle(self):
        """Returns once a frame has followed all requests."""
        sent = await self.feed.ask(lambda session: self.feed.sent)
        await until(lambda: self.feed.sent > sent and self.feed.frame.groups)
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
    slow.answers, before, others = False, slow.count, quick.count
    await until(lambda: quick.count > others + 10)
    assert slow.count - before == feed_module.UNANSWERED_FRAMES

    before = slow.count
    for value in np.linspace(0, 1, 1000).tolist():
        slow.feed.request(Session.set, "markets.theta_1", value, subject="theta")
    await slow.settle()
    assert slow.count == before + 1
    assert slow.feed.frame.scenario[fr.Model].theta[0] == 1
    assert quick.feed.frame.scenario[fr.Model].theta[0] == 0.3


@run
async def test_a_silent_browser_leaves_its_share_of_the_time_to_the_others(monkeypatch):
    budget = server_state().run_budget
    await Tab().settle()
    alone, other = budget(), await Tab().settle()
    await until(lambda: budget() < alone, 10)
    other.answers = False
    await until(lambda: budget() == alone, 10)
    other.answers = True
    other.feed.painted(other.feed.sent)
    await until(lambda: budget() < alone, 10)


def test_the_compiler_outlives_a_viewer_whose_loop_has_closed():
    async def visit():
        return await Tab("?page=herding&sample.days=1e4&v=1").settle()

    feed, compiler, woken = asyncio.run(visit()).feed, Compiler(), threading.Event()
    feed._stale = False
    compiler.ready([lambda: None], feed.wake)
    compiler.ready([lambda: None], woken.set)
    assert woken.wait(10)


@run
async def test_hidden_and_closed_tabs_stop_and_let_go(monkeypatch):
    monkeypatch.setattr(feed_module, "RELEASE_AFTER", 0.01)
    await until(lambda: server_state().compiler.ready(WARM_UPS, lambda: None))
    hidden, closed = [await Tab(f"?run.traders={n}&v=1").settle() for n in (200_001, 301)]
    watching = await Tab().settle()
    held = [each for each in simulations() if each() and each().traders in (200_001, 301)]
    assert len(held) == 2
    hidden.feed.set_visible(False)
    closed.feed.close()
    del closed
    await until(lambda: simulations() is not None and not any(each() for each in held), 20)
    stopped, others = hidden.count, watching.count
    await until(lambda: watching.count > others + 5)
    assert hidden.count == stopped
    hidden.feed.set_visible(True)
    await until(lambda: hidden.count > stopped + 2)


@run
async def test_limits_hold_for_links_and_for_the_room(monkeypatch):
    tab = await Tab("?run.traders=2000000&markets.r=0.5&v=1").settle()
    assert "at most 1,000,000" in str(tab.words)
    assert tab.feed.frame.scenario == Scenario()
    monkeypatch.setattr(dashboard, "MAX_VIEWERS", len(server_state().present))
    assert "full" in dashboard.dashboard().object


@run
async def test_wild_use_of_every_page_breaks_nothing_and_compiles_nothing(monkeypatch):
    await until(lambda: server_state().compiler.ready(WARM_UPS, lambda: None))
    signatures = {kernel: len(kernel.signatures) for kernel in compiled}
    chance, tab = np.random.default_rng(5), Tab()
    request = tab.feed.request
    for page in PAGES:
        request(Session.turn_to, page)
        for _ in range(12):
            frame = (await tab.settle()).feed.frame
            controls = [control for group in frame.groups for control in group.controls]
            control = controls[chance.integers(len(controls))]
            if isinstance(control, str | Setting):
                path = getattr(control, "path", control)
                field, value = frame.scenario.locate(path)[1], frame.scenario.values()[path]
                if isinstance(field, Bounded):
                    first = "_1" * isinstance(value, tuple)
                    request(Session.set, path + first, field.softbounds[chance.integers(2)])
                elif isinstance(field, Flag):
                    request(Session.set, path, not value)
            elif isinstance(control, Button) and control.enabled:
                request(Session.act, Event(control.action, control.value))
            request(Session.transport, str(chance.choice(["step", "play", "restart"])))
    await tab.settle()
    assert "went wrong" not in str(tab.words)
    assert [
        each.__name__ for each in compiled if len(each.signatures) != signatures.get(each, 0)
    ] == []
