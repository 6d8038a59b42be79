"""Starts a real server and a real Chromium, and works the dashboard as a visitor would."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from marketscope_app.lessons.trail import step_start
from marketscope_app.scenario import Scenario
from tests.browser.probes import (
    CROWDED_TICKS,
    FIGURES,
    LEAVING,
    NO_LONG_PRESS,
    OUT_OF_SIGHT,
    OVERLAPPING_LABELS,
    SERIES,
    SLIDERS_IN_SIGHT,
)

ROOT = Path(__file__).parents[2]
PATIENCE = 240_000  # milliseconds; the first start compiles
# A link on which every page has little to compute, for tests that are about something else.
SMALL = "?run.traders=500&watch.density=false&phases.resolution=4&sample.days=2000"
SMALL += "&horizon.M=20&data.start=2017&v=1"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
]


def chromium_path():
    """The shell is Chromium without its windows, and opens a page with a quarter less work."""
    names = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(app="app", log=None, env=None, command=None, origins=()):
    """Runs `panel serve`, or another command, on loopback. Gives its address and its process."""
    port, output = free_port(), log or subprocess.DEVNULL
    arguments = command or [
        *(sys.executable, "-m", "panel", "serve", str(app), "--address", "127.0.0.1"),
        *(f"--allow-websocket-origin={each}" for each in (f"localhost:{port}", *origins)),
    ]
    arguments = [*arguments, "--port", str(port)]
    process = subprocess.Popen(
        arguments, cwd=ROOT, stdout=output, stderr=output, env=os.environ | (env or {})
    )
    try:
        for _ in range(6000):
            assert process.poll() is None, "the server stopped"
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.02)
        yield f"http://localhost:{port}/" + Path(app).stem, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def browsing(*flags):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=[*QUIET, *flags])
        yield browser
        browser.close()


class Visitor:
    """One tab. `problems` collects console errors and requests that leave the server."""

    def __init__(self, browser, address, width=1366, height=768, **options):
        self.address = address
        self.context = browser.new_context(viewport={"width": width, "height": height}, **options)
        self.page = page = self.context.new_page()
        page.set_default_timeout(PATIENCE)
        self.problems = []
        own = ("/".join(address.split("/")[:3]) + "/", "data:", "blob:")
        page.on("console", lambda entry: entry.type == "error" and self.problems.append(entry.text))
        page.on("pageerror", lambda error: self.problems.append(error.stack or str(error)))
        page.on("request", lambda sent: sent.url.startswith(own) or self.problems.append(sent.url))

    def open(self, query=""):
        """`query` is a link's, such as "?page=flow&markets.T=0.2&v=1"."""
        self.page.goto(self.address + query)
        self.page.locator(".card:not(.card-wait)").first.wait_for()
        self.page.set_default_timeout(PATIENCE / 6)
        return self

    def close(self):
        self.page.evaluate(LEAVING)
        self.context.close()
        assert self.problems == [], self.problems

    def card(self, key):
        return self.page.locator(f".card.card-{key}")

    def text(self, selector):
        """What can be read in the panes at or below `selector`."""
        panes = self.page.locator(f"{selector} :is(p, h2, tr, li)")
        return "\n".join(panes.all_inner_texts())

    def words(self, key):
        return self.text(f".card.card-{key}")

    def reads(self, key, words):
        """Scrolls to a card, and waits until it says that."""
        self.card(key).scroll_into_view_if_needed()
        self.until(lambda: words in self.words(key))
        return self

    def turn_to(self, tab):
        self.page.locator("nav").get_by_role("button", name=tab).click()
        self.page.locator(f".page-{tab.lower()} .card:not(.card-wait)").first.wait_for()
        return self

    def box(self, label):
        """The box or menu with that label, such as "Market bias θ, market 1"."""
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def handle(self, label):
        slider = self.page.locator(".bk-Slider").filter(has=self.page.get_by_text(f"{label}:"))
        return slider.get_by_role("slider")

    def slide(self, label, position):
        """Drags a slider's handle with the mouse, to `position` on the slider's own scale."""
        handle = self.handle(label)
        handle.hover()
        bar = handle.evaluate("it => it.closest('.noUi-base').getBoundingClientRect().toJSON()")
        model = f"{SLIDERS_IN_SIGHT}.find((each) => each.title === {label!r})"
        low, high = self.page.evaluate(f"[{model}.start, {model}.end]")
        self.page.mouse.down()
        self.page.mouse.move(bar["x"] + bar["width"] * (position - low) / (high - low), bar["y"])
        self.page.mouse.up()
        steps = self.page.evaluate(f"(({position} - {model}.value) / {model}.step)")
        assert abs(steps) < 10
        for _ in range(abs(round(steps))):  # a pixel may hold several steps
            handle.press("ArrowRight" if steps > 0 else "ArrowLeft")

    def type(self, label, text):
        self.box(label).fill(str(text))
        self.box(label).press("Enter")
        self.box(label).blur()

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def press(self, *names):
        for name in names:
            self.button(name).click()
        return self

    def keys(self, keys):
        for key in keys:
            self.page.keyboard.press(key)

    def upload(self, name, content):
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        self.page.locator(".filepond--drop-label").last.wait_for()
        self.page.wait_for_timeout(300)  # a dropper that was used gives way to a new one
        self.page.locator("input.filepond--browser").last.set_input_files(file)

    def until(self, condition, seconds=40):
        """Polls `condition()` until it gives something true, and returns that."""
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up waiting; problems: {self.problems}"
            self.page.wait_for_timeout(40)
        return result

    def figure(self, key, expression, argument=None):
        """Evaluates JavaScript in which `figure` is a card's Bokeh figure, and `view` its view."""
        self.card(key).scroll_into_view_if_needed()
        self.card(key).locator("canvas").first.wait_for(state="attached")
        script = f"""([key, argument]) => {{
            const view = {FIGURES}.find((each) => each.model.name === key), figure = view.model
            return {expression}
        }}"""
        return self.page.evaluate(script, [key, argument])

    def series(self, key):
        """The columns of each of a figure's Bokeh sources, with its axes under "x" and "y"."""
        found = self.figure(key, SERIES)
        return defaultdict(lambda: defaultdict(list), found)

    def values(self, key, name, column="y"):
        return np.array(self.series(key)[name][column], dtype=float)

    def texts(self, key):
        """The labels within a figure."""
        return [text.strip() for each in self.series(key).values() for text in each.get("text", [])]

    def ranges(self, key):
        return self.figure(key, "[figure.x_range, figure.y_range].flatMap((r) => [r.start, r.end])")

    def pixel(self, key, x, y):
        """Where on the screen a point of a figure lies."""
        return self.figure(
            key,
            """(({left, top}) => [left + view.frame.x_scale.compute(argument[0]),
                top + view.frame.y_scale.compute(argument[1])])(view.el.getBoundingClientRect())""",
            [x, y],
        )

    def drag(self, key, start, end):
        def at_rest():  # a card that has just come into view is still being laid out
            before = self.pixel(key, *start)
            self.page.wait_for_timeout(400)
            return before == self.pixel(key, *start)

        self.until(at_rest)
        self.figure(key, NO_LONG_PRESS)
        mouse = self.page.mouse
        mouse.move(*self.pixel(key, *start))
        mouse.down()
        mouse.move(*self.pixel(key, *end), steps=5)
        mouse.up()

    def download(self, start):
        """The name and the bytes of the file that `start()` brings."""
        with self.page.expect_download() as download:
            start()
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()

    def save(self, key, kind):
        self.card(key).scroll_into_view_if_needed()
        self.card(key).get_by_role("button", name="Download").click()
        return self.download(self.card(key).get_by_role("button", name=kind).click)

    def out_of_sight(self, selector):
        """The words of those elements whose corners can't both be seen."""
        return self.page.locator(selector).locator("visible=true").evaluate_all(OUT_OF_SIGHT)

    def is_paused(self):
        before = self.rounds
        self.page.wait_for_timeout(600)
        return self.rounds == before

    def crowded_ticks(self):
        """The plots on which two labels of an axis, as Bokeh has placed them, touch."""
        return self.page.evaluate(CROWDED_TICKS)

    def overlapping_labels(self, key):
        return self.figure(key, OVERLAPPING_LABELS)

    @property
    def scenario(self):
        """What the address bar holds."""
        return Scenario.from_link(self.page.url, step_start)

    @property
    def headline(self):
        return self.page.locator(".headline > div").inner_text()

    @property
    def rounds(self):
        """The number on the clock: rounds, or days."""
        clock = self.page.locator(".clock > div").inner_text()
        return int("0" + "".join(filter(str.isdigit, clock)))

    @property
    def notice(self):
        return self.text(".notice").strip()
