"""A frame as followers get it: the same cards, and the settings in words in place of controls."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from marketscope.fields import Field, Reals
from marketscope_app.pages.base import banner
from marketscope_app.plots.cards import Card, Plot
from marketscope_app.scenario import Scenario
from marketscope_app.session.controls import Group, Menu, Readout, Setting
from marketscope_app.session.session import Frame

_PRIVATE = banner(
    "private",
    "The lecturer's own files are private",
    "Unless the lecturer shows them to the class, you see a built-in series here.",
)


def watched(frame: Frame, private: bool) -> Frame:
    cards = [
        *([_PRIVATE] if private else []),
        *(_inert(card) for card in frame.view.cards if not card.leads_on),
    ]
    settings = Readout(list(_settings(frame.scenario, frame.groups)))
    return replace(
        frame,
        view=replace(frame.view, cards=cards),
        groups=[Group("The lecturer's settings", [settings])],
        mode=None,
        steers=False,
    )


def _inert(card: Card) -> Card:
    """Without buttons, and deaf to the pointer. It can still be zoomed and saved."""
    if isinstance(card, Plot) and (card.listens or card.drags):
        card = replace(card, listens=(), drags={})
    stoppable = card.job and card.job.state in ("idle", "running")
    if card.buttons or card.hint or stoppable:
        card = replace(card, buttons=(), hint="", job=None if stoppable else card.job)
    return card


def _settings(scenario: Scenario, groups: Sequence[Group]) -> Iterator[tuple[str, str]]:
    """Of those that are folded away, only the ones that are not at their defaults."""
    for group in groups:
        for control in group.controls:
            control = Setting(control) if isinstance(control, str) else control
            if isinstance(control, Readout):
                yield from control.rows
            if isinstance(control, Setting):
                field, value = control.shown(scenario)
            elif isinstance(control, Menu):
                field, value = control.field, control.value
            else:
                continue
            if not (group.folded and value == field.default):
                options = control.options or getattr(field, "options", {})
                yield str(field.label), options.get(value) or _written(field, value)


def _written(field: Field, value: Any) -> str:
    if isinstance(value, bool):
        return "On" if value else "Off"
    if isinstance(value, str | int):
        return f"{value:,}" if isinstance(value, int) else value or "–"
    symbol, numbers = field.as_shown(value) if isinstance(field, Reals) else (field.symbol, value)
    words = ", ".join(f"{number:.4g}" for number in np.ravel(numbers))
    return words if symbol == field.symbol else f"{symbol} = {words}"
