"""What a page is made of: figures, tables and notes on a grid twelve columns wide."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from marketscope_app.compute.jobs import Progress
from marketscope_app.plots.layers import Image, Layer, Marks


@dataclass(frozen=True)
class Button:
    """Sends `Event(action, value)` to the page."""

    label: str
    action: str
    value: Any = None
    help: str = ""
    primary: bool = False
    enabled: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Card:
    """All of a card's words are shown as plain text, so they may come from a user's file."""

    key: str  # unique in its page; names its files
    title: str
    help: str = ""  # a sentence on how to read it
    caption: str = ""  # always in view, below the title
    hint: str = ""  # what a click does; follows the caption on screen, but not in print
    width: int = 6
    rows: int = 1  # two rows fill a screen; 0 is as tall as a table or note needs
    stretch: float = 1.0  # makes its row taller or shorter
    buttons: Sequence[Button] = ()
    job: Progress[Any] | None = None  # shows its progress, its error, and Stop or Compute


@dataclass(frozen=True)
class Axis:
    label: str = ""
    limits: tuple[float, float] | None = None  # None fits the data
    log: bool = False
    ticks: Mapping[float, str] | None = None
    visible: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Figure(Card):
    """Layers on a pair of axes. The page hears of the pointer events that it `listens` to."""

    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    layers: Sequence[Layer] = ()
    listens: Sequence[Literal["tap", "hover", "zoom"]] = ()

    def limits(self, along: Literal["x", "y"]) -> tuple[float, float]:
        axis: Axis = getattr(self, along)
        if axis.limits:
            return float(axis.limits[0]), float(axis.limits[1])
        drawn = [getattr(each, along) for each in self.layers if isinstance(each, Marks | Image)]
        values = np.concatenate([[], *drawn])
        values = np.log10(values[values > 0]) if axis.log else values
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if values.size else (0.0, 1.0)
        margin = 0.04 * (high - low) or 0.5
        ends = np.array([low - margin, high + margin])
        return tuple((10**ends if axis.log else ends).tolist())

    def layer(self, name: str) -> Any:
        """The first layer of that name."""
        return {layer.name: layer for layer in reversed(self.layers)}[name]

    def with_layers(self, *layers: Layer) -> "Figure":
        return replace(self, layers=[*self.layers, *layers])

    def without(self, *names: str) -> "Figure":
        """The figure less the layers whose names begin with any of these."""
        kept = [layer for layer in self.layers if not layer.name.startswith(names)]
        return replace(self, layers=kept)

    def zoomed(self, x0: float, x1: float, y0: float, y1: float) -> "Figure":
        x, y = replace(self.x, limits=(x0, x1)), replace(self.y, limits=(y0, y1))
        return replace(self, x=x, y=y)


@dataclass(frozen=True, eq=False, kw_only=True)
class Table(Card):
    """Cells are text, or numbers that are shown to four figures and saved in full."""

    columns: Sequence[str]
    cells: Sequence[Sequence[str | float]]
    highlight: Sequence[int] = ()  # rows to set in bold


@dataclass(frozen=True, eq=False, kw_only=True)
class Note(Card):
    """Paragraphs. Only words that the project or a lecturer wrote may be `markdown`."""

    text: str
    markdown: bool = False
    tone: Literal["plain", "warn", "good"] = "plain"
