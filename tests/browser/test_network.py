"""A network that drops, as Wi-Fi does: traffic stops, and no socket is closed."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from marketscope import fragmentation as fr
from tests.browser.driver import Visitor
from tests.browser.test_data import RECENT, SPLIT


class Proxy:
    """On loopback. While it is down it swallows all, and connections of before stay dead."""

    def __init__(self, server):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.target = "127.0.0.1", urlsplit(server).port
        self.port, self.up, self._dead, self._open = self.listener.getsockname()[1], True, [], []
        threading.Thread(target=self._accept, daemon=True).start()

    def drop(self):
        self.up, self._dead = False, self._open

    def restore(self):
        self.up, self._open = True, []

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self.listener.accept()[0], socket.create_connection(self.target)
                self._open.append(ends)
                for way in ends, ends[::-1]:
                    threading.Thread(target=self._pass, args=(ends, *way), daemon=True).start()

    def _pass(self, ends, source, sink):
        with suppress(OSError), source:
            while chunk := source.recv(65536):
                # Like any real one, a stack that is back refuses what comes on a stale connection.
                if ends not in self._dead:
                    sink.sendall(chunk)
                elif self.up and chunk.startswith((b"GET", b"HEAD")):
                    break


def test_a_drop_is_announced_and_the_page_comes_back_by_itself(browser, server):
    proxy = Proxy(server)
    with proxy.listener:
        visitor = Visitor(browser, f"http://localhost:{proxy.port}/app")
        visitor.open(RECENT).upload("mine.csv", SPLIT)
        visitor.until(lambda: visitor.headline.startswith("mine.csv"))
        visitor.turn_to("Learn").press(
            "Start lesson 2", "Just show me", "Next step", "Just show me"
        )
        visitor.type("One over Intensity of choice β", 0.231)
        visitor.press("Play or pause")
        visitor.until(lambda: visitor.scenario[fr.Model].beta == 1 / 0.231)
        visitor.page.wait_for_timeout(500)
        address, headline = visitor.page.url, visitor.headline

        proxy.drop()
        lost = visitor.page.get_by_text("The connection to the server is lost")
        lost.wait_for(timeout=10_000)
        visitor.keys(["Escape"])
        visitor.page.wait_for_timeout(1000)
        assert lost.is_visible()

        with visitor.page.expect_navigation():
            proxy.restore()
        visitor.until(lambda: "The connection is back" in visitor.notice)
        assert "The run has started again" in visitor.notice
        assert "mine.csv" in visitor.notice
        assert (visitor.page.url, visitor.headline, lost.is_visible()) == (address, headline, False)
        assert visitor.box("One over Intensity of choice β").input_value() == "0.231"
        visitor.page.wait_for_timeout(600)
        assert visitor.rounds == 0
        visitor.context.close()
