"""A viewer without a browser: it speaks Bokeh's protocol, and answers frames as the page does."""

import asyncio
import gzip
import json
import re
import time
from base64 import b64encode
from contextlib import suppress
from itertools import count
from urllib.parse import parse_qs

import numpy as np
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import WebSocketClosedError, websocket_connect


def holds(query, path, value):
    """Whether an address has `value` at a path such as "markets.theta_2" or "markets.T"."""
    name, _, entry = re.fullmatch(r"(.*?)(_(\d))?", path).groups()
    name, value = ("markets.beta", 1 / value) if name == "markets.T" else (name, value)
    return np.isclose(float(parse_qs(query)[name][0].split(",")[int(entry or 1) - 1]), value)


class SocketViewer:
    def __init__(self, address, answers=True, phone=False):
        self.address, self.answers, self.phone = address, answers, phone
        self.hears = lambda text: None  # called with each message
        self.frame, self.latencies, self.problems = 0, [], []
        self.controls, self.plots, self.query = {}, 0, ""
        self._sight, self._ids, self._moves = None, count(), []

    async def connect(self, link="", origin=None):
        agent = "Mobile" if self.phone else "Desktop"
        request = HTTPRequest(self.address + link, user_agent=agent, request_timeout=120)
        page = await AsyncHTTPClient().fetch(request)
        token = re.search(r'"token":"([^"]+)"', page.body.decode())[1]
        origin = origin or "/".join(self.address.split("/")[:3])
        url = self.address.replace("http", "ws", 1) + "/ws"
        request = HTTPRequest(url, headers={"Origin": origin}, request_timeout=120)
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self._socket.protocol.set_nodelay(True)  # as browsers do
        await self._message()
        self._write("PULL-DOC-REQ", {})
        self._reader = asyncio.create_task(self._read())
        return self

    def close(self):
        self.tell(visible=False)
        self._reader.cancel()
        self._socket.close()

    def tell(self, **data):
        entries = [
            ["model", {"id": self._sight}],
            ["data", {"type": "map", "entries": [*data.items()]}],
        ]
        self._event("data_event", entries)

    def slide(self, label, path, value):
        self._moves.append((path, value, time.perf_counter()))
        self.choose(label, value)

    async def upload(self, name, content):
        """In the pieces that Panel's FileDropper sends."""
        pieces = [content[at : at + 1_000_000] for at in range(0, len(content), 1_000_000)]
        for number, piece in enumerate(pieces, 1):
            data = {"type": "bytes", "data": b64encode(gzip.compress(piece, 0)).decode()}
            about = {"chunk": number, "total_chunks": len(pieces), "name": name, "type": "text/csv"}
            sent = {"type": "map", "entries": [*about.items(), ("data", data)]}
            self._event("upload_event", [["model", {"id": self._dropper}], ["data", sent]])
            await asyncio.sleep(0.08)  # 100 Mbit/s

    def choose(self, label, value):
        """The value of a slider or a menu; or True, to unfold a group."""
        change = {"attr": "active" if value is True else "value", "new": value}
        event = {"kind": "ModelChanged", "model": {"id": self.controls[label]}, **change}
        self._write("PATCH-DOC", {"events": [event]})

    def press(self, label):
        """The latest button whose label begins so."""
        button = next(
            id_ for text, id_ in reversed(self.controls.items()) if text.startswith(label)
        )
        self._event("button_click", [["model", {"id": button}]])

    async def until(self, condition, seconds=240):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)

    async def moving(self):
        """Returns once a plot has arrived, and a frame after it."""
        await self.until(lambda: self.plots)
        before = self.frame
        await self.until(lambda: self.frame > before)
        return self

    async def settle(self):
        with suppress(TimeoutError):
            await self.until(lambda: not self._moves, 10)
        self.problems += [f"no answer to {move[:2]}" for move in self._moves]

    def _write(self, kind, content):
        with suppress(WebSocketClosedError):  # the reader reports it
            for part in ({"msgid": str(next(self._ids)), "msgtype": kind}, {}, content):
                self._socket.write_message(json.dumps(part))

    def _event(self, name, entries):
        event = {"type": "event", "name": name, "values": {"type": "map", "entries": entries}}
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self._write("PATCH-DOC", {"events": [sent]})

    async def _message(self):
        """The header and the content of a message, which comes in three parts and its buffers."""
        parts = []
        while (part := await self._socket.read_message()) is not None:
            parts.append(part)
            header = parts[0] = json.loads(part) if len(parts) == 1 else parts[0]
            if len(parts) == 3 + 2 * header.get("num_buffers", 0):
                return header, parts[2]
        return None

    async def _read(self):
        while message := await self._message():
            header, text = message
            frames = re.findall(r'"(?:attr":"frame","new|frame)":(\d+)', text)
            if '"type":"object"' in text:
                json.loads(text, object_hook=self._note)
            if header["msgtype"] == "PULL-DOC-REPLY":
                self._event("document_ready", [])
            if header["msgtype"] == "ERROR" or "went wrong" in text or "give no result" in text:
                self.problems.append(text[:200])
            if query := re.search(r'\["query","([^"]+)"', text):
                self._answered(query[1])
            self.hears(text)
            if frames:
                self.frame = int(frames[-1])
                if self.answers:
                    self.tell(painted=self.frame)
        self.problems.append("the server closed the connection")

    def _note(self, part):
        attributes = part.get("attributes", {})
        self.plots += part.get("name") == "Plot"
        if part.get("name", "").endswith(("Slider", "Select", "Toggle", "Button")):
            label = attributes.get("title") or attributes.get("label", "")
            self.controls.pop(label, None)
            self.controls[label] = part["id"]
        if part.get("name", "").endswith("FileDropper"):
            self._dropper = part["id"]
        if attributes.get("class_name") == "Sight":
            self._sight = part["id"]
        return part

    def _answered(self, query):
        """A move is also answered by a later one of the same slider."""
        self.query, now = query, time.perf_counter()
        for path, value, sent in reversed(self._moves):
            if holds(query, path, value):
                done = [move for move in self._moves if move[0] == path and move[2] <= sent]
                self.latencies += [now - move[2] for move in done]
                self._moves = [move for move in self._moves if move not in done]
