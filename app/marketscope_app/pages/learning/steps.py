"""A lesson's step on screen: first its question, then its words beside another page's cards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase as LETTERS

from marketscope_app.lessons.lesson import Lesson, Step
from marketscope_app.lessons.reader import ROUND
from marketscope_app.pages.base import Page, banner
from marketscope_app.pages.catalog import MODEL_PAGES
from marketscope_app.pages.learning.one_round import RoundPage
from marketscope_app.plots.cards import Button, Card, Note, Plot
from marketscope_app.scenario import Scenario
from marketscope_app.sections import SKIPPED
from marketscope_app.session.controls import Group, Setting

# The width and rows of one to four cards, in the eight columns beside the words.
_LAYOUTS = [[], [(8, 2)], [(8, 1)] * 2, [(4, 1), (4, 1), (8, 1)], [(4, 1)] * 4]


@dataclass(frozen=True)
class Place:
    lesson: Lesson
    number: int  # of the step, from 1

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.number - 1]

    @property
    def last(self) -> bool:
        return self.number == len(self.lesson.steps)

    @property
    def full_page(self) -> str:
        return "markets" if self.step.page == ROUND else self.step.page

    def __str__(self) -> str:
        return f"{self.lesson.title} · step {self.number} of {len(self.lesson.steps)}"


def embedded_type(step: Step) -> type[Page]:
    return RoundPage if step.page == ROUND else MODEL_PAGES[step.page]


def question_card(step: Step) -> Note:
    choices = [
        Button(f"{letter}\u2003{choice}", "learn answer", number)
        for number, (letter, choice) in enumerate(zip(LETTERS, step.choices, strict=False), 1)
    ]
    choices.append(Button("Just show me", "learn answer", SKIPPED))
    return banner("question", step.title, step.question, markdown=True, buttons=choices)


def answer_card(place: Place, answer: int) -> Note:
    step = place.step
    right = f"**{step.choices[step.answer - 1]}.**"
    if answer == step.answer:
        outcome = f"✓ As you predicted: {right}"
    elif 1 <= answer <= len(step.choices):
        outcome = f"✗ You chose {LETTERS[answer - 1]}. In fact: {right}"
    else:
        outcome = right
    tries = [Button(each.label, "learn try", number) for number, each in enumerate(step.tries)]
    onward = Button("Next step", "learn step", place.number + 1, primary=True)
    if place.last:
        onward = Button("Finish", "learn lesson", "", primary=True)
    return Note(
        key="lesson",
        title=step.title,
        text=f"{outcome}\n\n{step.text}",
        markdown=True,
        buttons=[*tries, onward],
        width=4,
        rows=2,
    )


def picked_cards(step: Step, cards: Sequence[Card], why_not: str) -> list[Card]:
    """The step's cards, laid out to fill the screen. `why_not` stands in for any that is absent."""
    by_key, picked = {card.key: card for card in cards}, []
    for key, (width, rows) in zip(step.show, _LAYOUTS[len(step.show)], strict=True):
        absent = f"The page has no card “{key}” at the moment.\n{why_not}"
        card = by_key.get(key) or Note(key=key, title="Nothing to show yet", text=absent)
        card = card.without(*step.hide) if isinstance(card, Plot) else card
        picked.append(replace(card, width=width, rows=rows, stretch=1.0))
    return picked


def picked_settings(step: Step, scenario: Scenario, groups: Sequence[Group]) -> list[Setting]:
    """The step's sliders, with the ticks and notes that the page itself gives them."""
    own = {c.path: c for group in groups for c in group.controls if isinstance(c, Setting)}
    settings = []
    for typed in step.sliders:
        section, _, name = typed.partition(".")
        field, entry, _ = scenario.sections[section].resolve(name)
        path = f"{section}.{field.name}"
        settings.append(replace(own.get(path) or Setting(path), entry=entry))
    return settings
