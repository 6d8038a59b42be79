import socket
from types import SimpleNamespace

import psutil
import pytest

from marketscope_app.shell import reach as module
from marketscope_app.shell.reach import reach

LOCAL = "http://localhost:5006/course/app"


@pytest.fixture
def networks(monkeypatch):
    own = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "wlan0": "192.168.1.20", "eth0": "10.0.0.9"}
    listed = {k: [SimpleNamespace(family=socket.AF_INET, address=v)] for k, v in own.items()}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    states = {name: SimpleNamespace(isup=name != "eth0") for name in own}
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)


@pytest.mark.parametrize(
    ("bound", "hosts"),
    [
        ("0.0.0.0", ["192.168.1.20", "172.17.0.1"]),
        ("10.1.2.3", ["10.1.2.3"]),
        ("fd00::1", ["[fd00::1]"]),
    ],
)
def test_an_open_server_gives_its_addresses_on_the_network(networks, monkeypatch, bound, hosts):
    monkeypatch.setattr(module, "_listening", lambda: [(bound, 5006), ("::1", 5006)])
    assert reach(LOCAL, "::1") == ([f"http://{host}:5006/course/app" for host in hosts], "", "")


def test_a_server_on_loopback_gives_the_command_that_opens_it(networks, monkeypatch):
    monkeypatch.setattr(module, "_listening", lambda: [("127.0.0.1", 8080)])
    assert reach(LOCAL, "127.0.0.1").command.endswith("serve --address 0.0.0.0 --port 8080")


def test_an_address_that_came_over_the_network_is_kept_and_a_forwarded_port_is_named():
    assert reach("https://markets.example.org/app", "127.0.0.1")[:2] == (
        ["https://markets.example.org/app"],
        "",
    )
    assert "Docker" in reach(LOCAL, "172.17.0.1").problem
