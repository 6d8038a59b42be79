"""The pages. Each name in `scenario.PAGES` has a module here that calls its class `PAGE`."""

import importlib
from collections.abc import Iterator

from marketscope_app.compute.bench import Bench
from marketscope_app.compute.compiler import WarmUp
from marketscope_app.pages.base import Page, View
from marketscope_app.scenario import PAGES, Scenario


def page_type(name: str) -> type[Page]:
    page: type[Page] = importlib.import_module(f"{__name__}.{name}").PAGE
    return page


def every_warm_up() -> Iterator[WarmUp]:
    """Page after page, each imported only when its turn comes."""
    for page in map(page_type, PAGES):
        yield from (*page.kernels, *page.later_kernels)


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
