"""The names under which the server answers, by headers sent to it on loopback."""

import http.client
import re
import socket
import sys
import threading
from contextlib import closing, suppress
from urllib.parse import urlsplit

import pytest

from tests.browser.driver import Visitor, serving

PANEL = [sys.executable, "-m", "panel", "serve", "app", "--address", "127.0.0.1"]
OWN = [sys.executable, "-m", "marketscope_app", "serve"]
UPGRADE = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}
UPGRADE |= {"Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg=="}


@pytest.fixture(scope="module", params=[[*PANEL, "--allow-websocket-origin"], [*OWN, "--origin"]])
def port(request):
    with serving(command=[*request.param, "listed.test", "--prefix", "/course"]) as (address, _):
        yield urlsplit(address).port


def ask(port, path, headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET", f"/course/app{path}", headers=headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode() if reply.status != 101 else ""


def test_localhost_addresses_and_listed_names_get_a_session_and_no_other(port):
    token = re.search(r'"token":"([^"]+)"', ask(port, "", {})[1])[1]
    upgrade = UPGRADE | {"Sec-WebSocket-Protocol": f"bokeh, {token}"}
    for name in "localhost", "127.0.0.1", "192.168.1.20", "[::1]", "Listed.test":
        own = {"Host": f"{name}:{port}", "Origin": f"http://{name}:{port}"}
        assert (ask(port, "/metadata", own)[0], ask(port, "/ws", own | upgrade)[0]) == (200, 101)
    for name in "other.test", "localhost.other.test", "127.0.0.1.other.test":
        own = {"Host": f"{name}:{port}", "Origin": f"http://{name}:{port}"}
        own |= {"Sec-Fetch-Site": "same-origin", "X-Forwarded-Host": "localhost"}
        for path, headers in ("", own), ("/autoload.js", own), ("/ws", own | upgrade):
            status, words = ask(port, path, headers)
            assert (status, f"--origin {name}:{port}" in words) == (403, True)
    for origin in "http://other.test", "http://203.0.113.7", "null":
        assert ask(port, "/ws", {"Origin": origin} | upgrade)[0] == 403
    assert ask(port, "", {"X-Forwarded-Host": "other.test"})[0] == 403
    for proxy in "listed.test", "192.168.1.20:8080":
        forwarded = {"Origin": f"https://{proxy}", "X-Forwarded-Host": proxy}
        assert ask(port, "/ws", forwarded | upgrade)[0] == 101


def relay(listener, port):
    """A proxy that passes on only what is below the prefix, under the server's own name."""

    def carry(source, sink):
        with suppress(OSError), source, sink:
            while chunk := source.recv(65536):
                if chunk.startswith(b"GET ") and not chunk.startswith(b"GET /course/"):
                    break
                host = b"\r\nHost: 127.0.0.1:%d\r\nX-Forwarded-Host: " % port
                sink.sendall(chunk.replace(b"\r\nHost: ", host))

    with suppress(OSError):
        while True:
            ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
            for way in ends, ends[::-1]:
                threading.Thread(target=carry, args=way, daemon=True).start()


def test_the_dashboard_runs_behind_a_proxy_with_a_prefix(browser, port):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=relay, args=(listener, port), daemon=True).start()
        visitor = Visitor(browser, f"http://127.0.0.1:{listener.getsockname()[1]}/course/")
        visitor.open("?run.traders=300&v=1").until(lambda: visitor.rounds > 20)
        assert "/course/app?" in visitor.page.url
        assert visitor.scenario.values()["run.traders"] == 300
        visitor.close()
