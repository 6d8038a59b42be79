"""The pages, and what they show without a browser."""

import numpy as np

from marketscope.errors import InputError
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages.base import Page
from marketscope_app.pages.catalog import MODEL_PAGES
from marketscope_app.pages.game.page import GamePage
from marketscope_app.pages.learning.page import LearnPage
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import View

PAGES: dict[str, type[Page]] = {**MODEL_PAGES, LearnPage.key: LearnPage}
ALL_PAGES: dict[str, type[Page]] = {**PAGES, GamePage.key: GamePage}  # the game has no tab


def show(scenario: Scenario | None = None, steps: int | None = None, scans: bool = False) -> View:
    """What the dashboard shows once everything is worked out.

    A live page runs `steps` rounds or days, by default enough to settle. `scans` includes the cards
    that wait for a click.
    """
    scenario = scenario or Scenario()
    return run_page(scenario, steps, scans).draw(scenario)


def filmed(scenario: Scenario, frames: int, steps: int | None = None) -> list[View]:
    """A live page at even intervals from its start."""
    page, views, done = ALL_PAGES[scenario.page](ResultCache()), [], 0
    if not (playback := page.playback(scenario)):
        raise InputError(f"The page {scenario.page} has no run to make a GIF of.")
    for end in np.unique(
        np.linspace(0, playback.settled if steps is None else steps, frames, dtype=int)
    ):
        page.advance(scenario, int(end) - done)
        views.append(page.draw(scenario))
        done = int(end)
    return views


def run_page(scenario: Scenario, steps: int | None = None, scans: bool = False) -> Page:
    page = ALL_PAGES[scenario.page](ResultCache(everything=scans))
    page.settle(scenario, steps)
    return page
