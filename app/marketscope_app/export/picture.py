"""A plot drawn for print, by HoloViews on matplotlib, which needs no browser."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import holoviews as hv
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from marketscope_app.export.print_options import MARKERS, for_matplotlib
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.figure import figure, styling
from marketscope_app.plots.legend import Entry, entries
from marketscope_app.plots.palette import MUTED

FONT_SIZE = 9


def picture(plot: Plot, suffix: str, about: Sequence[str] = ()) -> bytes:
    """The file's metadata holds `about`."""
    file = io.BytesIO()
    description = {"Subject" if suffix == "pdf" else "Description": "\n".join(about)}
    with quietly():
        metadata = {"Title": plot.title, **description}
        drawn(plot).savefig(file, format=suffix, dpi=300, metadata=metadata)
    return file.getvalue()


@contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # users' names may be in any script
        warnings.filterwarnings("ignore", "All-NaN")  # a map may have no value at all
        yield


def drawn(plot: Plot) -> Figure:
    """With its titles and its legend."""
    wide = plot.width > 5
    sheet = Figure(figsize=(7.2 if wide else 5.4, 5.2 if plot.rows > 1 else 4.0))
    # The limits come first, because a logarithmic axis without data has no others.
    axes = sheet.add_subplot(xlim=plot.limits("x"), ylim=plot.limits("y"))
    overlay = draw_into(axes, plot)
    sheet.set_layout_engine("constrained")
    sheet.suptitle(_plain(plot.title), fontsize=FONT_SIZE + 2, weight="bold")
    _add_legend(axes, entries(overlay), 95 if wide else 70)
    return sheet


def draw_into(axes: Axes, plot: Plot) -> Any:
    """Its series, its axes and its caption. Returns the HoloViews overlay."""
    overlay = for_matplotlib(figure(plot))
    options: dict[str, Any] = {"show_legend": False, "show_title": False, "aspect": "auto"}
    with styling():
        hv.renderer("matplotlib").get_plot(overlay, fig=axes.figure, axis=axes, **options)
    caption = textwrap.fill(plot.caption, 110 if plot.width > 5 else 80)
    axes.set_title(_plain(caption), loc="left", fontsize=FONT_SIZE - 1, color=MUTED)
    _set_axes(axes, plot)
    return overlay


def _set_axes(axes: Axes, plot: Plot) -> None:
    axes.set(xlim=plot.limits("x"), ylim=plot.limits("y"), aspect=1 if plot.diagram else "auto")
    axes.tick_params(labelsize=FONT_SIZE)
    for along, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        axis.set_label_text(_plain(getattr(plot, along)[1]), fontsize=FONT_SIZE + 1)
        low, high = plot.limits(along)
        if not getattr(plot, f"log{along}"):
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        elif high / low < 100:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
        if ticks := getattr(plot, f"{along}ticks"):
            shown = {at: _plain(words) for at, words in ticks.items() if low <= at <= high}
            axis.set_ticks(list(shown), list(shown.values()))


def _add_legend(axes: Axes, listed: Sequence[Entry], letters: int) -> None:
    for image, entry in zip(axes.images, (e for e in listed if e.kind == "Image"), strict=False):
        bar = axes.figure.colorbar(image, ax=axes, shrink=0.8, format="%g")
        bar.set_label(_plain(entry.name), fontsize=FONT_SIZE)
        bar.ax.tick_params(labelsize=FONT_SIZE - 1)
    if handles := {_plain(each.name): _handle(each) for each in listed if each.kind != "Image"}:
        per_row = max(1, letters // (max(map(len, handles)) + 8))
        style: Any = {"loc": "outside lower center", "frameon": False, "fontsize": FONT_SIZE - 1}
        axes.figure.legend(list(handles.values()), list(handles), ncols=per_row, **style)


def _handle(entry: Entry) -> Any:
    color, options = entry.color, entry.options
    if entry.kind == "Polygons":
        alpha, hatch = max(options["fill_alpha"], 0.3), "///" if entry.hatched else ""
        return Patch(color=color, alpha=alpha, fill=not hatch, hatch=hatch, linewidth=0)
    if entry.kind == "Scatter":
        marker, fill = MARKERS[options.get("marker", "circle")], options.get("fill_color", color)
        return Line2D([], [], linestyle="", marker=marker, color=color, markerfacecolor=fill)
    return Line2D([], [], color=color, linestyle=options.get("line_dash", "solid"))


def _plain(text: str) -> str:
    return text.replace("$", r"\$")
