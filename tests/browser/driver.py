"""Starts a real server and a real Chromium, and works the dashboard as a visitor would."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
PATIENCE = 240_000  # milliseconds; the first start compiles
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",
]


def chromium_path():
    return next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(app="app", log=None, env=None, command=None):
    """Runs `panel serve` on loopback, and gives its address and its process."""
    port = free_port()
    command = command or [
        sys.executable,
        "-m",
        "panel",
        "serve",
        str(app),
        "--address",
        "127.0.0.1",
    ]
    output = log or subprocess.DEVNULL
    arguments = [*command, "--port", str(port)] + [
        "--allow-websocket-origin",
        f"localhost:{port}",
    ] * ("panel" in command)
    process = subprocess.Popen(
        arguments, cwd=ROOT, stdout=output, stderr=output, env=os.environ | (env or {})
    )
    try:
        for _ in range(6000):
            assert process.poll() is None, "the server stopped"
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.02)
        yield f"http://localhost:{port}/" + Path(app).stem * ("panel" in command), process
    finally:
        process.kill()
        process.wait()


@contextmanager
def browsing():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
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
        self.page.locator(".card").first.wait_for()
        self.page.set_default_timeout(PATIENCE / 4)
        return self

    def card(self, key):
        return self.page.locator(f'[data-card="{key}"]')

    def control(self, path, kind=""):
        """The control for a path such as "markets.theta_1", with its group unfolded."""
        found = self.page.locator(f'[data-path="{path}"]{kind}').first
        found.evaluate("control => control.closest('details').open = true")
        return found

    def slide(self, path, position):
        self.control(path, "[type=range]").fill(str(position))
        self.settle()

    def type(self, path, text):
        box = self.control(path, ":not([type=range])")
        box.fill(str(text))
        box.press("Enter")
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        self.settle()

    def shell(self, expression, argument=None):
        """Evaluates JavaScript in which `shell` is the dashboard."""
        return self.page.locator(".shell").evaluate(
            f"({{shell}}, argument) => {expression}", argument
        )

    def until(self, condition, seconds=60):
        """Polls `condition()` until it gives something true, and returns that."""
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"gave up waiting; problems: {self.problems}"
            self.page.wait_for_timeout(40)
        return result

    def settle(self):
        """Waits until the server has answered all that was sent."""
        self.until(lambda: self.shell("shell.link.seen === shell.link.sent"))

    def finish_jobs(self):
        self.settle()
        self.until(lambda: not self.page.locator('[data-job="running"]').count(), PATIENCE / 1000)

    def layers(self, key):
        """The named layers of a figure, as the browser has them, with NumPy arrays for numbers."""
        self.card(key).locator(".plot").scroll_into_view_if_needed()
        self.until(lambda: self.shell("!!shell.grid.cards.get(argument).plot.model", key))
        layers = self.shell("shell.grid.cards.get(argument).plot.layers", key)
        for layer in layers:
            for name in {"x", "y", "at", "values"} & layer.keys():
                layer[name] = np.array(layer[name], dtype=float)
        return {layer["name"]: layer for layer in reversed(layers)}

    def painted(self, key, source):
        """The columns of one of a figure's Bokeh sources, such as "multi_line" or "scatter"."""
        self.layers(key)
        renderers = "shell.grid.cards.get(argument[0]).plot.model.renderers"
        found = f"{renderers}.find(each => each.data_source.name === argument[1]).data_source.data"
        return self.shell(found, [key, source])

    def download(self, start):
        """The name and the bytes of the file that `start()` brings."""
        with self.page.expect_download() as download:
            start()
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()

    @property
    def headline(self):
        return self.page.locator(".headline").inner_text()

    @property
    def rounds(self):
        """The number on the clock: rounds, or days."""
        return int("0" + "".join(filter(str.isdigit, self.shell("shell.clock.textContent"))))

    @property
    def notice(self):
        return self.page.locator(".notice").inner_text()
