"""A viewer without a browser: it speaks the dashboard's protocol over Bokeh's websocket."""

import asyncio
import json
import re
import time
from itertools import count

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

MARK = "~ms~"


def unpack(frame):
    return json.loads(frame[4 : 4 + int.from_bytes(frame[:4], "little")])


class SocketViewer:
    def __init__(self, address, answers=True):
        self.address, self.answers = address, answers
        self.state = {}  # the latest value of everything that frames have carried
        self.arrivals, self.latencies, self.problems = [], [], []
        self._numbers, self._ids = count(2), count()
        self._unanswered = {}

    async def connect(self, link="", origin=None):
        page = (await AsyncHTTPClient().fetch(self.address, request_timeout=120)).body.decode()
        token = re.search(r'"token":"([^"]+)"', page)[1]
        origin = origin or "/".join(self.address.split("/")[:3])
        url = self.address.replace("http", "ws", 1).rstrip("/") + "/ws"
        request = HTTPRequest(url, headers={"Origin": origin}, request_timeout=120)
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self._socket.protocol.set_nodelay(True)  # as browsers do
        await self._message()
        self._write("PULL-DOC-REQ", {})
        self._root = json.loads(await self._message())["doc"]["roots"][0]["id"]
        self._event("document_ready", [])
        self._reader = asyncio.create_task(self._read())
        self._unanswered[1] = ("open", 0)
        self._event("data_event", [["model", {"id": self._root}], ["data", link]])
        return self

    def close(self):
        self._reader.cancel()
        self._socket.close()

    def post(self, kind, **details):
        self._socket.write_message(MARK + json.dumps({"type": kind, **details}))

    def send(self, kind, **details):
        number = next(self._numbers)
        self._unanswered[number] = (kind, time.perf_counter())
        self.post(kind, number=number, **details)

    async def until(self, condition, seconds=240):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.01)

    async def settle(self):
        await self.until(lambda: not self._unanswered and not self.state.get("compiling"))

    def _write(self, kind, content):
        for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
            self._socket.write_message(json.dumps(part))

    def _event(self, name, entries):
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": entries}}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self._write("PATCH-DOC", {"events": [sent]})

    async def _message(self):
        """The content of one of Bokeh's messages, which come in three parts."""
        return [await self._socket.read_message() for _ in range(3)][-1]

    async def _read(self):
        while (message := await self._socket.read_message()) is not None:
            if isinstance(message, bytes):
                self._take(unpack(message[len(MARK) :]))
        self.problems.append("the server closed the connection")

    def _take(self, frame):
        now = time.perf_counter()
        self.arrivals.append(now)
        self.state |= frame
        self.problems += [item["notice"] for item in frame["outbox"] if "notice" in item]
        self.problems += ["no result" for card in frame.get("cards", []) if card["key"] == "error"]
        for number in [n for n in self._unanswered if n <= frame.get("seen", 0)]:
            kind, sent = self._unanswered.pop(number)
            self.latencies += [now - sent] * (kind == "set")
        if self.answers:
            self.post("painted", frame=frame.get("frame", 0))
