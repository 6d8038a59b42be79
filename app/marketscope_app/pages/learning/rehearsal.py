"""Runs a lesson without a browser, to see whether what it says does happen."""

from collections.abc import Iterator
from pathlib import Path

from marketscope.errors import unknown_name
from marketscope_app.compute.bench import Bench
from marketscope_app.lessons import Step, read_lesson
from marketscope_app.pages.base import View
from marketscope_app.pages.learning.steps import embedded_type
from marketscope_app.plots.cards import Figure
from marketscope_app.scenario import Scenario


def rehearse(path: str | Path) -> list[str]:
    """A message for each card, layer or expected fact of a lesson file that fails to turn up."""
    lesson, bench, failures = read_lesson(path), Bench(), []
    for number, step in enumerate(lesson.steps, 1):
        for count, tried in enumerate([step.start, *step.tries]):
            scenario, page = lesson.set_up(Scenario(), step, tried), embedded_type(step)(bench)
            if playback := page.playback(scenario):
                page.advance(scenario, playback.settled if step.after is None else step.after)
            view = page.draw(scenario)
            place = f"step {number}" + f", try {count}" * (count > 0)
            failures += [f"{place}: {miss}" for miss in _absent(step, view)]
            failures += [f"{place}: {miss}" for miss in tried.misses(view.facts)]
    return failures


def _absent(step: Step, view: View) -> Iterator[str]:
    cards = {card.key: card for card in view.cards}
    yield from (unknown_name("card", key, cards) for key in step.show if key not in cards)
    figures = [card for key in step.show if isinstance(card := cards.get(key), Figure)]
    layers = [layer.name for figure in figures for layer in figure.layers]
    for name in step.hide:
        if not any(layer.startswith(name) for layer in layers):
            yield unknown_name("layer", name, layers)
