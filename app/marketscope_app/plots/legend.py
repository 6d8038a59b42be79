"""What a figure's legend lists. Neither back end's own legend wraps below a narrow plot."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from marketscope_app.plots.figure import hatched, options_of
from marketscope_app.plots.palette import MUTED


class Entry(NamedTuple):
    name: str
    kind: str  # the element's type
    color: str
    options: dict[str, Any]

    @property
    def hatched(self) -> bool:
        return hatched in self.options.get("hooks", ())


def entries(elements: Iterable[Any]) -> list[Entry]:
    """One for each label. An element of many colours stands there in grey."""
    found: dict[str, Entry] = {}
    for element in elements:
        options = options_of(element)
        if options.get("show_legend", True):
            color = options["color"] if options.get("color", "").startswith("#") else MUTED
            found[element.label] = Entry(element.label, type(element).__name__, color, options)
    return list(found.values())
