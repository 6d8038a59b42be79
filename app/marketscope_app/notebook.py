"""The dashboard's plots as HoloViews objects, to show, combine and restyle in a notebook."""

from collections.abc import Mapping
from typing import Any

from marketscope_app.export.print_options import for_matplotlib
from marketscope_app.pages import show
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.figure import figure
from marketscope_app.scenario import Scenario


def plots(scenario: Scenario | Mapping[str, Any], steps: int | None = None) -> dict[str, Any]:
    """Every plot of a page, by its key, for a scenario or for changes to the default one."""
    scenario = scenario if isinstance(scenario, Scenario) else Scenario().edit(scenario)
    cards = show(scenario, steps).cards
    return {card.key: plot(card) for card in cards if isinstance(card, Plot) and card.data}


def plot(card: Plot) -> Any:
    """A `holoviews.Overlay`, with options for Bokeh and for matplotlib."""
    return for_matplotlib(figure(card))
