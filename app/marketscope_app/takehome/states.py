"""The states of a step that are worked out beforehand: along one slider, and for its buttons."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from marketscope.errors import InputError
from marketscope.fields import Bounded, Field, Flag, Reals, Whole
from marketscope.threads import CORES, map_in_threads
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.lessons.lesson import Lesson, Step
from marketscope_app.pages.learning.rehearsal import played
from marketscope_app.pages.learning.steps import picked_cards
from marketscope_app.plots.cards import Card
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import View
from marketscope_app.session.limits import check_limits

POSITIONS = 6  # across the slider's range, beside the step's own value


@dataclass(frozen=True)
class Plan:
    label: str  # of the slider, if there is one
    settings: Sequence[tuple[str, Scenario]]  # in words; the slider's, and then the buttons'
    positions: int  # of the slider
    start: int


@dataclass(frozen=True)
class State:
    cards: Sequence[Card]
    summary: str
    result: float | None


def plan(lesson: Lesson, step: Step) -> Plan:
    scenario = lesson.set_up(Scenario(), step)
    label, along, start = _slider(scenario, step.sliders[0]) if step.sliders else ("", [], 0)
    along = along or [("", scenario)]
    tries = [(each.label, lesson.set_up(Scenario(), step, each)) for each in step.tries]
    return Plan(label, [*along, *tries], len(along), start)


def settle(step: Step, planned: Plan, cache: ResultCache) -> Iterator[State]:
    """As many at a time as there are cores."""

    def state(scenario: Scenario) -> State:
        try:
            view = played(step, scenario, cache)
        except ValueError as error:
            view = View(str(error), [])
        result = step.number.result(view.facts) if step.number else None
        summary = " ".join(filter(None, [view.clock and f"{view.clock}.", view.headline]))
        return State(picked_cards(step, view), summary, result)

    scenarios = [scenario for _, scenario in planned.settings]
    for first in range(0, len(scenarios), CORES):
        yield from map_in_threads(state, scenarios[first : first + CORES])


def _slider(scenario: Scenario, typed: str) -> tuple[str, list[tuple[str, Scenario]], int]:
    """Its label, its positions, and the step's own among them. Of a list, the first entry moves."""
    prefix, _, name = typed.partition(".")
    field, entry, _ = scenario.sections[prefix].resolve(name)
    name, label = str(field.name), str(field.label)
    own = scenario.values()[f"{prefix}.{name}"]
    symbol, own = field.as_shown(own) if isinstance(field, Reals) else (field.symbol, own)
    if inverted := symbol != field.symbol:
        name, label = getattr(field, "reciprocal", name), f"{label}, as {symbol}"
    if isinstance(field, Reals) and (entry is not None or np.ndim(own)):
        entry, own = entry or 0, np.take(own, entry or 0, mode="wrap")
        name, label = f"{name}_{entry + 1}", f"{label}, {field.each} {entry + 1}"
    along, start = list[tuple[str, Scenario]](), 0
    for value, words in _values(field, own, inverted).items():
        with suppress(InputError):  # a value that doesn't go with the others has no position
            moved = scenario if value == own else scenario.edit({f"{prefix}.{name}": value})
            check_limits(moved)
            start = len(along) if value == own else start
            along.append((words, moved))
    return label if len(along) > 1 else "", along, start


def _values(field: Field, own: Any, inverted: bool) -> dict[Any, str]:
    if isinstance(field, Flag):
        return {False: "off", True: "on"}
    if not isinstance(field, Bounded):
        return dict(getattr(field, "options", {own: own}))
    low, high = sorted(1 / np.array(field.softbounds) if inverted else field.softbounds)
    spread = (np.geomspace if field.log else np.linspace)(low, high, POSITIONS)
    kind: Any = round if isinstance(field, Whole) else float
    rounded = np.clip([float(f"{each:.2g}") for each in spread], low, high)
    others = {kind(each) for each in rounded if not np.isclose(each, own)}
    return {each: f"{each:,.7g}" for each in sorted({own, *others})}
