"""Runs a lesson without a browser, to see whether what it says does happen."""

from pathlib import Path

from marketscope.errors import unknown_name
from marketscope.experiments.scenario import Scenario
from marketscope_app.compute.bench import Bench
from marketscope_app.lessons import Experiment, Lesson, Step, read_lesson
from marketscope_app.pages.base import View
from marketscope_app.pages.learning.steps import embedded_type


def rehearse(path: str | Path) -> list[str]:
    """A message for each card or expected fact of a lesson file that fails to turn up."""
    lesson, failures = read_lesson(path), []
    for number, step in enumerate(lesson.steps, 1):
        for count, tried in enumerate([step.start, *step.tries]):
            view = perform(lesson, step, tried)
            keys = [card.key for card in view.cards]
            absent = [unknown_name("card", key, keys) for key in step.show if key not in keys]
            place = f"step {number}" + f", try {count}" * (count > 0)
            failures += [f"{place}: {miss}" for miss in (*absent, *tried.misses(view.facts))]
    return failures


def perform(lesson: Lesson, step: Step, tried: Experiment) -> View:
    scenario, page = lesson.set_up(Scenario(), step, tried), embedded_type(step)(Bench())
    if playback := page.playback(scenario):
        page.advance(scenario, playback.settled if step.after is None else step.after)
    return page.draw(scenario)
