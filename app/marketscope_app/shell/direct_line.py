"""Carries the dashboard's messages on Bokeh's own websocket, beside Bokeh's protocol.

As document patches, a frame and its answer take eleven websocket messages and more time than
making the frame. The socket has already passed Bokeh's checks of origin and session. This leans on
Bokeh's internals, which is why pyproject.toml holds Bokeh to one minor version.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tornado.websocket import WebSocketClosedError, WebSocketHandler

from marketscope_app.live.limits import MAX_MESSAGE_BYTES

MARK = "~ms~"  # starts each of our messages; Bokeh's are JSON


class DirectLine:
    def __init__(self, document: Any) -> None:
        (connection, *_) = document.session_context.session._subscribed_connections
        self._socket = connection._socket
        self._socket.set_nodelay(True)

    def listen(self, receive: Callable[[Any], None], close: Callable[[], None]) -> None:
        socket = self._socket
        bokeh_receives, bokeh_closes = socket.on_message, socket.on_close

        def on_message(message: str | bytes) -> Any:
            if not (isinstance(message, str) and message.startswith(MARK)):
                return bokeh_receives(message)
            if len(message) > MAX_MESSAGE_BYTES:
                return socket.close(1009, "message too long")
            return receive(json.loads(message.removeprefix(MARK)))

        def on_close() -> None:
            del socket.on_message, socket.on_close
            close()
            bokeh_closes()

        socket.on_message, socket.on_close = on_message, on_close

    def send(self, frame: bytes) -> None:
        with suppress(WebSocketClosedError):
            written = WebSocketHandler.write_message(self._socket, MARK.encode() + frame, True)
            written.add_done_callback(lambda done: done.cancelled() or done.exception())
