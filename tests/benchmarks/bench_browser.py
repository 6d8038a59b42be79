"""The dashboard in Chromium, beside a Panel page with one slider and one line."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from marketscope_app.presets import apply_preset
from marketscope_app.scenario import PAGES, Scenario
from tests.benchmarks.harness import Row
from tests.browser.driver import Visitor, browsing, serving
from tests.browser.probes import FIGURES, MODELS

YARDSTICK = Path(__file__).with_name("one_slider.py")
BASELINE = "one-slider Panel page"

# The size, its link, the slider, where it starts, its step, and the card and the series that must
# be new before the clock stops.
T = ("Intensity of choice β", 0.19, 0.002)
OMEGA, D = ("Herding exponent ω", 0.8, 0.02), ("Horizon exponent d", 1.21, 0.01)
LESSON = "page=learn&learn.lesson=1-one-round&learn.step=3&learn.answer=0"
THETA_2, FIVE = ("Market bias θ, market 2", 0.25, 0.015), "markets.theta=.3,.35,.7,.6,.2"
THETA_1 = ("Market bias θ, market 1", 0.21, 0.015)
HOTELLING, FEE_WAR = (
    apply_preset(Scenario(), f"competition-{name}").link()[1:].removesuffix("&v=1")
    for name in ("1-hotelling", "3-fee-war")
)
MOVES = [
    ("Markets, 2,000 traders", "run.traders=2000", *T, "class1", "Drift"),
    ("Markets", "", *T, "class1", "Drift"),
    ("Markets, 200,000 traders", "run.traders=200000", *T, "class1", "Drift"),
    ("Markets, 5 markets", FIVE, *T, "class1", "Drift"),
    ("Flow", "page=flow", *T, "flow", "Drift"),
    ("Flow, 2 markets", "page=flow&markets.theta=.3,.7", *T, "flow", "Drift"),
    ("Phases", "page=phases", *T, "diagram", "Present parameters"),
    ("Phases, a coarse diagram", "page=phases", *THETA_1, "diagram", "Class 1"),
    ("Phases, the same for 5 markets", f"page=phases&{FIVE}", *THETA_1, "diagram", "Class 1"),
    ("Competition", "page=competition", *THETA_2, "payoff-theta", "Payoff"),
    ("Competition, Hotelling", HOTELLING, *THETA_2, "payoff-theta", "Payoff"),
    ("Competition, fee war", FEE_WAR, *THETA_2, "payoff-fee", "Payoff"),
    ("Competition, 5 markets", f"page=competition&{FIVE}", *THETA_2, "payoff-theta", "Payoff"),
    ("Herding", "page=herding", *OMEGA, "tails", "Returns"),
    ("Herding, 10⁶ days", "page=herding&sample.days=1e6", *OMEGA, "tails", "Returns"),
    ("Memory, 10⁴ days", "page=memory&sample.days=1e4", *D, "tails", "Returns"),
    ("Memory", "page=memory", *D, "tails", "Returns"),
    (
        "Memory, leverage model",
        "page=memory&memory.model=leverage",
        "Feedback of daily moves C",
        0.7,
        0.01,
        "tails",
        "Returns",
    ),
    (
        "Data, forecasts",
        "page=data&data.view=forecasts&data.model=leverage",
        "Days ahead",
        40,
        2,
        "fan",
        "Median",
    ),
    (
        "Data, volumes",
        "page=data&data.view=volumes&data.series=ibm",
        *OMEGA,
        "volume-tails",
        "Trades",
    ),
    ("Memory, 10⁶ days", "page=memory&sample.days=1e6", *D, "tails", "Returns"),
    ("Data", "page=data", *D, "tails", "95% of model runs"),
    ("Learn", LESSON, "Market bias θ, market 1", 0.2, 0.02, "payoff", "This market"),
]

MOVE = """async ([label, value, key, name]) => {
    const named = (models, name) => models.find((model) => model.name === name)
    const sources = key ? named(MODELS, key).renderers.map((each) => each.data_source) : MODELS
    const slider = MODELS.find((each) => each.type === "Slider" && (!label || each.title === label))
    const [source, start] = [named(sources, name), performance.now()]
    await new Promise((done) => (source.change.connect(done), (slider.value = value)))
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)))
    return (performance.now() - start) / 1000
}""".replace("MODELS", MODELS)
COUNT_FRAMES = """() => new Promise((done) => {
    let count = 0
    const figure = FIGURES.find((view) => view.model.name === "class1")
    figure.repainted.connect(() => count++)
    setTimeout(() => done(count / 5), 5000)
})""".replace("FIGURES", FIGURES)
PICTURE = """() => new Promise(function wait(done) {
    const views = [...(window.Bokeh?.index?.all_views() ?? [])]
    if (!views.some((view) => view.canvas_view?.has_finished())) return setTimeout(wait, 30, done)
    requestAnimationFrame(() => done(performance.now() / 1000))
})"""


def until_idle(process):
    server = psutil.Process(process.pid)
    while server.cpu_percent(0.5) > 5:
        pass


def opening(visitor, query=""):
    """Seconds from asking for a page until its first plots are painted."""
    visitor.page.goto(visitor.address + query, wait_until="commit")
    return visitor.page.evaluate(PICTURE)


def start_up(browser, app, query="", **options):
    """Seconds from the command to a picture."""
    start = time.perf_counter()
    with serving(app, **options) as (address, _):
        visitor = Visitor(browser, address)
        opening(visitor, query)
        taken = time.perf_counter() - start
        visitor.context.close()
    return taken


def opening_rows(browser, address, server, yardstick):
    def first_and_second(address, query):
        visitor = Visitor(browser, address)
        until_idle(server)
        first = opening(visitor, query)
        visitor.page.goto("about:blank")
        until_idle(server)
        second = opening(visitor, query)
        visitor.context.close()
        return first, second

    for page in PAGES:
        first_and_second(address, f"?page={page}")  # warms the server
        times = [
            (*first_and_second(address, f"?page={page}"), *first_and_second(yardstick, ""))
            for _ in range(3)
        ]
        first, again, theirs, _ = map(statistics.median, zip(*times, strict=True))
        note = f"target 1.5 s; {again:.2f} s with the browser's cache"
        yield Row(
            "Opening a page", page.title(), first, None, BASELINE, theirs, None, "browser", note
        )


def slider_rows(browser, address, server, yardstick):
    theirs = Visitor(browser, yardstick)
    opening(theirs)
    for size, link, label, start, step, key, name in MOVES:
        their_times = []
        until_idle(server)
        for move in range(11):
            their_times.append(theirs.page.evaluate(MOVE, ["", 1.1 + move / 10, "", "line"]))
            theirs.page.wait_for_timeout(150)
        visitor, times = Visitor(browser, address).open(f"?{link}&v=1"), []
        visitor.page.wait_for_timeout(3000)
        visitor.until(lambda v=visitor: not v.page.locator("progress").count())
        for move in range(11):
            visitor.page.wait_for_timeout(400 + 7 * move)
            times.append(
                visitor.page.evaluate(MOVE, [label, round(start + move * step, 4), key, name])
            )
        visitor.context.close()
        ours, base, memory = (
            *map(statistics.median, (times, their_times)),
            psutil.Process(server.pid).memory_info().rss,
        )
        target = None if "," in size else 0.5
        yield Row("Slider to painted plot", size, ours, memory, BASELINE, base, target, "browser")


def live_rows(browser, address):
    for traders in (2_000, 20_000, 200_000):
        visitor = Visitor(browser, address).open(f"?run.traders={traders}&v=1")
        visitor.page.wait_for_timeout(4000)
        rate, size = visitor.page.evaluate(COUNT_FRAMES), f"{traders:,} traders"
        yield Row("Live frame", size, 1 / rate, interface="browser", note=f"{rate:.1f} a second")
        if traders == 20_000:
            visitor.keys("r")
            visitor.until(lambda v=visitor: v.rounds < 1000)
            start = time.perf_counter()
            visitor.keys("f")
            visitor.until(lambda v=visitor: v.rounds >= 20_000)
            taken, size = time.perf_counter() - start, "Fig. 5, 20,000 rounds"
            yield Row("Fast-forward", size, taken, interface="browser", note="target 5 s")
        visitor.context.close()


def hotelling_row(browser, address):
    """Until every market's θ on screen, trials included, has been near 0.5 for 1,200 rounds."""

    def converged():
        lines = [visitor.series("biases").get(f"Market {m}", {}) for m in (1, 2, 3)]
        late = [
            abs(y - 0.5)
            for line in lines
            for x, y in zip(line.get("x", []), line.get("y", []), strict=True)
            if x > line["x"][-1] - 1200
        ]
        return late and max(late) < 0.05

    start = time.perf_counter()
    visitor = Visitor(browser, address).open(f"?{HOTELLING}&v=1")
    visitor.until(converged, 120)
    taken = time.perf_counter() - start
    visitor.context.close()
    return Row("Hotelling's preset converges", "", taken, interface="browser", note="target 60 s")


def measure():
    with browsing() as browser:
        with serving() as (address, process), serving(YARDSTICK) as (yardstick, _):
            yield from slider_rows(browser, address, process, yardstick)
            yield from live_rows(browser, address)
            yield hotelling_row(browser, address)
            yield from opening_rows(browser, address, process, yardstick)
        pairs = [(start_up(browser, "app"), start_up(browser, YARDSTICK)) for _ in range(3)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        yield Row("Start to picture", "cache warm", ours, None, BASELINE, theirs, 0.5, "browser")
        for page, note in ("markets", "target 20 s"), ("memory", ""), ("phases", ""):
            with tempfile.TemporaryDirectory() as empty:
                cold = start_up(browser, "app", f"?page={page}", env={"NUMBA_CACHE_DIR": empty})
            size = f"cache cold, {page.title()}"
            yield Row("Start to picture", size, cold, interface="browser", note=note)
