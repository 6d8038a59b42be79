import asyncio
import sys
from urllib.request import urlopen

import psutil
import pytest
from tornado.httpclient import HTTPClientError

from tests.browser.driver import serving
from tests.socket_viewer import SocketViewer


def test_marketscope_serve_keeps_to_loopback_and_checks_the_origin():
    async def visit(address):
        with pytest.raises(HTTPClientError, match="403"):
            await SocketViewer(address).connect(origin="http://elsewhere.example")
        viewer = await SocketViewer(address).connect()
        await viewer.moving()
        assert viewer.problems == []
        viewer.tell(cards="9" * 30_000_000)
        await viewer.until(lambda: viewer.problems == ["the server closed the connection"], 30)

    with serving(command=[sys.executable, "-m", "marketscope_app", "serve"]) as (address, process):
        sockets = psutil.Process(process.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
        with urlopen(address.removesuffix("app") + "health") as health:
            assert health.status == 200
        asyncio.run(visit(address))
