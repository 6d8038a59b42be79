"""The dashboard that each viewer gets: a header, and the page in view."""

from base64 import b64encode
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode

import panel as pn
from bokeh.io import curdoc

from marketscope import __version__
from marketscope_app.classroom.directory import directory
from marketscope_app.classroom.seat import ClassSeat
from marketscope_app.pages import PAGES
from marketscope_app.resources import ASSETS
from marketscope_app.screen.sidebar import TRANSPORT
from marketscope_app.session.feed import Feed
from marketscope_app.session.limits import MAX_VIEWERS, MAX_WITH_RETURNING
from marketscope_app.session.server_state import server_state
from marketscope_app.session.session import Frame, Session
from marketscope_app.shell.browser import Browser
from marketscope_app.shell.class_bar import ClassBar
from marketscope_app.shell.class_dialogs import ClassDialogs
from marketscope_app.shell.dialogs import EXTENSIONS, Dialogs
from marketscope_app.shell.identity import visitor
from marketscope_app.shell.sharing import share_menu
from marketscope_app.shell.stage import Stage
from marketscope_app.widgets.look import button, change, sheet, styled

BEAT = 2000  # milliseconds; browser.js waits for three
_TEMPLATE = (ASSETS / "shell.html").read_text("utf-8")
_LOGO = "data:image/svg+xml;base64," + b64encode((ASSETS / "logo.svg").read_bytes()).decode()


def dashboard() -> Any:
    """What to serve to a viewer."""
    pn.extension(*EXTENSIONS)
    browser, peer = visitor()
    if len(server_state().present) >= (
        MAX_WITH_RETURNING if directory().knows(browser) else MAX_VIEWERS
    ):
        return pn.pane.Str(
            f"This server is full: it takes {MAX_VIEWERS} viewers. Reload in a minute."
        )
    given = pn.state.session_args.items()
    link = "?" + urlencode([(name, each) for name, all_ in given for each in all_])
    return Shell(ClassSeat(browser, peer), link).template


class Shell:
    def __init__(self, seat: ClassSeat, link: str) -> None:
        feed, self._seat = Feed(seat, link), seat
        self._feed, feed.phone = feed, "Mobi" in pn.state.headers.get("User-Agent", "")
        browser, dialogs = self._browser, self._dialogs = Browser(margin=0), Dialogs(feed)
        self._keys: dict[str, Callable[[], object]] = {
            **{
                str(n): partial(feed.request, Session.turn_to, name)
                for n, name in enumerate(PAGES, 1)
            },
            **{
                key: partial(feed.request, Session.transport, do)
                for do, (_, key) in TRANSPORT.items()
            },
            **{"C": partial(feed.request, Session.pin), "E": dialogs.equations},
            "L": lambda: browser.param.update(large=not browser.large),
            "D": lambda: browser.param.update(dark=not browser.dark),
        }
        self._share = share_menu(feed, dialogs, lambda: browser.address)
        equations, large, theme = (
            button(label, self._keys[key], f"quiet {look}", face, description=f"{label} ({key})")
            for label, key, face, look in (
                ("Equations", "E", "equations", "tool"),
                ("Large type", "L", "large", "bare"),
                ("Light or dark", "D", "theme", "bare"),
            )
        )
        class_dialogs = ClassDialogs(feed, seat, dialogs, browser)
        self._bar = ClassBar(feed, seat, class_dialogs)
        live = button("Class", class_dialogs.open, "quiet tool", "class")
        self._stage, self._loaded = Stage(feed, PAGES), False
        self._told: object = None
        items = {
            "nav": self._stage.nav,
            "tools": pn.Row(live, equations, self._share, large, theme, **styled("", "tools")),
            "bar": self._bar.layout,
            **{"stage": self._stage.layout, "dialog": dialogs.modal, "browser": browser},
        }
        self.template = pn.Template(_TEMPLATE, items=items)
        known = {"logo": _LOGO, "version": __version__, "styles": sheet("theme") + sheet("shell")}
        for name, value in (known | {"app_favicon": _LOGO, "apple_icon": _LOGO}).items():
            self.template.add_variable(name, value)
        browser.on_msg(self._heard)
        browser.param.watch(self._restyle, ["dark", "type_scale", "touch"])
        curdoc().add_periodic_callback(self._beat, BEAT)
        feed.views["header"] = self._show
        pn.state.onload(self._on_load)
        feed.start()

    def _beat(self) -> None:
        self._browser.beat += 1
        server_state().sweeper.look(len(server_state().present))

    def _on_load(self) -> None:
        self._loaded = True
        self._feed.painted(self._feed.sent)
        self._feed.wake()

    def _show(self, frame: Frame) -> None:
        page = frame.page
        self._stage.show(frame, self._loaded)
        if not self._loaded:
            return
        self._bar.show()
        query = self._seat.query(frame)
        if self._told != (told := (page.key, query, frame.entry, frame.memento)):
            self._told = told
            title = f"{page.key.capitalize()} · Marketscope"
            place = {"title": title, "query": query, "entry": frame.entry}
            change(self._browser, place=place, memento=frame.memento)

    def _heard(self, event: Any) -> None:
        told = event.data
        if "key" in told and told["key"] in self._keys and not self._dialogs.modal.open:
            self._keys[told["key"]]()
        if told.get("key") == "ESCAPE":
            self._share.close()
            self._dialogs.close()
        if "back" in told:
            self._feed.queue(self._seat.open, told["back"], subject="back")
        if "memento" in told:
            self._feed.queue(self._seat.resume, told["memento"], told["reconnected"])

    def _restyle(self, *events: Any) -> None:
        feed, browser = self._feed, self._browser
        feed.dark, feed.type_scale, feed.touch = browser.dark, browser.type_scale, browser.touch
        feed.wake()
