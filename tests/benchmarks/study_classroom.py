"""`python -m tests.benchmarks.study_classroom`: a room of viewers against one server on loopback.

Thirty viewers arrive within a minute, run simulations and move sliders;
then five rounds of thirty come and go; then sixty follow a lecturer.
"""

import argparse
import asyncio
import os
import random
import tempfile
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.async_api import async_playwright

from marketscope_app.scenario import Scenario
from tests.benchmarks.live_class import live_class
from tests.browser.driver import QUIET, chromium_path, serving
from tests.browser.probes import FIGURES, MODELS
from tests.socket_viewer import SocketViewer, holds

# page: (label, path, lowest, highest, step), as a student would sweep them
THETA_2 = ("Market bias θ, market 2", "markets.theta_2", 0.3, 0.7, 0.005)
T = ("Intensity of choice β", "markets.T", 0.15, 0.3, 0.001)
SLIDERS = {
    "markets": [
        ("Market bias θ, market 1", "markets.theta_1", 0.2, 0.5, 0.005),
        *(THETA_2, T),
        ("Buying preference p_B, class 1", "markets.p_buy_1", 0.6, 0.9, 0.01),
    ],
    "flow": [THETA_2, T],
    "herding": [("Herding exponent ω", "herding.omega", 0.8, 1.2, 0.05)],
    "memory": [
        ("Horizon exponent d", "horizon.d", 1.15, 1.5, 0.01),
        ("Feedback B", "horizon.B", 0.03, 0.055, 0.001),
    ],
}
PAGES = ["markets"] * 7 + ["flow", "herding", "memory"]
SECONDS_BETWEEN_MOVES, ARRIVING = 3, 60
DEFAULTS = Scenario().link()
GREEDY = [
    "?run.traders=1e6&markets.theta=.1,.2,.3,.4,.5,.6,.7,.8&watch.speed=1e5&v=1",
    "?page=phases&phases.method=self-consistent&phases.resolution=256&v=1",
    "?page=memory&sample.days=1e6&horizon.M=10000&horizon.B=0.03&v=1",
]
WATCH = """() => {
    const changes = (name, note) => {
        const model = MODELS.find((each) => each.properties[name])
        model.properties[name].change.connect(() => note(model[name]))
    }
    const now = () => performance.now() / 1000
    window.record = {arrivals: [], moves: [], queries: []}
    changes("frame", (frame) => record.arrivals.push([now(), frame]))
    changes("place", ({query}) =>
        requestAnimationFrame(() => setTimeout(() => record.queries.push([now(), query]))))
}""".replace("MODELS", MODELS)
SLIDE = """([label, path, value]) => {
    record.moves.push([performance.now() / 1000, path, value]);
    MODELS.find((each) => each.type === "Slider" && each.title === label).value = value
}""".replace("MODELS", MODELS)


async def fiddle(page, move, seconds, seed):
    """Every few seconds, drag a slider through three new positions."""
    chance, now = random.Random(seed), {}
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while True:
                await asyncio.sleep(chance.uniform(0, 2 * SECONDS_BETWEEN_MOVES))
                label, path, low, high, step = chance.choice(SLIDERS[page])
                start = chance.randrange(round((high - low) / step) - 2)
                values = [round(low + (start + n) * step, 4) for n in range(3)]
                if not any(holds(now.get(path, DEFAULTS), path, each) for each in values):
                    now[path] = Scenario().edit({path: values[-1]}).link()
                    for value in values:
                        await move(label, path, value)
                        await asyncio.sleep(0.06)


async def socket_student(address, number, wait, seconds):
    """Seconds to a moving picture, frames a second, the waits after moves, and problems."""
    await asyncio.sleep(wait)
    page, start = PAGES[number % len(PAGES)], time.perf_counter()
    link = f"?page={page}&run.seed={number}&sample.seed={number}&v=1"
    viewer = await (await SocketViewer(address).connect(link)).moving()
    opened = time.perf_counter() - start

    async def move(*where):
        viewer.slide(*where)

    first = viewer.frame
    await fiddle(page, move, seconds - wait, number)
    rate = (viewer.frame - first) / (seconds - wait)
    await viewer.settle()
    viewer.close()
    return opened, rate, viewer.latencies, viewer.problems


async def browser_student(browser, address, number, wait, seconds):
    page = await (await browser.new_context(viewport={"width": 1366, "height": 768})).new_page()
    problems = []
    page.on("console", lambda entry: entry.type == "error" and problems.append(entry.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    await asyncio.sleep(wait)
    await page.goto(address, timeout=120_000)
    await page.wait_for_function(f"window.Bokeh && {FIGURES}.length", polling=100, timeout=120_000)
    await page.evaluate(WATCH)
    await page.wait_for_function("record.arrivals.length", polling=100)
    opened = await page.evaluate("record.arrivals[0][0]")
    await fiddle("markets", lambda *move: page.evaluate(SLIDE, list(move)), seconds - wait, number)
    rate = await page.evaluate("record.arrivals.at(-1)[1] - record.arrivals[0][1]") / (
        seconds - wait
    )
    await asyncio.sleep(3)
    record = await page.evaluate("record")
    await page.close()
    moves, latencies = record["moves"], []
    for n, (sent, path, _) in enumerate(moves):
        later = [value for _, other, value in moves[n : n + 3] if other == path]
        answers = (
            at
            for at, query in record["queries"]
            if at > sent and any(holds(query, path, value) for value in later)
        )
        latencies.append(next(answers, np.inf) - sent)
    return opened, rate, latencies, problems


def largest_file():
    """5,000 shares over 1,600 days, in 48 MB."""
    steps = 0.01 * np.random.default_rng(0).standard_normal((1600, 5000))
    days = np.busday_offset("2015-01-02", np.arange(len(steps)))
    table = pd.DataFrame(np.clip(40 * np.exp(steps.cumsum(axis=0)), 10, 99), days).add_prefix("S")
    return table.rename_axis("Date").to_csv(float_format="%.2f").encode()


async def keep_reading(address, server, content):
    """Uploads a file, and has it read again in another way as soon as it has been read."""

    def reading():
        with suppress(psutil.NoSuchProcess):
            return any(child.memory_info().rss > 2e8 for child in server.children())

    viewer, start = await SocketViewer(address).connect("?page=data&v=1"), time.perf_counter()
    took = []
    try:
        await viewer.until(lambda: viewer.plots)
        await viewer.upload("large.csv", content)
        await viewer.until(lambda: "How the file is read" in viewer.controls)
        print(f"the upload was on show after {time.perf_counter() - start:.0f} s")
        viewer.choose("How the file is read", True)
        await viewer.until(lambda: "Decimal mark" in viewer.controls)
        for mark in cycle(["point", "auto"]):
            viewer.choose("Decimal mark", mark)
            start = time.perf_counter()
            for state in True, False:
                while bool(reading()) != state:
                    await asyncio.sleep(0.5)
            took.append(round(time.perf_counter() - start))
            await asyncio.sleep(2)
    finally:
        print(f"it was read again in {took} s; problems: {viewer.problems[:5]}")
        viewer.close()


async def lecture(address, server, viewers, browsers, greedy, upload, seconds):
    waits = np.random.default_rng(1).uniform(0, min(ARRIVING, seconds / 2), viewers).tolist()
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        others = [await SocketViewer(address).connect(link) for link in GREEDY[:greedy]]
        readers = [
            asyncio.create_task(keep_reading(address, server, largest_file()))
            for _ in range(upload)
        ]
        server.cpu_percent()
        running = asyncio.gather(
            *(browser_student(browser, address, n, waits[n], seconds) for n in range(browsers)),
            *(socket_student(address, n, waits[n], seconds) for n in range(browsers, viewers)),
        )
        memory = np.zeros(3)
        while not running.done():
            with suppress(psutil.NoSuchProcess):
                family = server, *server.children(recursive=True)
                sizes = [each.memory_info().rss / 1e6 for each in family]
                # Resident sizes count shared libraries in each process; this is dearer to read.
                near_peak = family if sum(sizes) > memory[2] else ()
                shared_out = sum(each.memory_full_info().pss / 1e6 for each in near_peak)
                memory = np.maximum(memory, [sizes[0], sum(sizes), shared_out])
            await asyncio.sleep(0.5)
        results, cores = running.result(), server.cpu_percent() / 100
        for other in others:
            other.close()
        for reader in readers:
            reader.cancel()
    for name, some in (("browsers", results[:browsers]), ("websockets", results[browsers:])):
        if some:
            opened, rates, latencies, _ = zip(*some, strict=True)
            waits = 1000 * np.concatenate(latencies)
            print(
                f"{len(some)} {name}: a moving picture after median {np.median(opened):.1f} s, at "
                f"most {max(opened):.1f} s; frames a second least {min(rates):.1f}, median "
                f"{np.median(rates):.1f}; {len(waits)} slider moves answered in median "
                f"{np.median(waits):.0f} ms, 95% {np.percentile(waits, 95):.0f} ms"
            )
    problems = [problem for *_, some in results for problem in some]
    held = "at most {:.0f} MB; with its workers {:.0f}, or {:.0f} with shared pages counted once"
    held = held.format(*memory)
    print(f"server: {cores:.2f} cores, {held}; problems: {problems[:5]}")


async def coming_and_going(address, server, viewers, rounds):
    for number in range(rounds):
        numbers = range(100 * number, 100 * number + viewers)
        await asyncio.gather(*(socket_student(address, n, n % 100 / 2, 30) for n in numbers))
        await asyncio.sleep(45)  # Bokeh notices a closed session within about 35 s
        print(f"after round {number + 1}: {server.memory_info().rss / 1e6:.0f} MB", flush=True)
    server.cpu_percent()
    await asyncio.sleep(20)
    print(f"idle: {server.cpu_percent():.1f}% of a core")


async def warm(address, server):
    for number in range(6, 10):  # each page once
        await socket_student(address, number, 0, 1)
    deadline = time.monotonic() + 600
    while server.cpu_percent(1) > 5 and time.monotonic() < deadline:  # the kernels are loading
        pass


def stand_back(server):
    """Real viewers have their own machines. These must not take the server's core at each write."""
    if hasattr(os, "SCHED_BATCH"):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        for thread in server.threads():  # a second server is this process's heir
            os.sched_setscheduler(thread.id, os.SCHED_OTHER, os.sched_param(0))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("viewers", 30), ("browsers", 3), ("seconds", 300), ("rounds", 5)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--greedy", type=int, default=0, help="further viewers at the limits, to 3")
    parser.add_argument("--upload", action="store_true", help="one more reads the largest file")
    parser.add_argument("--followers", type=int, default=60, help="of the live class")
    parser.add_argument("--laptops", type=int, default=10, help="followers who aren't on phones")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile("w") as log:
        for part, *sizes in (
            (
                lecture,
                options.viewers,
                options.browsers,
                options.greedy,
                options.upload,
                options.seconds,
            ),
            (coming_and_going, options.viewers, options.rounds),
            (live_class, options.followers, options.laptops, min(options.seconds, 60)),
        ):
            if sizes[0] and sizes[-1]:
                with serving(log=log) as (address, process):
                    server = psutil.Process(process.pid)
                    stand_back(server)
                    asyncio.run(warm(address, server))
                    asyncio.run(part(address, server, *sizes))
        print(f"tracebacks in the server's log: {Path(log.name).read_text().count('Traceback')}")


if __name__ == "__main__":
    main()
