"""Checks lessons against the pages: at a glance, or by running them without a browser."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from marketscope.errors import InputError, unknown_name
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.lessons.lesson import Lesson, Step
from marketscope_app.lessons.reader import LessonCatalog, read_lesson
from marketscope_app.pages.learning.steps import embedded_type
from marketscope_app.plots.cards import Plot
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import View
from marketscope_app.session.limits import check_limits


def slips(catalog: LessonCatalog) -> list[str]:
    """A message for each card that a step's page lacks, and each value past the server's limits."""
    return [each for lesson in catalog.lessons.values() for each in lesson_slips(lesson)]


@lru_cache(256)
def lesson_slips(lesson: Lesson) -> list[str]:
    found = []
    for number, step in enumerate(lesson.steps, 1):
        place = f"{lesson.name}.toml: step {number}"
        keys = embedded_type(step).card_keys(lesson.set_up(Scenario(), step))
        found += [
            f"{place}, show: {unknown_name('card', k, keys)}" for k in step.show if k not in keys
        ]
        try:
            for tried in (step.start, *step.tries):
                check_limits(lesson.set_up(Scenario(), step, tried))
        except InputError as error:
            found.append(f"{place}, set: {error}")
    return found


def rehearse(path: str | Path) -> list[str]:
    """A message for each card, layer or expected fact of a lesson file that fails to turn up."""
    lesson, cache, failures = read_lesson(path), ResultCache(), []
    for number, step in enumerate(lesson.steps, 1):
        for count, tried in enumerate([step.start, *step.tries]):
            view = played(step, lesson.set_up(Scenario(), step, tried), cache)
            place = f"step {number}" + (f", try {count}" if count > 0 else "")
            failures += [f"{place}: {miss}" for miss in _absent(step, view)]
            failures += [f"{place}: {miss}" for miss in tried.misses(view.facts)]
    return failures


def played(step: Step, scenario: Scenario, cache: ResultCache) -> View:
    """The step's page, once it has run for as long as the step says."""
    page = embedded_type(step)(cache)
    page.settle(scenario, step.after)
    return page.draw(scenario)


def _absent(step: Step, view: View) -> Iterator[str]:
    cards = {card.key: card for card in view.cards}
    yield from (unknown_name("card", key, cards) for key in step.show if key not in cards)
    if step.number and step.number.result(view.facts) is None:
        numbers = [name for name, value in view.facts.items() if not isinstance(value, str)]
        yield "number: " + unknown_name("fact", step.number.fact, numbers)
    plots = [card for key in step.show if isinstance(card := cards.get(key), Plot)]
    layers = [plot.aliases.get(name, name) for plot in plots for name in plot.data]
    for name in step.hide:
        if not any(layer.startswith(name) for layer in layers):
            yield unknown_name("layer", name, layers)
