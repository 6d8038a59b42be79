"""Where a viewer stands on the Learn page."""

from marketscope.fields import Flag, Text, Whole
from marketscope.parameters import Parameters

MAX_STEPS, MAX_CHOICES = 30, 6
UNANSWERED, SKIPPED = -1, 0


class Learn(Parameters):
    lesson = Text("", label="Lesson", doc="The name of a lesson's file, without .toml.")
    step = Whole(1, bounds=(1, MAX_STEPS), label="Step", doc="The step of the lesson.")
    answer = Whole(
        UNANSWERED,
        bounds=(UNANSWERED, MAX_CHOICES),
        label="Prediction",
        doc="The choice that was made, from 1. It is 0 if the question was skipped, and −1 "
        "while it is open.",
    )
    claims = Flag(False, label="Table of claims", doc="Show the papers' claims beside our results.")


class OneRound(Parameters):
    """The auction round that a lesson takes apart."""

    orders = Whole(
        40,
        bounds=(2, 400),
        log=True,
        label="Orders",
        doc="How many traders come to the market in this round.",
    )


SECTIONS = {"learn": Learn, "round": OneRound}
