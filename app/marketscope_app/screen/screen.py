"""A whole page: its sidebar, its headline and its cards."""

import time
from functools import partial
from html import escape
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent

from marketscope_app.plots.cards import Plot
from marketscope_app.resources import ASSETS
from marketscope_app.screen.card import CardView, PlotView
from marketscope_app.screen.markup import unbroken_html
from marketscope_app.screen.sidebar import Sidebar
from marketscope_app.session.feed import Feed
from marketscope_app.session.session import Frame, Session
from marketscope_app.widgets.look import button, change, html, styled

_WORDS_EVERY = 5, 0.5  # frames or seconds, whichever is sooner, while a run plays
_FIRST_SCREEN = 24  # cells of the grid


class Sight(JSComponent):
    """Tells which frame has been painted, and which cards are in view."""

    frame = param.Integer()

    _esm = (ASSETS / "scripts" / "sight.js").read_text("utf-8")


class Screen:
    def __init__(self, feed: Feed, page: str) -> None:
        self._feed, self._sidebar, self._sight = feed, Sidebar(feed, page), Sight(margin=0)
        self._cards: dict[str, CardView] = {}
        self._in_view: dict[str, bool] = {}
        self._page, self._answers = page, False
        self._words_due = 0, 0.0
        self._headline, self._clock = html("headline"), html("clock")
        pin = partial(feed.request, Session.pin)
        self._pin = button("Pin", pin, "quiet", "pin", description="Pin this run to compare (C)")
        self._grid = pn.Column(**styled("grid", "grid"))
        self._words = html("words")
        dismiss = button("Dismiss", partial(feed.notify, ""), "quiet bare", "close")
        self._notice = pn.Row(self._words, dismiss, visible=False, **styled("", "notice"))
        parts = self._headline, self._clock, self._pin, self._grid, self._sight
        main = pn.Column(*parts, **styled("page", "main"))
        look = styled("theme page", f"page page-{page}")
        self.layout = pn.Row(self._sidebar.layout, main, self._notice, **look)
        self._sight.on_msg(self._heard)
        feed.views |= {"plots": self._draw, "layout": self._lay_out}
        if feed.frame:
            self._draw(feed.frame)
            self._lay_out(feed.frame)

    def _draw(self, frame: Frame) -> None:
        if frame.page.key != self._page:
            return
        feed, before, self._cards, cells = self._feed, self._cards, {}, 0
        for card in frame.view.cards:
            shown = before.get(card.key)
            if not shown or type(shown.card) is not type(card):
                shown = PlotView(feed, card) if isinstance(card, Plot) else CardView(feed, card)
            shown.draw(card, self._in_view.get(card.key, cells < _FIRST_SCREEN))
            self._cards[card.key] = shown
            cells += 12 if feed.phone else card.width * max(card.rows, 1)
        if feed.sent % 2 == 0 or not self._answers:  # each answer costs the server a millisecond
            self._sight.frame = feed.sent
        pn.io.push_notebook(self.layout)  # where Panel sends only what goes through its components

    def _lay_out(self, frame: Frame) -> None:
        if frame.page.key != self._page:
            return
        feed, view = self._feed, frame.view
        now, (due_frame, due_time) = time.monotonic(), self._words_due
        due = feed.sent >= due_frame or now >= due_time
        words = due or not frame.moving
        for shown in self._cards.values():
            shown.lay_out(words)
        # New cards join together, as each change would lay out and paint every plot again.
        cards = self._cards.values()
        feed.complete = all(each.ready or each.layout in self._grid.objects for each in cards)
        if feed.complete:
            change(self._grid, objects=[each.layout for each in cards])
        self._sidebar.show(frame)
        if words:
            self._words_due = feed.sent + _WORDS_EVERY[0], now + _WORDS_EVERY[1]
            faded = any(each.faded and each.card.basis is view.basis for each in cards)
            change(
                self._headline,
                object=unbroken_html(view.headline),
                styles={"--faded": str(int(faded))},
            )
            change(self._clock, object=escape(view.clock))
        seen = "var(--pin, inline-flex)" if frame.steers else "none"
        styles = self._pin.styles | {"--pressed": str(int(frame.pinned)), "--shown": seen}
        change(self._pin, label="Unpin" if frame.pinned else "Pin", styles=styles)
        change(self._words, object=f"<p role='alert'>{escape(frame.notice)}</p>")
        change(self._notice, visible=bool(frame.notice))

    def _heard(self, event: Any) -> None:
        told = event.data
        self._answers = True
        self._feed.start()  # a page on its own waits until it is on show
        if "painted" in told:
            self._feed.painted(told["painted"])
        if "visible" in told:
            self._feed.set_visible(told["visible"])
        in_view = {key: seen for key, seen in told.get("cards", {}).items() if key in self._cards}
        if in_view.items() - self._in_view.items():
            self._in_view |= in_view
            self._feed.wake()
