"""`python -m tests.benchmarks.study_classroom`: a room of viewers against one server on loopback.

First thirty viewers run simulations and move sliders; then five rounds of thirty come and go.
"""

import argparse
import asyncio
import random
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from playwright.async_api import async_playwright

from tests.browser.driver import QUIET, chromium_path, serving
from tests.socket_viewer import SocketViewer

# page: path: (lowest, highest, step), as a student would sweep them
SLIDERS = {
    "markets": {
        "markets.theta_1": (0.2, 0.5, 0.005),
        "markets.theta_2": (0.3, 0.7, 0.005),
        "markets.T": (0.15, 0.3, 0.001),
        "markets.p_buy_1": (0.6, 0.9, 0.01),
    },
    "flow": {"markets.theta_2": (0.3, 0.7, 0.005), "markets.T": (0.15, 0.3, 0.001)},
    "herding": {"herding.omega": (0.8, 1.2, 0.05)},
    "memory": {"horizon.d": (1.15, 1.5, 0.01), "horizon.B": (0.03, 0.055, 0.001)},
}
PAGES = ["markets"] * 7 + ["flow", "herding", "memory"]
SECONDS_BETWEEN_MOVES = 3
GREEDY = [
    "?run.traders=1e6&markets.theta=.1,.2,.3,.4,.5,.6,.7,.8&watch.speed=1e5&v=1",
    "?page=phases&phases.method=self-consistent&phases.resolution=256&v=1",
    "?page=memory&sample.days=1e6&horizon.M=10000&horizon.B=0.03&v=1",
]
WATCH_FRAMES = """({shell}) => {
    window.record = {arrivals: [], latencies: [], sent: new Map()}
    const [show, send] = [shell.show.bind(shell), shell.link.send.bind(shell.link)]
    shell.link.send = (...message) => {
        const number = send(...message)
        record.sent.set(number, performance.now())
        return number
    }
    shell.show = (frame) => {
        show(frame)
        record.arrivals.push(performance.now() / 1000)
        for (const [number, time] of record.sent) {
            if (number > frame.seen) continue
            record.sent.delete(number)
            const note = () => record.latencies.push((performance.now() - time) / 1000)
            requestAnimationFrame(() => setTimeout(note))
        }
    }
}"""


async def fiddle(page, move, seconds, seed):
    """Every few seconds, drag a slider through three positions."""
    chance = random.Random(seed)
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while True:
                await asyncio.sleep(chance.uniform(0, 2 * SECONDS_BETWEEN_MOVES))
                path, (low, high, step) = chance.choice(list(SLIDERS[page].items()))
                start = chance.randrange(round((high - low) / step) - 2)
                for position in range(start, start + 3):
                    await move(path, round(low + position * step, 4))
                    await asyncio.sleep(0.06)


async def socket_student(address, number):
    page = PAGES[number % len(PAGES)]
    seeds = f"run.seed={number}&sample.seed={number}"
    viewer = await SocketViewer(address).connect(f"?page={page}&{seeds}&v=1")
    await viewer.settle()

    async def move(path, value):
        viewer.send("set", path=path, value=value)

    async def attend(seconds):
        viewer.arrivals.clear()
        await fiddle(page, move, seconds, number)
        arrivals = list(viewer.arrivals)
        await viewer.settle()
        viewer.close()
        return arrivals, viewer.latencies, viewer.problems

    return attend


async def browser_student(browser, address, number):
    page = await (await browser.new_context(viewport={"width": 1366, "height": 768})).new_page()
    problems = []
    page.on("console", lambda entry: entry.type == "error" and problems.append(entry.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    await page.goto(address, timeout=120_000)
    await page.locator("canvas").first.wait_for(state="attached", timeout=120_000)
    await page.locator(".shell").evaluate(WATCH_FRAMES)
    drag = """({shell}, [path, value]) => {
        const slider = shell.root.querySelector(`[data-path="${path}"][type=range]`)
        slider.value = value
        slider.dispatchEvent(new Event("input"))
    }"""
    shell = await page.locator(".shell").element_handle()

    async def attend(seconds):
        await page.evaluate("record.arrivals = []")
        await fiddle("markets", lambda *move: shell.evaluate(drag, list(move)), seconds, number)
        record = await page.evaluate("record")
        await page.close()
        return record["arrivals"], record["latencies"], problems

    return attend


async def lecture(address, server, viewers, browsers, greedy, seconds):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        students = [await browser_student(browser, address, n) for n in range(browsers)]
        students += [await socket_student(address, n) for n in range(browsers, viewers)]
        others = [await SocketViewer(address).connect(link) for link in GREEDY[:greedy]]
        server.cpu_percent()
        running = asyncio.gather(*(attend(seconds) for attend in students))
        memory = 0
        while not running.done():
            memory = max(memory, server.memory_info().rss)
            await asyncio.sleep(0.5)
        results, cores = running.result(), server.cpu_percent() / 100
        for other in others:
            other.close()
    for name, some in (("browsers", results[:browsers]), ("websockets", results[browsers:])):
        if some:
            rates = [len(arrivals) / seconds for arrivals, _, _ in some]
            waits = 1000 * np.concatenate([latencies for _, latencies, _ in some])
            print(
                f"{len(some)} {name}: frames a second least {min(rates):.1f}, median "
                f"{np.median(rates):.1f}; {len(waits)} slider moves answered in median "
                f"{np.median(waits):.0f} ms, 95% {np.percentile(waits, 95):.0f} ms"
            )
    problems = [problem for _, _, some in results for problem in some]
    print(f"server: {cores:.2f} cores, at most {memory / 1e6:.0f} MB; problems: {problems[:5]}")


async def coming_and_going(address, server, viewers, rounds):
    for number in range(rounds):
        students = [await socket_student(address, 100 * number + n) for n in range(viewers)]
        await asyncio.gather(*(attend(15) for attend in students))
        await asyncio.sleep(45)  # Bokeh notices a closed session within about 35 s
        print(f"after round {number + 1}: {server.memory_info().rss / 1e6:.0f} MB", flush=True)
    server.cpu_percent()
    await asyncio.sleep(20)
    print(f"idle: {server.cpu_percent():.1f}% of a core")


async def warm(address, server):
    await (await socket_student(address, 0))(0)
    deadline = time.monotonic() + 600
    while server.cpu_percent(1) > 5 and time.monotonic() < deadline:  # the kernels are loading
        pass


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("viewers", 30), ("browsers", 3), ("seconds", 300), ("rounds", 5)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--greedy", type=int, default=0, help="further viewers at the limits, to 3")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile("w") as log:
        for part, *sizes in (
            (lecture, options.browsers, options.greedy, options.seconds),
            (coming_and_going, options.rounds),
        ):
            if sizes[-1]:
                with serving(log=log) as (address, process):
                    server = psutil.Process(process.pid)
                    asyncio.run(warm(address, server))
                    asyncio.run(part(address, server, options.viewers, *sizes))
        print(f"tracebacks in the server's log: {Path(log.name).read_text().count('Traceback')}")


if __name__ == "__main__":
    main()
