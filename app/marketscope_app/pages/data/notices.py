"""What a viewer must be told about their file, with the buttons that answer it."""

from dataclasses import replace
from typing import Any

from marketscope import prices
from marketscope.errors import sentence
from marketscope_app.compute.jobs import Progress
from marketscope_app.pages.base import banner
from marketscope_app.pages.daily.live import MEASURING
from marketscope_app.pages.data.selection import Overview, Selection
from marketscope_app.pages.data.uploads import File
from marketscope_app.plots.cards import Button, Card, Note
from marketscope_app.session.content import View

MOST_BUTTONS = 8
MOST_LINES = 6


def nothing(job: Progress[Any], cards: list[Card], selection: Selection) -> View:
    """For a view whose first job has failed, or has no result yet."""
    if job.error:
        undo = {"all_days": "Use all dates"} if selection.start or selection.end else {}
        undo |= {"closes": "Use close to close"} if selection.open_to_close else {}
        buttons = [Button(words, action, primary=True) for action, words in undo.items()]
        note = banner(
            "unmeasured", "Nothing to measure", sentence(job.error), buttons=buttons, tone="warn"
        )
        return View("There is nothing to measure here.", [note, *cards], failure=job.error)
    waiting = replace(MEASURING, title="Real returns", width=8 if cards else 12, job=job)
    return View("Real returns beside the models.", [*cards, waiting])


def refusal_note(file: File) -> Note:
    error, buttons = file.refusal, []
    title = f"{file.name} was not loaded"
    text = f"{sentence(str(error))} What is shown below has not changed."
    if isinstance(error, prices.Ambiguous):
        for value, words in list(error.choices.items())[:MOST_BUTTONS]:
            buttons.append(Button(words, f"retry {error.option}", value, primary=True))
        title, text = f"One question about {file.name}", f"{sentence(error.cause)} Which is right?"
        if len(error.choices) > MOST_BUTTONS:
            text += " The sidebar lists the rest."
    buttons.append(Button("Dismiss", "dismiss"))
    return banner("refusal", title, text, buttons=buttons, tone="warn")


def warnings_note(overview: Overview) -> Note | None:
    """Warnings and suspicious days of the series in use, or None if there are none."""
    several = len(overview.whole) > 1
    lines, days, buttons = [], [], []
    for series in overview.used:
        whose = f"{series.name}, " if several else ""
        for suspect in series.suspects:
            lines.append(sentence(f"{suspect}") if not several else f"{whose}{suspect}.")
            days.append([series.name, suspect.day])
            when = f"row {suspect.day}" if isinstance(suspect.day, int) else suspect.day
            buttons.append(Button(f"Leave out {whose}{when}", "leave_out", days[-1:]))
    if len(days) > 1:
        every = Button(f"Leave out all {len(days):,}", "leave_out", days)
        buttons = [*buttons[: MOST_LINES - 1], every]
    warned = dict.fromkeys(
        (f"{series.name}: " if several else "") + text
        for series in overview.used
        for text in series.warnings
    )
    lines = [*lines[: max(MOST_LINES - len(warned), 3)], *warned][:MOST_LINES]
    if hidden := len(days) + len(warned) - len(lines):
        lines.append(f"And {hidden:,} more.")
    title = (
        "Check these days: leave out only those that are faults of the file"
        if days
        else "Before you trust these results"
    )
    text = "\n".join(lines)
    return banner("warnings", title, text, buttons=buttons, tone="warn") if text else None
