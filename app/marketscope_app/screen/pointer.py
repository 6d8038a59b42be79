"""What the pointer does on a plot: tips, zoom, clicks, hovering and dragging rules."""

import asyncio
from functools import partial
from typing import Any

from bokeh import events
from bokeh.models import BoxZoomTool, WheelZoomTool
from bokeh.models.annotations.geometry import BoxAnnotation

from marketscope_app.plots.cards import Plot
from marketscope_app.screen.live_plot import LivePlot
from marketscope_app.session.content import Event
from marketscope_app.session.feed import HOVER, Feed
from marketscope_app.session.session import Session

DOUBLE_CLICK = 0.4  # seconds
# The unseen left edge of a box. A wide `Span` slants, so that its lower half lies beside the rule.
_GRIP: dict[str, Any] = {"editable": True, "movable": "none", "resizable": "left", "line_width": 16}
_GRIP |= {"line_alpha": 0, "fill_color": None}


class Pointer:
    """Outlives the figures of its card, and so does the zoom."""

    def __init__(self, feed: Feed, plot: Plot) -> None:
        self.zoom: tuple[float, float, float, float] | None = None
        self._feed, self._plot = feed, plot
        self._grips: dict[str, BoxAnnotation] = {}
        self._click: asyncio.TimerHandle | None = None

    def attach(self, live: LivePlot, plot: Plot) -> None:
        figure, self._live = live.figure, live
        if (plot.x, plot.y) != (self._plot.x, self._plot.y):
            self.zoom = None
        if self.zoom:
            live.place("x", self.zoom[:2])
            live.place("y", self.zoom[2:])
        live.add_tips()
        box, wheel = BoxZoomTool(), WheelZoomTool(modifiers={"ctrl": True})
        figure.add_tools(box, wheel)
        # On a touch screen a drag scrolls the page.
        figure.toolbar.update(active_drag=None if self._feed.touch else box, active_scroll=wheel)
        figure.on_event(events.RangesUpdate, self._zoomed)
        figure.on_event(events.DoubleTap, lambda event: self.unzoom())
        if "tap" in plot.listens:
            figure.on_event(events.Tap, self._tapped)
        if "hover" in plot.listens:
            figure.on_event(events.MouseMove, lambda event: self._tell("hover", self._at(event)))
            figure.on_event(events.MouseLeave, lambda event: self._tell("hover", None))
        self._grips = {}
        for name, path in plot.drags.items():
            grip = BoxAnnotation(**_GRIP)
            grip.on_change("left", partial(self._dragged, name, path))
            figure.add_layout(self._grips.setdefault(name, grip))

    def follow(self, plot: Plot) -> None:
        self._plot = plot
        for name, grip in self._grips.items():
            if name in plot.data and not self._feed.awaits(plot.drags[name]):
                grip.left = float(plot[name]["x"][0])

    def unzoom(self) -> None:
        if self._click:
            self._click.cancel()
        if self.zoom:
            self.zoom = None
            for along in "xy":
                self._live.place(along, self._plot.limits(along))
            self._tell("zoom", None)

    def _zoomed(self, event: Any) -> None:
        self.zoom = event.x0, event.x1, event.y0, event.y1
        self._tell("zoom", self.zoom)

    def _tapped(self, event: Any) -> None:
        """On a zoomed plot, a click may yet turn out to be half of the double click that leaves."""
        if at := self._at(event):
            wait = DOUBLE_CLICK if self.zoom else 0
            self._click = asyncio.get_running_loop().call_later(wait, self._tell, "tap", at)

    def _dragged(self, name: str, path: str, attribute: str, old: Any, new: float) -> None:
        if new != self._plot[name]["x"][0]:
            self._feed.request(Session.drag, path, new, subject=path)

    def _at(self, event: Any) -> tuple[float, float] | None:
        """Where the pointer is, unless it is in the margin."""
        x, y = self._live.figure.x_range, self._live.figure.y_range
        known = event.x is not None and event.y is not None
        inside = known and x.start <= event.x <= x.end and y.start <= event.y <= y.end
        return (event.x, event.y) if inside else None

    def _tell(self, action: str, value: Any) -> None:
        if action in self._plot.listens:
            event = Event(action, value, self._plot.key)
            self._feed.act(event, HOVER if action == "hover" else None)
        self._feed.wake()
