"""A lesson's step as one person of a class sees it, with the class's answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from marketscope_app.classroom.members import Member
from marketscope_app.classroom.polls import Poll
from marketscope_app.pages.learning import steps
from marketscope_app.pages.learning.steps import Answers, Place
from marketscope_app.plots.cards import Bar, Button, Card, Note, Prompt
from marketscope_app.sections import SKIPPED

_REVEAL = Button("Reveal the answers", "class reveal", primary=True)
_RUN = Button("Run the model", "learn answer", SKIPPED, primary=True)
_SKIP = replace(_RUN, primary=False, quiet=True)
_AGAIN = Button("Ask again", "class again", help="The first vote is kept too.", quiet=True)


def lecturers_question(poll: Poll, students: int) -> list[Card]:
    buttons = [_RUN, _AGAIN] if poll.revealed else [_REVEAL, _SKIP]
    status = f"{len(poll.votes)} of {students} answered."
    return _question(poll.place, poll.answers(None), status, buttons, bars=True)


def students_question(poll: Poll, member: Member) -> list[Card]:
    return _students_question(poll.place, poll.answers(member), poll.revealed, poll.number)


def with_answers(
    cards: Sequence[Card], poll: Poll, member: Member | None, result: float | None
) -> list[Card]:
    """The step's cards once the model runs."""
    own = _answered(poll.place, poll.answers(member), result, steers=member is None)
    return [own.get(card.key, card) for card in cards]


@lru_cache(256)
def _students_question(place: Place, answers: Answers, revealed: bool, poll: int) -> list[Card]:
    step, own = place.step, answers.own
    if revealed:
        return _question(place, answers, "The vote is closed.", [], bars=True)
    ways: list[Button | Prompt] = [
        Button(choice, "class vote", (poll, number), primary=number == own)
        for number, choice in enumerate(steps.lettered(step), 1)
    ]
    ways += [Prompt(step.number.wanted, "class vote", "Send", poll)] if step.number else []
    status = "Your answer stays hidden until the lecturer reveals them all."
    if own is not None:
        given = f"{own:.15g}" if step.number else steps.lettered(step)[int(own) - 1][0]
        status = f"You answered {given}. You can change that until the reveal."
    return _question(place, answers, status, ways, bars=False)


def _question(
    place: Place, answers: Answers, status: str, buttons: Sequence[Button | Prompt], bars: bool
) -> list[Card]:
    step, (own, everyone) = place.step, answers
    tally = []
    for number, choice in enumerate(steps.lettered(step) if bars else [], 1):
        count = everyone.count(number)
        share = count / max(len(everyone), 1)
        tally.append(
            Bar(choice, share, f"{count} ({share:.0%})" if everyone else "", number == own)
        )
    card = replace(steps.question_card(step), caption=status, buttons=buttons, bars=tally)
    if not step.number:
        return [card]
    # The empty histogram is there from the start, so that all get the reveal at once.
    return [replace(card, width=6), steps.guesses_card(step.number, answers, None)]


@lru_cache(256)
def _answered(
    place: Place, answers: Answers, result: float | None, steers: bool
) -> dict[str, Card]:
    words: Note = steps.answer_card(place, answers, result)
    cards: list[Card] = [words if steers else replace(words, buttons=())]
    if number := place.step.number:
        others = [words] * len(place.step.show)
        cards.append(steps.laid_out([*others, steps.guesses_card(number, answers, result)])[-1])
    return {card.key: card for card in cards}
