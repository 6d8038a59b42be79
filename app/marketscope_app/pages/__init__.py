"""The pages. Each name in `scenario.PAGES` has a module here that calls its class `PAGE`."""

import importlib

from marketscope.experiments.scenario import Scenario
from marketscope_app.compute.bench import Bench
from marketscope_app.pages.base import Page, View


def page_type(name: str) -> type[Page]:
    page: type[Page] = importlib.import_module(f"{__name__}.{name}").PAGE
    return page


def show(scenario: Scenario | None = None, steps: int | None = None, scans: bool = False) -> View:
    """What the dashboard shows once everything is worked out.

    A live page runs `steps` rounds or days, by default enough to settle. `scans` includes the cards
    that wait for a click.
    """
    scenario = scenario or Scenario()
    return run_page(scenario, steps, scans).draw(scenario)


def run_page(scenario: Scenario, steps: int | None = None, scans: bool = False) -> Page:
    page = page_type(scenario.page)(Bench(everything=scans))
    if playback := page.playback(scenario):
        page.advance(scenario, playback.settled if steps is None else steps)
    return page
