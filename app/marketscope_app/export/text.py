"""Cells and Markdown as text for a page."""

import math
from functools import lru_cache
from numbers import Integral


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
