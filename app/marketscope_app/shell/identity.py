"""Tells one browser from another, without accounts: each gets a random secret in a cookie."""

import re
import secrets
from typing import Any

import panel as pn

COOKIE = "marketscope-browser"
_DAYS = 2  # from the last visit
_FORM = re.compile(r"[\w-]{43}", re.ASCII)


def identifying(handler: Any) -> Any:
    """A handler of Bokeh's, with the cookie in place from the very first visit."""

    class Identifying(handler):
        async def prepare(self) -> None:
            # Whoever chose a session's name could join it, and so act as whoever opened the link.
            for name in "bokeh-session-id", "bokeh-token":
                self.request.arguments.pop(name, None)
            secret = self.request.cookies[COOKIE] = _sound(self.get_cookie(COOKIE))
            self.set_cookie(COOKIE, secret, expires_days=_DAYS, httponly=True, samesite="Lax")
            await super().prepare()

    return Identifying


def visitor() -> tuple[str, str]:
    """The secret and the IP address of the browser whose session is being made."""
    context: Any = getattr(pn.state.curdoc, "session_context", None)
    return _sound(pn.state.cookies.get(COOKIE)), context.request.remote_ip if context else ""


def _sound(secret: str | None) -> str:
    return secret if secret and _FORM.fullmatch(secret) else secrets.token_urlsafe(32)
