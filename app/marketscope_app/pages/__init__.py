"""The pages, and what they show without a browser."""

from marketscope_app.compute.bench import Bench
from marketscope_app.compute.compiler import WarmUp
from marketscope_app.pages.base import Page
from marketscope_app.pages.catalog import MODEL_PAGES
from marketscope_app.pages.learning.page import LearnPage
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import View

PAGES: dict[str, type[Page]] = {**MODEL_PAGES, LearnPage.key: LearnPage}


def every_warm_up() -> list[WarmUp]:
    needed = (each for page in PAGES.values() for each in (*page.kernels, *page.later_kernels))
    return list(dict.fromkeys(needed))


def show(scenario: Scenario | None = None, steps: int | None = None, scans: bool = False) -> View:
    """What the dashboard shows once everything is worked out.

    A live page runs `steps` rounds or days, by default enough to settle. `scans` includes the cards
    that wait for a click.
    """
    scenario = scenario or Scenario()
    return run_page(scenario, steps, scans).draw(scenario)


def run_page(scenario: Scenario, steps: int | None = None, scans: bool = False) -> Page:
    page = PAGES[scenario.page](Bench(everything=scans))
    if playback := page.playback(scenario):
        page.advance(scenario, playback.settled if steps is None else steps)
    return page
