"""A figure drawn for print, by matplotlib, which needs no browser."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import singledispatch
from typing import Any

import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, PowerNorm
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import Affine2D, ScaledTranslation

from marketscope_app.plots.cards import Figure
from marketscope_app.plots.layers import Area, Arrows, Image, Inset, Layer, Line, Points, Rule, Text
from marketscope_app.plots.palette import shade

POINTS_PER_PIXEL = 0.72
FONT_SIZE = 9
MARKERS = {
    **{"circle": "o", "square": "s", "diamond": "D", "triangle": "^"},
    **{"star": "*", "x": "x", "cross": "+"},
}


def picture(figure: Figure, suffix: str, about: Sequence[str] = ()) -> bytes:
    """The file's metadata holds `about`."""
    height = 5.2 if figure.rows > 1 else 4.0
    sheet = matplotlib.figure.Figure(figsize=(7.2 if figure.width > 5 else 5.4, height))
    sheet.set_layout_engine("constrained")
    axes = sheet.add_subplot()
    _set_axes(axes, figure)
    for layer in figure.layers:
        _draw(layer, axes, axes.transData)
    _add_legend(axes, figure)
    description = {"Subject" if suffix == "pdf" else "Description": "\n".join(about)}
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # users' names may be in any script
        sheet.savefig(file, format=suffix, dpi=300, metadata={"Title": figure.title, **description})
    return file.getvalue()


def _set_axes(axes: Axes, figure: Figure) -> None:
    caption = textwrap.fill(figure.caption, 110 if figure.width > 5 else 80)
    axes.set_title(_plain(caption), loc="left", fontsize=FONT_SIZE - 1, color=shade("muted"))
    axes.figure.suptitle(_plain(figure.title), fontsize=FONT_SIZE + 2, weight="bold")
    axes.set(xscale="log" if figure.x.log else "linear", yscale="log" if figure.y.log else "linear")
    axes.set(xlim=figure.limits("x"), ylim=figure.limits("y"))
    axes.tick_params(labelsize=FONT_SIZE)
    axes.spines[["top", "right"]].set_visible(False)
    for axis, drawn, side in ((figure.x, axes.xaxis, "bottom"), (figure.y, axes.yaxis, "left")):
        drawn.set_label_text(_plain(axis.label), fontsize=FONT_SIZE + 1)
        drawn.set_visible(axis.visible)
        axes.spines[side].set_visible(axis.visible)
        low, high = drawn.get_view_interval()
        if axis.log and high / low < 100:
            drawn.set_major_locator(LogLocator(subs=(1, 2, 5)))
            drawn.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            drawn.set_minor_formatter(NullFormatter())
        if not axis.log:
            drawn.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        if axis.ticks:
            shown = {at: _plain(label) for at, label in axis.ticks.items() if low <= at <= high}
            drawn.set_ticks(list(shown), list(shown.values()))


def _add_legend(axes: Axes, figure: Figure) -> None:
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    for layer in figure.layers:
        if isinstance(layer, Image) and layer.legend:
            named = zip(layer.labels, layer.colors, strict=False)
            entries |= {_plain(name): Patch(color=shade(color)) for name, color in named if name}
    if entries:
        per_row = (95 if figure.width > 5 else 70) // (max(map(len, entries)) + 8)
        style = {"loc": "outside lower center", "frameon": False, "fontsize": FONT_SIZE - 1}
        axes.figure.legend(entries.values(), entries, ncols=max(1, per_row), **style)  # type: ignore[call-overload]


def _plain(text: str) -> str:
    return text.replace("$", r"\$")


def _style(layer: Layer, zorder: int) -> dict[str, Any]:
    label = _plain(layer.name) if layer.legend else ""
    return {"color": shade(layer.color), "alpha": layer.alpha, "label": label, "zorder": zorder}


@singledispatch
def _draw(layer: Layer, axes: Axes, transform: Any) -> None:
    raise TypeError(f"can't draw a {type(layer).__name__}")


@_draw.register
def _image(layer: Image, axes: Axes, transform: Any) -> None:
    colors = [shade(color) for color in layer.colors]
    coloring: dict[str, Any] = {
        "cmap": ListedColormap(colors),
        "vmin": -0.5,
        "vmax": len(colors) - 0.5,
    }
    if layer.limits:
        ramp = LinearSegmentedColormap.from_list("", colors)
        coloring = {"cmap": ramp, "norm": PowerNorm(layer.power, *layer.limits, clip=True)}
    placing: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}
    placing["interpolation_stage"] = "data"  # colouring first would take far more memory
    drawn = axes.imshow(layer.values, extent=(*layer.x, *layer.y), **placing, **coloring)
    if layer.limits and layer.legend:
        bar = axes.figure.colorbar(drawn, ax=axes, shrink=0.8, ticks=MaxNLocator(5))
        bar.set_label(_plain(layer.name), fontsize=FONT_SIZE)
        bar.ax.tick_params(labelsize=FONT_SIZE - 1)


@_draw.register
def _area(layer: Area, axes: Axes, transform: Any) -> None:
    look: dict[str, Any] = {"fill": False, "hatch": "///"} if layer.hatched else {}
    points = np.column_stack([layer.x, layer.y])
    for piece in np.split(points, np.flatnonzero(np.isnan(points).any(axis=1))):
        x, y = piece[~np.isnan(piece).any(axis=1)].T
        axes.fill(x, y, linewidth=0, transform=transform, **look, **_style(layer, 1))


@_draw.register
def _line(layer: Line, axes: Axes, transform: Any) -> None:
    look: dict[str, Any] = {"linewidth": layer.width * POINTS_PER_PIXEL, "linestyle": layer.dash}
    axes.plot(layer.x, layer.y, transform=transform, **look, **_style(layer, 2))


@_draw.register
def _rule(layer: Rule, axes: Axes, transform: Any) -> None:
    look: dict[str, Any] = {"linewidth": layer.width * POINTS_PER_PIXEL, "linestyle": layer.dash}
    for at in layer.at:
        (axes.axvline if layer.vertical else axes.axhline)(at, **look, **_style(layer, 3))


@_draw.register
def _points(layer: Points, axes: Axes, transform: Any) -> None:
    look: dict[str, Any] = {
        "marker": MARKERS[layer.marker],
        "markersize": layer.size * POINTS_PER_PIXEL * (1.3 if layer.marker == "star" else 1),
        "markerfacecolor": shade(layer.color if layer.filled else "paper"),
    }
    axes.plot(layer.x, layer.y, linestyle="", transform=transform, **look, **_style(layer, 4))


@_draw.register
def _arrows(layer: Arrows, axes: Axes, transform: Any) -> None:
    width, height = np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())
    across, up = np.divide(layer.dx, width) * axes.bbox.width, np.divide(layer.dy, height)
    angles = np.arctan2(up * axes.bbox.height, across)
    for x, y, angle in zip(layer.x, layer.y, angles, strict=True):
        head = MarkerStyle([(1, 0), (-0.7, 0.6), (-0.7, -0.6), (1, 0)]).rotated(rad=angle)
        look: dict[str, Any] = {"marker": head, "markersize": layer.size, "markeredgewidth": 0}
        axes.plot(x, y, **look, **_style(replace(layer, legend=False), 4))


@_draw.register
def _text(layer: Text, axes: Axes, transform: Any) -> None:
    look: dict[str, Any] = {
        "ha": layer.align,
        "va": layer.baseline.replace("middle", "center"),
        "fontsize": FONT_SIZE * layer.size,
        "weight": "bold" if layer.bold else "normal",
        "bbox": {"color": "white", "alpha": 0.8, "pad": 1} if layer.boxed else None,
        "clip_on": transform is axes.transData,
    }
    for x, y in zip(layer.x, layer.y, strict=True):
        axes.text(x, y, _plain(layer.name), transform=transform, **look, **_style(layer, 5))


@_draw.register
def _inset(layer: Inset, axes: Axes, transform: Any) -> None:
    inches = layer.size * min(axes.bbox.size) / axes.figure.dpi / 2
    scaled = Affine2D().scale(inches) + axes.figure.dpi_scale_trans
    local = scaled + ScaledTranslation(layer.x, layer.y, axes.transData)  # type: ignore[arg-type]
    before = set(axes.get_children())
    for inner in layer.layers:
        _draw(inner, axes, local)
    for artist in set(axes.get_children()) - before:
        artist.set(label="", zorder=artist.zorder + 5)
