"""What both `panel serve app` and `marketscope serve` do as they start."""

import logging
from functools import cache

import panel.io.server  # noqa: F401  It sets the first of Bokeh's routes, so it must come first.
from bokeh.server.urls import toplevel_patterns
from tornado.web import RedirectHandler
from tornado.websocket import WebSocketClosedError

from marketscope_app.pages import every_warm_up
from marketscope_app.session.room import room


@cache  # Bokeh runs app_hooks.py twice
def prepare() -> None:
    """Start compiling, and lead from / to /app with the link's query, which Panel would drop."""
    room().compiler.run_ahead(every_warm_up())
    toplevel_patterns.insert(0, (r"/", RedirectHandler, {"url": "app", "permanent": False}))
    logging.getLogger("asyncio").addFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """Panel reports a tab that closes in the middle of a frame as an error."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
