"""A lesson's step on screen: first its question, then its words beside another page's cards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from marketscope_app.lessons.lesson import Lesson, Quantity, Step
from marketscope_app.lessons.reader import ROUND
from marketscope_app.pages.base import Page, banner
from marketscope_app.pages.catalog import MODEL_PAGES
from marketscope_app.pages.learning.one_round import RoundPage
from marketscope_app.plots.cards import Button, Card, Note, Plot, Prompt
from marketscope_app.plots.cells import figures
from marketscope_app.plots.guesses import guesses_plot
from marketscope_app.scenario import Scenario
from marketscope_app.sections import SKIPPED
from marketscope_app.session.content import View
from marketscope_app.session.controls import Group, Setting

RESULT = "result"  # the fact that holds the number which a step asks for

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


class Answers(NamedTuple):
    """To a step's question: numbers that were guessed, or those of the choices, from 1."""

    own: float | None = None
    everyone: tuple[float, ...] = ()  # of a class


def lettered(step: Step) -> list[str]:
    return [f"{letter}\u2003{text}" for letter, text in zip(LETTERS, step.choices, strict=False)]


def question_card(step: Step) -> Note:
    ways: list[Button | Prompt] = [
        Button(choice, "learn answer", number) for number, choice in enumerate(lettered(step), 1)
    ]
    ways += [Prompt(step.number.wanted, "learn guess", "Guess")] if step.number else []
    ways.append(Button("Just show me", "learn answer", SKIPPED, quiet=True))
    return banner("question", step.title, step.question, markdown=True, buttons=ways)


def guesses_card(number: Quantity, answers: Answers, result: float | None) -> Plot:
    guesses = answers.everyone
    caption = f"The median of {len(guesses)} is {figures(median(guesses), 3)}." if guesses else ""
    span = number.low, number.high
    return guesses_plot(number.label, span, guesses, answers.own, result, caption)


def outcome(step: Step, answers: Answers, result: float | None) -> str:
    """How the predictions have fared, in Markdown."""
    own, everyone = answers
    if step.number:
        found = (
            "There is no result yet" if result is None else f"The result is {figures(result, 3)}"
        )
        return f"**{found}.**" + (f" You guessed {own:.15g}." if own is not None else "")
    right = f"**{step.choices[step.answer - 1]}.**"
    if everyone:
        right += f" {everyone.count(step.answer)} of {len(everyone)} chose that."
    if own == step.answer:
        return f"✓ As you predicted: {right}"
    if own and own <= len(step.choices):
        return f"✗ You chose {LETTERS[int(own) - 1]}. In fact: {right}"
    return right


def answer_card(place: Place, answers: Answers, result: float | None) -> Note:
    step = place.step
    tries = [Button(each.label, "learn try", number) for number, each in enumerate(step.tries)]
    onward = Button("Next step", "learn step", place.number + 1, primary=True)
    if place.last:
        onward = Button("Finish", "learn lesson", "", primary=True)
    return Note(
        key="lesson",
        title=step.title,
        text=f"{outcome(step, answers, result)}\n\n{step.text}",
        markdown=True,
        buttons=[*tries, onward],
        width=4,
        rows=2,
    )


def picked_cards(step: Step, view: View) -> list[Card]:
    """The step's cards. The view's headline stands in for any that is absent."""
    by_key, picked = {card.key: card for card in view.cards}, []
    for key in step.show:
        absent = f"The page has no card “{key}” at the moment.\n{view.headline}"
        card = by_key.get(key) or Note(key=key, title="Nothing to show yet", text=absent)
        picked.append(card.without(*step.hide) if isinstance(card, Plot) else card)
    return picked


def laid_out(cards: Sequence[Card]) -> list[Card]:
    """So that they fill the screen beside the words."""
    places = zip(cards, _LAYOUTS[len(cards)], strict=True)
    return [replace(card, width=width, rows=rows, stretch=1.0) for card, (width, rows) in places]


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
