"""The words of cards as HTML. Whatever came from a user stays text."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from numbers import Integral

from marketscope_app.plots.cards import Note, Plot, Table
from marketscope_app.plots.columns import is_empty
from marketscope_app.plots.legend import Entry
from marketscope_app.widgets.look import css_color, symbols

_PHRASE = re.compile(r"\b(?:[Mm]arket|[Cc]lass|p =|p &lt;) \d[\d.]*")
_DASHES = {"dashed": "5 3", "dotted": "2 2.5", "dashdot": "6 2 2 2"}
_MARKERS = {
    "circle": "M5.5 6a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "square": "M6 2h8v8H6z",
    "diamond": "M10 1l4 5-4 5-4-5z",
    "triangle": "M10 1.5l5 9H5z",
    "star": "M10 .5l1.5 3.9 4.1.2-3.2 2.6 1.1 4L10 9l-3.5 2.2 1.1-4L4.4 4.6l4.1-.2z",
    "x": "M6 2l8 8M14 2l-8 8",
    "cross": "M10 1v10M5 6h10",
}


def unbroken_html(text: str) -> str:
    """Escaped, and with no line break between a market or a class and its number, or in p = 0.4."""
    return _PHRASE.sub(r"<span class='unbroken'>\g<0></span>", escape(text))


def cell_text(cell: str | float) -> str:
    if isinstance(cell, str):
        return cell
    if math.isnan(cell):
        return "–"
    plain = f"{cell:,}" if isinstance(cell, Integral) else f"{cell:.4g}"
    return (f"{cell:,.1f}" if 1000 <= abs(cell) < 1e9 and cell % 1 else plain).replace("-", "−")


@lru_cache(256)
def markdown_html(text: str) -> str:
    """Tags in the text stay text, and nothing is fetched."""
    from markdown_it import MarkdownIt

    return str(MarkdownIt("commonmark", {"html": False}).disable("image").render(text))


def note_html(note: Note) -> str:
    bars = "".join(
        f"<li class='{'marked' if bar.marked else ''}' style='--share: {bar.share:.1%}'>"
        f"<span>{escape(bar.label)}</span> <b>{escape(bar.amount)}</b></li>"
        for bar in note.bars
    )
    bars = bars and f"<ol class='bars'>{bars}</ol>"
    if note.markdown:
        return markdown_html(note.text) + bars
    return "".join(f"<p>{escape(line)}</p>" for line in note.text.splitlines()) + bars


def readout_html(rows: Iterable[tuple[str, str]]) -> str:
    items = (f"<li><span>{symbols(label)}</span> <b>{escape(value)}</b>" for label, value in rows)
    return f"<ul>{''.join(items)}</ul>"


def table_html(table: Table) -> str:
    head = "".join(f"<th>{escape(column)}</th>" for column in table.columns)
    rows = (
        f"<tr class='{'highlight' if n in table.highlight else ''}'>"
        + "".join(f"<td>{unbroken_html(cell_text(cell))}</td>" for cell in row)
        for n, row in enumerate(table.cells[: table.most_rows])
    )
    return f"<table tabindex='0'><thead><tr>{head}</thead><tbody>{''.join(rows)}</tbody></table>"


def legend_html(entries: Iterable[Entry], plot: Plot) -> str:
    items = (
        _legend_item(each, plot.aliases.get(each.name, each.name), is_empty(plot.data[each.name]))
        for each in entries
        if each.name in plot.data
    )
    return f"<ul>{''.join(items)}</ul>"


def _legend_item(entry: Entry, name: str, empty: bool) -> str:
    """A series that has nothing to draw at the moment keeps its place, dimmed."""
    options, color = entry.options, css_color(entry.color)
    start = "<li class='empty'>" if empty else "<li>"
    if entry.kind == "Image":
        low, high = (f"{round(limit, 2):g}" for limit in options["clim"])
        stops = ", ".join(map(css_color, [*options["cmap"][::8], options["cmap"][-1]]))
        ramp = f"<i style='background: linear-gradient(90deg, {stops})'></i>"
        return f"{start}{escape(name)}: {low}{ramp}{high}"
    if entry.hatched:
        path, style = "M2 11L9 1M7 11l7-10M12 11l7-10", f"stroke: {color}"
    elif entry.kind == "Polygons":
        path, style = "M2 1h16v10H2z", f"fill: {color}; opacity: {max(options['fill_alpha'], 0.3)}"
    elif entry.kind == "Scatter":
        path, fill = _MARKERS[options.get("marker", "circle")], options.get("fill_color")
        style = f"stroke: {color}; stroke-width: 1.4; fill: {'none' if fill else color}"
    else:
        path, dashes = "M1 6h18", _DASHES.get(options.get("line_dash", ""), "none")
        style = (
            f"stroke: {color}; stroke-width: {options['line_width']}; stroke-dasharray: {dashes}"
        )
    return f"{start}<svg viewBox='0 0 20 12'><path d='{path}' style='{style}'/></svg>{escape(name)}"
