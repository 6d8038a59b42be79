"""Under which names the server answers.

A web page can point its own name at this computer (DNS rebinding), and is then of the same origin
as the dashboard. It can't do that with `localhost` or an IP address.
"""

from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from bokeh.server.util import check_allowlist
from bokeh.settings import settings
from tornado.web import RequestHandler

_REFUSAL = (
    "Marketscope does not answer under the name {name}. Open it as localhost or by its IP address, "
    "or list the name: `marketscope serve --origin {host}`, or "
    "`panel serve app --allow-websocket-origin {host}`.\n"
)


def guarded(handler: Any) -> Any:
    """A handler of Bokeh's that first refuses other names, before any session is made."""

    class Guarded(handler):
        async def prepare(self) -> None:
            if (host := _stranger(self)) is None:
                return await super().prepare()
            self.set_status(403)
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.set_header("X-Content-Type-Options", "nosniff")
            return await self.finish(_REFUSAL.format(name=_name(host), host=host))

        def check_origin(self, origin: str) -> bool:
            return True  # `prepare` has looked

    return Guarded


def _stranger(handler: RequestHandler) -> str | None:
    """The first host of a request that is not to be served."""
    application: Any = handler.application
    listed = [*application.websocket_origins, *settings.allowed_ws_origin()]
    headers = handler.request.headers
    forwarded = headers.get("X-Forwarded-Host", "").split(",")[0].strip()
    own = [host.lower() for host in (headers.get("Host", "localhost"), forwarded) if host]
    names = [pattern.split(":")[0].lower() for pattern in listed]
    for host in own:
        name = _name(host)
        if not (name == "localhost" or _address(name) or check_allowlist(f"{name}:80", names)):
            return host
    # A page from elsewhere may be at an IP address too.
    origin = headers.get("Origin", "").lower().partition("://")[2] or headers.get("Origin")
    if origin is None or origin in own or check_allowlist(origin, listed):
        return None
    return None if is_local(_name(origin)) else origin


def is_local(name: str) -> bool:
    """Whether a name or an IP address leads each computer to itself."""
    return name == "localhost" or getattr(_address(name), "is_loopback", False)


def _name(host: str) -> str:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname or ""
    return ""


def _address(name: str) -> object:
    with suppress(ValueError):
        return ip_address(name)
    return None
