"""What both `panel serve app` and `marketscope serve` do as they start."""

import logging
from functools import cache

import panel.io.server  # noqa: F401  It sets the first of Bokeh's routes, so it must come first.
from bokeh.server.urls import per_app_patterns, toplevel_patterns
from tornado.web import RedirectHandler
from tornado.websocket import WebSocketClosedError

from marketscope_app.session.server_state import server_state
from marketscope_app.shell.hosts import guarded
from marketscope_app.shell.identity import identifying


@cache  # Bokeh runs app_hooks.py twice
def prepare() -> None:
    server_state().compiler.run_ahead()
    per_app_patterns[:] = [(route[0], guarded(identifying(route[1]))) for route in per_app_patterns]
    # Panel's own redirect would drop a link's query.
    toplevel_patterns.insert(0, (r"/", RedirectHandler, {"url": "app", "permanent": False}))
    logging.getLogger("asyncio").addFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """Panel reports a tab that closes in the middle of a frame as an error."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))
