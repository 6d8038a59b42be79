"""The controls of a page, each a Panel widget made from its parameter's declaration."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

import panel as pn

from marketscope.fields import Bounded, Choice, Field, Flag, Reals
from marketscope_app.plots.cards import Button, Prompt
from marketscope_app.presets import presets
from marketscope_app.scenario import Scenario
from marketscope_app.screen.markup import readout_html
from marketscope_app.session.content import Event
from marketscope_app.session.controls import Control, Group, Menu, Readout, Setting, Upload
from marketscope_app.session.feed import Feed
from marketscope_app.session.session import Frame, Session
from marketscope_app.widgets.files import FileDrop
from marketscope_app.widgets.look import Made, button, change, heading, html, icon, styled
from marketscope_app.widgets.prompt import prompt
from marketscope_app.widgets.slider import FieldSlider

TRANSPORT = {
    **{"play": ("Play or pause", "P"), "step": ("Step", "S"), "fast": ("Fast-forward", "F")},
    **{"restart": ("Restart", "R"), "seed": ("New seed", "N")},
}


def action_button(feed: Feed, spec: Button | Prompt) -> Any:
    if isinstance(spec, Prompt):
        action, value = spec.action, spec.value
        return prompt(spec.label, spec.submit, lambda text: feed.act(Event(action, (value, text))))
    press = partial(feed.act, Event(spec.action, spec.value))
    looks = {"action": True, "primary": spec.primary, "quiet": spec.quiet}
    look, help = " ".join(filter(looks.get, looks)), spec.help or None
    return button(spec.label, press, look, description=help, disabled=not spec.enabled)


def widget_for(field: Field, value: Any, options: Mapping[Any, str] | None, **slider: Any) -> Any:
    """The widget that a declaration calls for; or a menu, if there are `options`."""
    common = {"label": field.label, "value": value, **styled("input")}
    if options := options or (field.options if isinstance(field, Choice) else None):
        return pn.widgets.Select(options=_by_words(options), **common)
    if isinstance(field, Bounded):
        return FieldSlider(field=field, value=value, **slider)
    if isinstance(field, Flag):
        return pn.widgets.Checkbox(**common)
    return pn.widgets.TextInput(placeholder=getattr(field, "placeholder", ""), **common)


def _by_words(options: Mapping[Any, str]) -> dict[str, Any]:
    return {words: value for value, words in options.items()}


class Bound:
    """A widget whose changes go to `send`, except for those that `show` makes."""

    def __init__(
        self, widget: Any, send: Callable[[Any], None], field: Field | None = None
    ) -> None:
        self.widget = self.layout = widget
        self._writing = False
        widget.param.watch(lambda event: None if self._writing else send(event.new), "value")
        if field and not isinstance(widget, FieldSlider):
            title = html("heading", heading(str(field.label), str(field.doc)))
            kind = type(widget).__name__.lower()
            self.layout = pn.Column(title, widget, **styled("control", f"control {kind}"))

    def show(self, **params: Any) -> None:
        self._writing = True
        change(self.widget, **params)
        self._writing = False


class Sidebar:
    def __init__(self, feed: Feed, page: str) -> None:
        self._feed = feed
        self._shown: object = None
        self._made = Made()
        self._offered = {each["title"]: n for n, each in presets().items() if each["page"] == page}
        self.layout = pn.Column(**styled("control", "aside"))

    @cached_property
    def _buttons(self) -> dict[str, pn.widgets.Button]:
        return {
            command: button(
                label,
                partial(self._feed.request, Session.transport, command),
                f"bare {command}" + (" primary" if command == "play" else ""),
                "pause" if command == "play" else command,
                description=f"{label} ({key})",
            )
            for command, (label, key) in TRANSPORT.items()
        }

    @cached_property
    def _transport(self) -> pn.Row:
        return pn.Row(*self._buttons.values(), **styled("control", "transport"))

    @cached_property
    def _presets(self) -> Bound:
        options, look = {"Choose a preset…": "", **self._offered}, styled("input", "presets")
        return Bound(pn.widgets.Select(label="Presets", options=options, **look), self._choose)

    def show(self, frame: Frame) -> None:
        folds = [each.value for each in self._made.values() if isinstance(each, pn.widgets.Toggle)]
        state = (id(frame.scenario), frame.groups, frame.mode, folds)
        if state == self._shown and not self._feed.prompted:
            return
        self._shown, self._scenario = state, frame.scenario
        parts: list[Any] = []
        if frame.mode:
            face = icon("play" if frame.mode == "paused" else "pause")
            # Bokeh keeps a style that is gone.
            pressed = {"--pressed": str(int(frame.mode == "fast"))}
            change(self._buttons["play"], styles=face)
            change(self._buttons["fast"], styles=icon("fast") | pressed)
            parts.append(self._transport)
        if frame.steers and self._offered:
            if not self._feed.awaits("preset"):
                self._presets.show(value=frame.preset)
            parts.append(self._presets.layout)
        for group in frame.groups:
            title = (
                [self._made.once(group.title, partial(self._title, group))] if group.title else []
            )
            shown = group.controls if all(each.value for each in title) else ()
            parts += [*title, *(self._control(each, frame.scenario) for each in shown)]
        change(self.layout, objects=parts)

    def _choose(self, preset: str) -> None:
        if preset:
            self._feed.request(Session.preset, preset, subject="preset")

    def _title(self, group: Group) -> pn.widgets.Toggle:
        look = styled("button", "group")
        title = pn.widgets.Toggle(label=group.title, value=not group.folded, **look)
        title.param.watch(lambda event: self._feed.wake(), "value")
        return title

    def _control(self, control: Control, scenario: Scenario) -> Any:
        feed = self._feed
        if isinstance(control, Button):
            return self._made.once(control, partial(action_button, feed, control))
        if isinstance(control, Readout):
            pane = self._made.once(Readout, partial(html, "readout"))
            change(pane, object=readout_html(control.rows))
            return pane
        if isinstance(control, Upload):
            return self._made.once(control, partial(self._upload, control))
        spec = Setting(control) if isinstance(control, str) else control
        more: dict[str, Any] = {}
        if isinstance(spec, Menu):
            field, value, subject, slider = spec.field, spec.value, spec.action, {}

            def send(new: Any) -> None:
                feed.act(Event(subject, new), subject)
        else:
            (field, value), subject = spec.shown(scenario), spec.path
            slider = {"entry": spec.entry, "badge": "restarts" if spec.restarts else ""}
            send = partial(feed.request, Session.set, subject, subject=subject)
            if isinstance(field, Bounded) and not spec.options:
                more = {"marks": list(spec.marks), "note": spec.note}
                section = scenario.locate(subject)[0]
                more["count"] = section.count(field.each) if isinstance(field, Reals) else 1
        more |= {"options": _by_words(spec.options)} if spec.options else {}
        bound = self._made.once(
            (subject, *slider.values()),
            lambda: Bound(widget_for(field, value, spec.options, **slider), send, field),
        )
        # A change that the session has yet to see is newer than its value.
        bound.show(**more, **{} if feed.awaits(subject) else {"value": value})
        return bound.layout

    def _upload(self, spec: Upload) -> pn.Column:
        def take(name: str, content: bytes) -> None:
            self._feed.act(Event(spec.action, (name, content)))

        title = html("heading", heading(spec.label, spec.help))
        drop = FileDrop(spec.limit, take, self._feed.notify)
        return pn.Column(title, drop, **styled("control", "control"))
