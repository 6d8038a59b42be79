"""A class's answers to the questions of its lessons."""

from dataclasses import dataclass, field
from typing import Any

from marketscope.errors import InputError
from marketscope_app.classroom.members import Member
from marketscope_app.export.rows import rows_csv
from marketscope_app.lessons.lesson import Step
from marketscope_app.pages.learning.steps import Answers, Place
from marketscope_app.scenario import Scenario

MAX_POLLS = 500
CSV_FORMAT = 1


@dataclass(eq=False)
class Poll:
    number: int  # from 1, in the order of asking
    place: Place
    votes: dict[Member, float] = field(default_factory=dict)  # a choice from 1, or a guess
    revealed: bool = False
    result: float | None = None  # of a question for a number
    _tested: Scenario | None = None

    def note_run(self, scenario: Scenario, result: float | None) -> None:
        """The model runs. The result to keep is that from before any slider was moved."""
        self.revealed |= bool(self.votes)
        self._tested = self._tested or scenario
        if scenario is self._tested and result is not None:
            self.result = result

    def vote(self, member: Member, answer: Any) -> None:
        """A second one takes the place of the first."""
        step = self.place.step
        if step.number:
            self.votes[member] = step.number.read(str(answer))
        elif answer in range(1, len(step.choices) + 1):
            self.votes[member] = int(answer)
        else:
            raise InputError("That is none of the choices.")

    def answers(self, member: Member | None) -> Answers:
        """What they may see."""
        own = self.votes.get(member) if member else None
        return Answers(own, tuple(self.votes.values()) if self.revealed else ())


class Polls:
    def __init__(self) -> None:
        self._all: list[Poll] = []
        self._latest: dict[Step, Poll] = {}
        self._saved: list[dict[Member, float]] = []

    def at(self, place: Place) -> Poll:
        return self._latest.get(place.step) or self.ask(place)

    def ask(self, place: Place) -> Poll:
        """Anew. Earlier answers to the same question are kept."""
        earlier = self._latest.get(place.step)
        if earlier and len(self._all) >= MAX_POLLS:
            raise InputError(
                f"A class can hold {MAX_POLLS} votes. Save the answers and start anew."
            )
        self._all.append(poll := Poll(len(self._all) + 1, place))
        self._latest[place.step] = poll
        return poll

    @property
    def unsaved(self) -> bool:
        return self._saved != [poll.votes for poll in self._all if poll.votes]

    def save(self) -> bytes:
        """As CSV, with a row for each answer."""
        answered = [poll for poll in self._all if poll.votes]
        if not answered:
            raise InputError("Nobody has answered a question yet.")
        self._saved = [dict(poll.votes) for poll in answered]
        rows = [
            _row(count, poll, member)
            for count, poll in enumerate(answered, 1)
            for member in sorted(poll.votes, key=lambda member: member.number)
        ]
        return rows_csv(rows).encode("utf-8-sig")


def _row(count: int, poll: Poll, member: Member) -> dict[str, Any]:
    place, step, answer = poll.place, poll.place.step, poll.votes[member]
    return {
        "vote": count,
        "lesson": place.lesson.title,
        "step": place.number,
        "question": step.title,
        "student": member.number,
        "nickname": member.nickname,
        "answer": answer,
        "choice": None if step.number else step.choices[int(answer) - 1],
        "right_answer": poll.result if step.number else step.answer,
        "format": CSV_FORMAT,
    }
