"""Marks on a time axis where parameters were changed."""

from collections.abc import Sequence

import holoviews as hv

from marketscope_app.plots.cards import Datasets, Elements, Limits
from marketscope_app.plots.columns import Label, Series, label, labels
from marketscope_app.plots.figure import BOXED
from marketscope_app.plots.palette import MUTED

Changes = Sequence[tuple[float, str]]  # when, and to what
_LETTER = 0.028  # of a narrow plot's width


def change_marks(changes: Changes, axis: Limits, top: float) -> dict[str, Series]:
    """A line for each change, with its words where there is room; the latest come first."""
    (left, room), letter = axis, _LETTER * (axis[1] - axis[0])
    words: list[Label] = []
    for at, text in reversed(changes):
        width = letter * (len(text) + 1)
        before = at - width >= left  # or else the words stand after the line
        if at + width * (not before) <= room or not words:
            anchor = "right top" if before else "left top"
            words.append(label(f" {text} ", at, top, MUTED, anchor))
            room = at - width * before
    return {"Change": {"x": [at for at, _ in changes]}, "Changed to": labels(*words)}


def change_chart(data: Datasets) -> Elements:
    return [
        hv.VLines(data["Change"]).opts(line_dash="dotted"),
        hv.Labels(data["Changed to"]).opts(text_font_style="normal", **BOXED),
    ]
