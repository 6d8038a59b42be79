"""What a lesson consists of."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from marketscope.errors import InputError, unknown_name
from marketscope_app.presets import start_from
from marketscope_app.scenario import Scenario, flatten

Expected = str | tuple[float, float]  # a word, or a closed range


@dataclass(frozen=True, eq=False)
class Experiment:
    """Changes to a lesson's parameters, and the facts that the page should then report."""

    label: str
    changes: Mapping[str, Any]  # tables by section, as in a scenario file
    expect: Mapping[str, Expected]

    def misses(self, facts: Mapping[str, float | str]) -> list[str]:
        """A message for each expectation that `facts` don't meet."""
        missed = []
        for name, wanted in self.expect.items():
            found = facts.get(name)
            if found is None:
                missed.append(unknown_name("fact", name, facts))
            elif isinstance(wanted, str) or isinstance(found, str):
                if found != wanted:
                    missed.append(f"{name} is {found!r}, not {wanted!r}")
            elif not wanted[0] <= found <= wanted[1]:
                missed.append(f"{name} is {found:.4g}, not {wanted[0]:g} to {wanted[1]:g}")
        return missed


@dataclass(frozen=True)
class Quantity:
    """A number to guess: one of a page's facts."""

    fact: str
    label: str
    low: float
    high: float

    @property
    def wanted(self) -> str:
        return f"A number from {self.low:.15g} to {self.high:.15g}"

    def read(self, typed: str) -> float:
        """As people type it: with a decimal comma, spaces between thousands, or a percent sign."""
        text = "".join(typed.split()).removesuffix("%").replace("−", "-")
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
            readings = text.replace(",", ""), text.replace(",", ".")
            raise InputError("{} could mean {} or {}. Type one of those.".format(text, *readings))
        with suppress(ValueError):
            if self.low <= (number := float(text.replace(",", "."))) <= self.high:
                return number
        raise InputError(f"{self.wanted} is wanted, not {typed[:40]!r}.")

    def result(self, facts: Mapping[str, float | str]) -> float | None:
        found = facts.get(self.fact)
        return None if found is None or isinstance(found, str) or math.isnan(found) else found


@dataclass(frozen=True, eq=False)
class Step:
    title: str
    question: str  # Markdown, like `text`
    choices: Sequence[str]  # none, if it asks for a number
    answer: int  # from 1
    number: Quantity | None
    text: str
    page: str
    show: Sequence[str]  # the keys of that page's cards
    hide: Sequence[str]  # layers to leave out of them, by name
    sliders: Sequence[str]
    after: int | None  # the rounds or days after which the expectations hold
    start: Experiment
    tries: Sequence[Experiment]


@dataclass(frozen=True, eq=False)
class Lesson:
    name: str  # of its file
    title: str
    teaser: str
    settings: Mapping[str, Any]  # for every step
    steps: Sequence[Step]

    def set_up(self, scenario: Scenario, step: Step, tried: Experiment | None = None) -> Scenario:
        """The sections that the lesson or the step names start afresh; the others stay."""
        named: dict[str, Any] = {section: {} for section in step.start.changes}
        scenario = start_from(scenario, named | dict(self.settings))
        for experiment in filter(None, [step.start, tried]):
            scenario = scenario.edit(flatten(experiment.changes))
        return scenario
