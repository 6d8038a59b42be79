"""Marks on a time axis where parameters were changed."""

import math
from collections.abc import Sequence

from marketscope_app.plots.layers import Layer, Rule, Text

Changes = Sequence[tuple[float, str]]  # when, and the parameters' symbols


def change_marks(changes: Changes, span: float, top: float) -> list[Layer]:
    """A line for each change, and a symbol where there is room on an axis `span` long."""
    if not changes:
        return []
    layers: list[Layer] = [Rule("Change", [at for at, _ in changes], dash="dotted", legend=False)]
    room = math.inf
    for at, symbols in reversed(changes):
        if at < room:
            words = symbols.replace("_", "") + " "
            layers.append(Text(words, [at], [top], color="muted", align="right", baseline="top"))
            room = at - 0.06 * span
    return layers
