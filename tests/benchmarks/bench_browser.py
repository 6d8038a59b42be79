"""The dashboard in Chromium, beside a Panel page with one slider and one line."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.benchmarks.harness import Row
from tests.browser.driver import Visitor, browsing, serving

YARDSTICK = Path(__file__).with_name("one_slider.py")
BASELINE = "one-slider Panel page"

# The size, its link, the slider, where it starts, its step, and the card and the layer that must be
# new before the clock stops.
T, OMEGA, D = ("markets.T", 0.19, 0.002), ("herding.omega", 0.8, 0.02), ("horizon.d", 1.21, 0.01)
MOVES = [
    ("Markets, 2,000 traders", "run.traders=2000", *T, "class1", "Drift"),
    ("Markets", "", *T, "class1", "Drift"),
    ("Markets, 200,000 traders", "run.traders=200000", *T, "class1", "Drift"),
    ("Markets, 5 markets", "markets.theta=.3,.35,.7,.6,.2", *T, "class1", "Drift"),
    ("Flow", "page=flow", *T, "flow", "Drift"),
    ("Flow, 2 markets", "page=flow&markets.theta=.3,.7", *T, "flow", "Drift"),
    ("Phases", "page=phases", *T, "diagram", None),
    ("Herding", "page=herding", *OMEGA, "tails", None),
    ("Memory, 10⁴ days", "page=memory&sample.days=1e4", *D, "tails", None),
    ("Memory", "page=memory", *D, "tails", None),
    ("Memory, 10⁶ days", "page=memory&sample.days=1e6", *D, "tails", None),
    ("Data", "page=data", *D, "tails", None),
]

PAINTED = (
    "const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
)
OUR_MOVE = f"""async ({{shell}}, [path, value, key, name]) => {{
    {PAINTED}
    const watched = () => [...shell.grid.cards].filter(([own]) => !key || own === key)
        .flatMap(([, card]) => card.plot?.layers ?? [])
        .filter((layer) => !name || layer.name === name)
    const slider = shell.root.querySelector(`[data-path="${{path}}"][type=range]`)
    const [before, show, start] = [watched(), shell.show, performance.now()]
    await new Promise((done) => {{
        shell.show = (frame) => {{
            show.call(shell, frame)
            const redrawn = watched().some((layer) => !before.includes(layer))
            if (redrawn && shell.link.seen === shell.link.sent) done()
        }}
        slider.value = value
        slider.dispatchEvent(new Event("input"))
    }})
    shell.show = show
    await painted()
    return (performance.now() - start) / 1000
}}"""
COUNT_FRAMES = """{
    const show = shell.show
    shell.shown = 0
    shell.show = (frame) => (shell.shown++, show.call(shell, frame))
}"""
THEIR_MOVE = f"""async (value) => {{
    {PAINTED}
    const models = [...Bokeh.documents[0].all_models]
    const [source, start] = [models.find((model) => model.name === "line"), performance.now()]
    await new Promise((done) => {{
        source.change.connect(done)
        models.find((model) => model.type === "Slider").value = value
    }})
    await painted()
    return (performance.now() - start) / 1000
}}"""


def until_idle(process):
    server = psutil.Process(process.pid)
    while server.cpu_percent(0.5) > 5:
        pass


def start_up(browser, app, **options):
    """Seconds from the command to a page, and to a picture (for us, one that has moved)."""
    start = time.perf_counter()
    with serving(app, **options) as (address, _):
        visitor = Visitor(browser, address)
        visitor.page.goto(address)
        visitor.page.locator(".shell" if app == "app" else "canvas").first.wait_for(
            state="attached"
        )
        page = time.perf_counter() - start
        visitor.page.locator("canvas").first.wait_for(state="attached")
        if app == "app":
            first = visitor.shell("shell.clock.textContent")
            visitor.until(lambda: visitor.shell("shell.clock.textContent") != first)
        picture = time.perf_counter() - start
        visitor.context.close()
    return page, picture


def slider_rows(browser, address, server, yardstick):
    theirs = Visitor(browser, yardstick).page
    theirs.goto(yardstick)
    theirs.locator("canvas").first.wait_for(state="attached")
    for size, link, path, start, step, key, name in MOVES:
        their_times = []
        for move in range(11):
            their_times.append(theirs.evaluate(THEIR_MOVE, 1.1 + move / 10))
            theirs.wait_for_timeout(150)
        visitor, times = Visitor(browser, address).open(f"?{link}&v=1"), []
        visitor.finish_jobs()
        for move in range(11):
            visitor.page.wait_for_timeout(400 + 7 * move)
            where = [path, round(start + move * step, 4), key, name]
            times.append(visitor.page.locator(".shell").evaluate(OUR_MOVE, where))
        visitor.context.close()
        medians = (
            statistics.median(times),
            server.memory_info().rss,
            BASELINE,
            statistics.median(their_times),
        )
        yield Row("Slider to painted plot", size, *medians, None if "," in size else 0.5, "browser")


def live_rows(browser, address):
    for traders in (2_000, 20_000, 200_000):
        visitor = Visitor(browser, address).open(f"?run.traders={traders}&v=1")
        visitor.finish_jobs()
        visitor.page.wait_for_timeout(1000)
        visitor.shell(COUNT_FRAMES)
        visitor.page.wait_for_timeout(5000)
        rate = visitor.shell("shell.shown") / 5
        size = f"{traders:,} traders"
        yield Row("Live frame", size, 1 / rate, interface="browser", note=f"{rate:.1f} a second")
        if traders == 20_000:
            visitor.press("Restart")
            start = time.perf_counter()
            visitor.page.keyboard.press("f")
            visitor.until(lambda v=visitor: v.rounds >= 20_000)
            taken = time.perf_counter() - start
            yield Row(
                "Fast-forward",
                "Fig. 5, 20,000 rounds",
                taken,
                interface="browser",
                note="target 5 s",
            )
        visitor.context.close()


def measure():
    with browsing() as browser:
        with serving() as (address, process), serving(YARDSTICK) as (yardstick, _):
            until_idle(process)
            yield from slider_rows(browser, address, psutil.Process(process.pid), yardstick)
            yield from live_rows(browser, address)
        pairs = [(start_up(browser, "app")[1], start_up(browser, YARDSTICK)[1]) for _ in range(3)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        yield Row(
            "Start to moving picture", "cache warm", ours, None, BASELINE, theirs, 0.5, "browser"
        )
        with tempfile.TemporaryDirectory() as empty:
            page, picture = start_up(browser, "app", env={"NUMBA_CACHE_DIR": empty})
        note = f"a page after {page:.1f} s; target 20 s"
        yield Row("Start to moving picture", "cache cold", picture, interface="browser", note=note)
