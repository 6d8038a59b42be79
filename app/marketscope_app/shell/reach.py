"""Under which address the room can reach this server."""

import os
import socket
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from marketscope_app.shell.hosts import is_local

_EVERYWHERE = ("0.0.0.0", "::")
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "vmware", "tun", "utun", "tap", "wg")


class Reach(NamedTuple):
    addresses: list[str]  # of the dashboard, the likeliest first
    problem: str = ""  # why students can't come, or may not
    command: str = ""  # which mends that


def reach(address: str, peer: str) -> Reach:
    """`address` is the dashboard's in the lecturer's browser, and `peer` that browser's own."""
    seen = urlsplit(address)
    if seen.hostname not in _EVERYWHERE and not is_local(seen.hostname or ""):
        return Reach([address])
    if not is_local(peer):
        problem = (
            "The server is behind a forwarded port, as in Docker, and can't see this computer's "
            "address. Publish the port to the network, and type that address below."
        )
        return Reach([address], problem, "docker run --rm -p 5006:5006 marketscope")
    listening = _listening()
    open_ = [
        f"{seen.scheme}://{f'[{host}]' if ':' in host else host}:{port}{seen.path}"
        for bound, port in listening
        for host in (_own_addresses() if bound in _EVERYWHERE else [bound])
        if not is_local(host)
    ]
    if open_:
        return Reach(list(dict.fromkeys(open_)))
    if any(bound in _EVERYWHERE for bound, _ in listening):
        return Reach([address], "This computer is on no network. Connect it to the students' one.")
    problem = (
        "Only this computer can reach the server. To open it to the room, start it again with:"
    )
    return Reach([address], problem, _command(listening[0][1] if listening else 5006))


def _listening() -> list[tuple[str, int]]:
    own = psutil.Process().net_connections()
    return [each.laddr for each in own if each.laddr and each.status == psutil.CONN_LISTEN]


def _own_addresses() -> list[str]:
    """Those of containers and tunnels last."""
    states = psutil.net_if_stats()
    found = [
        (name.lower().startswith(_VIRTUAL), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and name in states and states[name].isup
    ]
    return [address for _, address in sorted(found) if not ip_address(address).is_link_local]


def _command(port: int) -> str:
    """Through uv, if this server was started so in a checkout."""
    uv = Path(".uv/bin/uv")
    start = f"{uv} run " if "UV" in os.environ and uv.exists() else ""
    command = f"{start}marketscope serve --address 0.0.0.0"
    return command if port == 5006 else f"{command} --port {port}"
