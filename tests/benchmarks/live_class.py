"""The part of the classroom study in which a lecturer leads, and everybody else follows."""

import asyncio
import random
import re
import time
from collections import defaultdict
from functools import partial

import numpy as np

from tests.socket_viewer import SocketViewer

THETA = "Market bias θ, market 1"
PLOT = '"name":"Plot"'


class Audience:
    def __init__(self, lecturer, followers):
        self.lecturer, self.followers = lecturer, followers
        self.waits, self.rates = defaultdict(list), {}

    async def seen(self, what, act, sign, viewers=None):
        """Notes how long each viewer waits after `act()` for a message that matches `sign`."""
        waiting, pattern = set(viewers or [self.lecturer, *self.followers]), re.compile(sign)

        def listen(viewer):
            def hears(text):
                if viewer in waiting and pattern.search(text):
                    waiting.remove(viewer)
                    where = ", on the projector" * (viewer is self.lecturer)
                    self.waits[what + where].append(time.perf_counter() - start)

            viewer.hears = hears

        for viewer in waiting:
            listen(viewer)
        start = time.perf_counter()
        act()
        await self.lecturer.until(lambda: not waiting, 20)

    async def playing(self, what, during):
        """Notes the frames a second of the lecturer, and of each follower."""
        everyone = [self.lecturer, *self.followers]
        before, start = np.array([each.frame for each in everyone]), time.perf_counter()
        await during
        frames = np.array([each.frame for each in everyone]) - before
        self.rates[what] = frames / (time.perf_counter() - start)

    async def sliding(self, seconds):
        chance, end = random.Random(1), time.perf_counter() + seconds
        for theta in chance.sample(range(201, 500, 2), 140):
            await asyncio.sleep(chance.uniform(0.5, 2.5))
            slide = partial(self.lecturer.choose, THETA, theta / 1000)
            await self.seen("a slider's move", slide, f"{theta / 1000}, ?0.35")
            if time.perf_counter() > end:
                break

    async def question(self, arrive):
        """Everybody votes within two seconds."""
        lecturer, chance, count = self.lecturer, random.Random(2), len(self.followers)
        await self.seen("a new question", arrive, "stays hidden until|0 of ")
        await asyncio.sleep(1)
        *early, last = self.followers
        for follower in early:
            follower.press(chance.choice("AB") + "\u2003")
            await asyncio.sleep(2 / count)
        vote = partial(last.press, "A\u2003")
        await self.seen("the last vote", vote, f"{count} of {count}", [lecturer])
        await asyncio.sleep(1)
        await self.seen("a tally", partial(lecturer.press, "Reveal"), r"\d \(\d+%\)")
        await lecturer.until(lambda: next(reversed(lecturer.controls)) == "Ask again")
        await asyncio.sleep(1)
        await self.seen("a step's first plot", partial(lecturer.press, "Run the model"), PLOT)
        await asyncio.sleep(1)

    async def game(self):
        lecturer = self.lecturer
        await self.seen("the game's page", partial(lecturer.press, "Market game"), PLOT)
        await asyncio.sleep(3)
        for number, follower in enumerate(self.followers):
            follower.choose("Your team", f"{number % 4}")
            await asyncio.sleep(0.05)
        await self.lecturer.until(lambda: all("Profit fee φ" in f.controls for f in self.followers))
        await self.seen("a round's start", partial(lecturer.press, "Start round"), "set your terms")
        team = self.followers[::4]
        for fee in 0.211, 0.233, 0.277:
            await asyncio.sleep(1)
            slide = partial(team[0].choose, "Profit fee φ", fee)
            await self.seen("a team mate's move", slide, f'"{fee}"', team[1:])
        await self.seen("trading's start", partial(lecturer.press, "Trade now"), "traders choose")
        await self.playing("the game", asyncio.sleep(4))


async def live_class(address, server, followers, laptops, seconds):
    lecturer, codes = await (await SocketViewer(address).connect()).moving(), []
    lecturer.hears = lambda text: codes.extend(re.findall(r"class=(\w{6})", text))
    lecturer.press("Class")
    await lecturer.until(lambda: "Start a class" in lecturer.controls)
    lecturer.press("Start a class")
    await lecturer.until(lambda: codes)

    async def arrive(number):
        await asyncio.sleep(number * seconds / followers)
        viewer, start = SocketViewer(address, phone=number >= laptops), time.perf_counter()
        await (await viewer.connect(f"?class={codes[0]}")).moving()
        return viewer, time.perf_counter() - start

    async def come_and_go():
        while True:
            viewer, _ = await arrive(0)
            viewer.close()
            await asyncio.sleep(15)

    viewers, opened = zip(*await asyncio.gather(*map(arrive, range(followers))), strict=True)
    room = Audience(lecturer, viewers)
    room.waits["arriving"] = opened
    server.cpu_percent()
    passing = asyncio.create_task(come_and_go())
    await room.playing("Markets", room.sliding(seconds))
    passing.cancel()
    cores = server.cpu_percent() / 100
    await room.seen("the Learn page", partial(lecturer.press, "Learn"), PLOT)
    await asyncio.sleep(3)
    for lesson in 2, 3:
        for arrival in f"Start lesson {lesson}", "Next step", "Next step":
            await room.question(partial(lecturer.press, arrival))
        await room.seen("a lesson's end", partial(lecturer.press, "Finish"), PLOT)
        await asyncio.sleep(2)
        print(f"after lesson {lesson}: {server.memory_info().rss / 1e6:.0f} MB", flush=True)
    await room.game()

    print(f"{followers} followers, {laptops} of them on laptops and the rest on phones")
    for what, waits in room.waits.items():
        median, most, longest = 1000 * np.percentile(waits, [50, 95, 100])
        print(f"{what}: median {median:.0f} ms, 95% {most:.0f} ms, longest {longest:.0f} ms")
    for what, (own, *rates) in room.rates.items():
        print(f"frames a second in {what}: least {min(rates):.1f}; the lecturer {own:.1f}")
    problems = [problem for viewer in (lecturer, *viewers) for problem in viewer.problems]
    memory = server.memory_info().rss / 1e6
    print(f"server: {cores:.2f} cores on Markets, {memory:.0f} MB; problems: {problems[:5]}")
