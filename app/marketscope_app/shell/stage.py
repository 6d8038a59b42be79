"""The tabs, and the page that they have turned to."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import panel as pn

from marketscope_app.screen.screen import Screen
from marketscope_app.session.feed import Feed
from marketscope_app.session.session import Frame, Session
from marketscope_app.widgets.look import button, change, styled


class Stage:
    def __init__(self, feed: Feed, pages: Iterable[str]) -> None:
        self._feed = feed
        self._tabs = {
            name: button(name.capitalize(), partial(feed.request, Session.turn_to, name), "tab")
            for name in pages
        }
        self.nav = pn.Row(*self._tabs.values(), **styled("", "nav"))
        self.layout = pn.Column(**styled("stage"))
        self._page = ""
        self._screen: Any = None

    def show(self, frame: Frame, loaded: bool = True) -> None:
        """A page is put together off stage, even while the browser loads, and goes on whole."""
        feed = self._feed
        self.prepare(frame.page.key)
        if not feed.complete and self._screen not in self.layout.objects:
            feed.painted(feed.sent)
        elif loaded and self._screen not in self.layout.objects:
            self.put_on()
            feed.await_paint()
        for name, tab in self._tabs.items() if loaded else ():
            change(tab, styles={"--current": str(int(name == self._page))})

    def prepare(self, page: str) -> None:
        if page != self._page:
            self._page, self._screen = page, Screen(self._feed, page).layout

    def put_on(self) -> None:
        self.layout.objects = [self._screen]
