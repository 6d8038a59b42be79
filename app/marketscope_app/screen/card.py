"""One card of the grid."""

import asyncio
import math
import time
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property, partial
from html import escape
from typing import Any

import panel as pn

from marketscope_app.compute.jobs import explain
from marketscope_app.export import PICTURE_FORMATS, card_file
from marketscope_app.plots.cards import Button, Card, Note, Plot, Prompt, Table
from marketscope_app.screen.live_plot import LivePlot
from marketscope_app.screen.markup import legend_html, note_html, table_html
from marketscope_app.screen.pointer import Pointer
from marketscope_app.screen.recorder import SECONDS, Recorder, as_gif
from marketscope_app.screen.rendering import structure
from marketscope_app.screen.sidebar import action_button
from marketscope_app.session.feed import Feed
from marketscope_app.session.server_state import server_state
from marketscope_app.session.session import Session
from marketscope_app.widgets.files import DropDown, Maker
from marketscope_app.widgets.look import button, change, heading, html, styled

_FORMATS = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF drawing", "csv": "CSV data"}
_FORMATS["gif"] = f"GIF of the next {SECONDS:g} seconds"
_BRIEF = 0.4  # seconds; most jobs are over sooner, and should not make anything flash
_OUTDATED = "Outdated: this is for earlier settings."


class Lasting:
    """Tells when something has been so for more than a moment."""

    def __init__(self, feed: Feed) -> None:
        self._feed, self._since = feed, math.inf

    def holds(self, so: bool) -> bool:
        if not so:
            self._since = math.inf
        elif self._since == math.inf:
            self._since = time.monotonic()
            asyncio.get_running_loop().call_later(_BRIEF + 0.01, self._feed.wake)
        return time.monotonic() - self._since > _BRIEF


class CardView:
    """A note or a table."""

    ready = True  # whether it has all that it needs to be looked at

    def __init__(self, feed: Feed, card: Card) -> None:
        self._feed, self.card, self._seen = feed, card, False
        self._described: Card | None = None
        self._heading, self._failure = html("heading"), ""
        self._doing = ""  # stands in for the caption while a file is being made
        self._buttons: tuple[Sequence[Button | Prompt], list[Any]] = ([], [])
        self._running, self._waiting = Lasting(feed), Lasting(feed)
        self.faded = False  # whether it is seen to be outdated
        self._outline: object = None
        self.layout = pn.Column(self._heading, **styled("card"))

    def draw(self, card: Card, in_view: bool) -> None:
        self.card, self._in_view = card, in_view

    def lay_out(self, words: bool) -> None:
        """`words` is False where they have only just changed, and couldn't be read."""
        card, in_view = self.card, self._in_view
        # A card of a set height stays empty until it is seen, as every part slows the page.
        first = not self._seen and (in_view or not card.rows)
        self._seen |= first
        tone = card.tone if isinstance(card, Note) else ""
        self.faded = self._waiting.holds(card.outdated)
        outline = card.title, card.help, card.width, card.rows, card.stretch, tone, self.faded
        if outline != self._outline:
            self._outline = outline
            zoomable = " Drag a box to zoom." if isinstance(card, Plot) and not card.diagram else ""
            self._heading.object = heading(card.title, card.help and card.help + zoomable, "h2")
            self.layout.css_classes = f"card card-{card.key} rows-{card.rows} {tone}".split()
            styles = {"--width": card.width, "--stretch": card.stretch, "--faded": int(self.faded)}
            self.layout.styles = {name: str(value) for name, value in styles.items()}
        if self._seen and (first or (words and (in_view or not card.rows))):
            change(self.layout, objects=[self._heading, *self._describe(card)])

    @cached_property
    def _caption(self) -> pn.pane.HTML:
        return html(f"caption card-{self.card.key}")

    @cached_property
    def _body(self) -> pn.pane.HTML:
        return html(f"body card-{self.card.key}", sheets="text body")

    @cached_property
    def _menu(self) -> DropDown:
        return DropDown(f"Download: {self.card.title}", "bare", self._downloads)

    def _parts(self) -> list[Any]:
        card = self.card
        if card is not self._described:
            self._body.object = note_html(card) if isinstance(card, Note) else table_html(card)  # type: ignore[arg-type]
        return [self._body]

    def _describe(self, card: Card) -> list[Any]:
        job, state = card.job, self._job_state()
        caption = self._doing or ("" if self.faded else f"{card.caption} {card.hint}".strip())
        words = f"<p class='note'>{escape(caption)}</p>"
        failure = self._failure or (job and job.error) or (_OUTDATED if self.faded else "")
        words += f"<p class='failure' role='alert'>{escape(failure)}</p>"
        if job and state == "running":
            words += f"<progress value='{job.fraction:.2f}'></progress>"
        change(self._caption, object=words)
        parts = [*([] if isinstance(card, Note) else [self._menu.layout]), self._caption]
        parts += self._parts()
        if state or "_switch" in vars(self):  # once made it stays, as hiding it is cheaper
            styles = {
                "--shown": "inline-flex" if state else "none",
                "--pressed": str(int(state == "idle")),
            }
            change(self._switch, label="Compute" if state == "idle" else "Stop", styles=styles)
            parts.append(self._switch)
        if list(card.buttons) != self._buttons[0]:
            row = pn.Row(*(action_button(self._feed, each) for each in card.buttons))
            row.param.update(styled("card", f"buttons card-{card.key}"))
            self._buttons = list(card.buttons), [row] if card.buttons else []
        self._described = card
        return [*parts, *self._buttons[1]]

    def _job_state(self) -> str:
        """ "idle" or "running", where that calls for a button."""
        state = self.card.job.state if self.card.job else ""
        return state if self._running.holds(state == "running") or state == "idle" else ""

    @cached_property
    def _switch(self) -> pn.widgets.Button:
        def press() -> None:
            self._feed.request(Session.switch_job, self.card.key, self._switch.label == "Compute")

        return button("", press, "small switch")

    def _downloads(self) -> list[Any]:
        suffixes = (*(() if isinstance(self.card, Table) else PICTURE_FORMATS), "csv")
        return [self._download(suffix, partial(self._file, suffix)) for suffix in suffixes]

    def _download(self, suffix: str, make: Maker) -> pn.widgets.FileDownload:
        assert self._feed.frame
        name = f"{self._feed.frame.page.key}-{self.card.key}.{suffix}"
        return self._menu.download(_FORMATS[suffix], name, make, self._feed.notify)

    async def _file(self, suffix: str) -> bytes:
        card, origin = await self._feed.call(self._feed.seat.to_save, self.card.key)
        made = server_state().exports.submit(card_file, self._as_seen(card), suffix, origin)
        return await asyncio.wrap_future(made)

    def _as_seen(self, card: Any) -> Card:
        return card


class PlotView(CardView):
    """Its chart is rendered when it first comes into view, away from the event loop."""

    def __init__(self, feed: Feed, card: Plot) -> None:
        super().__init__(feed, card)
        self._pointer, self._recorder = Pointer(feed, card), Recorder(feed)
        self._live: LivePlot | None = None
        self._rendering: Future[LivePlot] | None = None

    def draw(self, card: Any, in_view: bool) -> None:
        super().draw(card, in_view)
        feed = self._feed
        if self._recorder.due and feed.frame:
            self._recorder.see(self._as_seen(card), feed.frame.view.clock)
        if in_view and (live := self._fitting(card)):
            held = bool(self._pointer.zoom) and "zoom" not in card.listens
            live.show(card, feed.dark, feed.type_scale, held)
            self._pointer.follow(card)
        self.ready = bool(self._live or self._failure or not in_view)

    def lay_out(self, words: bool) -> None:
        super().lay_out(words or bool(self._live and self._live.pane not in self.layout.objects))

    def _fitting(self, plot: Plot) -> LivePlot | None:
        if self._rendering and self._rendering.done():
            rendered, self._rendering = self._rendering, None
            if error := rendered.exception():
                self._failure = explain(error)
            elif rendered.result().structure == structure(plot):
                self._live = rendered.result()
                self._pointer.attach(self._live, plot)
        live = self._live
        alike = live if live and live.structure == structure(plot) else None
        fits = alike and plot.data.keys() <= alike.blanks.keys()
        if not (fits or self._rendering or self._failure):
            self._rendering = server_state().charts.submit(
                LivePlot, plot, alike.blanks if alike else {}
            )
            self._rendering.add_done_callback(lambda _: self._feed.wake())
        return alike

    def _parts(self) -> list[Any]:
        plot: Any = self.card
        if not self._live:
            return []
        change(self._body, object=legend_html(self._live.legend, plot))
        return [self._live.pane, self._body, *([self._unzoom] if self._pointer.zoom else [])]

    def _downloads(self) -> list[Any]:
        frame = self._feed.frame
        live = frame and (frame.mode or frame.moving)
        return [*super()._downloads(), *([self._download("gif", self._gif)] if live else [])]

    async def _gif(self) -> bytes:
        try:
            self._say("Recording…")
            shots = await self._recorder.record(self._as_seen(self.card))
            self._say("Making the GIF…")
            _, origin = await self._feed.call(self._feed.seat.to_save, self.card.key)
            return await as_gif(shots, origin.lines())
        finally:
            self._say("")

    def _say(self, doing: str) -> None:
        self._doing = doing
        self._feed.wake()

    @cached_property
    def _body(self) -> pn.pane.HTML:
        return html("legend")

    @cached_property
    def _unzoom(self) -> pn.widgets.Button:
        return button("Reset zoom", self._pointer.unzoom, "small unzoom")

    def _as_seen(self, card: Any) -> Plot:
        zoom = self._pointer.zoom
        return replace(card, xlim=zoom[:2], ylim=zoom[2:]) if zoom else card
