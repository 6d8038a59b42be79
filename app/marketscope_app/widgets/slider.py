"""The one widget for numbers: a slider and a box to type in, for each market or class."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html import escape
from typing import Any

import numpy as np
import panel as pn
import param
from panel.custom import PyComponent
from panel.widgets import WidgetBase

from marketscope.fields import Reals, Shared, Whole
from marketscope_app.plots.palette import ACCENT, CLASSES, INK, MARKETS
from marketscope_app.widgets.look import button, change, css_color, heading, html, sheet, styled


@dataclass(frozen=True)
class Mark:
    """A tick on a slider, in the parameter's own units."""

    value: float
    label: str
    color: str = INK


class FieldSlider(WidgetBase, PyComponent):
    """Runs over a field's soft bounds: evenly in its value, its logarithm, or one over it."""

    value = param.Parameter(doc="A number, or a tuple of them.")
    count = param.Integer(1, doc="How many markets or classes a shared value can be split among.")
    entry = param.Integer(None, doc="Shows the slider of this market or class alone, from 0.")
    marks = param.List(item_type=Mark)
    note = param.String()
    badge = param.String(doc="A word beside the label.")
    problem = param.String(doc="Why the text that was typed last is no value.")

    def __init__(self, field: Any, **params: Any) -> None:
        super().__init__(**params)
        self.field, self._writing = field, False
        self._inverted = bool(getattr(field, "reciprocal", None))
        self._rows: dict[int | None, list[Any]] = {}
        badge = f"<span class='badge'>{escape(self.badge)}</span>" if self.badge else ""
        self._heading = html("heading", heading(field.label, field.doc, extra=badge))
        self._foot, self._marks = html("foot"), html("marks")
        self._split = button("", self._toggle_split, "link split")
        self._box = pn.Column(**styled("control", "control numbers"))
        self._box.stylesheets = [*self._box.stylesheets, *self.stylesheets]
        self._update()

    @classmethod
    def from_param(cls, parameter: Any, **params: Any) -> Any:
        return super().from_param(parameter, field=parameter, **_STANDALONE | params)

    def __panel__(self) -> pn.Column:
        return self._box

    @param.depends("value", "count", "marks", "note", "problem", watch=True)
    def _update(self) -> None:
        apart = isinstance(self.value, tuple)
        values: dict[Any, float] = dict(enumerate(self.value)) if apart else {None: self.value}
        shown = [n for n in values if not apart or self.entry in (None, n)]
        parts: list[Any] = [self._heading]
        self._writing = True
        if isinstance(self.field, Shared) and self.count > 1:
            change(self._split, label="one for all" if apart else f"by {self.field.each}")
            parts.append(self._split)
        for n in shown:
            slider, box, *direct = self._rows[n] = self._rows.get(n) or self._row(n)
            # Rounding leaves several positions for one value; the thumb must not jump among them.
            if self._at(slider.value) != values[n]:
                position = np.clip(self._position(values[n]), slider.start, slider.end)
                change(slider, value=float(position))
            change(box, value=self._text(_over(values[n]) if self._inverted else values[n]))
            for each in direct:
                change(each, value=self._text(values[n]))
            parts += self._rows[n]
        self._writing = False
        note, problem = escape(self.note), escape(self.problem)
        foot = f"<p class='note'>{note}</p><p class='failure' role='alert'>{problem}</p>"
        change(self._foot, object=foot)
        change(self._marks, object=self._ticks())
        if self.marks or self._inverted:
            parts.append(self._marks)
        change(self._box, objects=parts + ([self._foot] if note or problem else []))

    def _row(self, entry: int | None) -> list[Any]:
        field, name = self.field, self.field.label
        start, end = sorted(round(self._position(each), 12) for each in field.softbounds)
        step = 0.001 if self._inverted else 0.01 if field.log else field.step
        symbol, kind, tint = name.split()[-1], "", ACCENT
        styles = {"--prefix": f"'1/{symbol}'"} if self._inverted else {}
        if entry is not None:
            name, kind = f"{name}, {field.each} {entry + 1}", field.each
            tint = (MARKETS if kind == "market" else CLASSES)[entry]
            styles["--chip"] = f"'{entry + 1}'"
        slider = pn.widgets.FloatSlider(
            **{"label": name, "start": start, "end": end, "step": step, "value": start},
            **{"show_value": False, "tooltips": False, **styled("slider", f"slider {kind}")},
            styles=styles | {"--tint": css_color(tint)},
        )
        slider.param.watch(partial(self._take, entry, self._at), "value")
        boxes = [(name, self._read, "number")]
        if self._inverted:
            over = (f"One over {name}", lambda text: _over(self._read(text)), "number")
            boxes = [over, (name, self._read, "number direct")]
        row: list[Any] = [slider]
        for label, read, classes in boxes:
            look = styled("input", classes) | {"styles": {"--prefix": f"'{symbol}'"}}
            row.append(pn.widgets.TextInput(label=label, max_length=40, **look))
            row[-1].param.watch(partial(self._take, entry, read), "value")
        return row

    def _take(self, entry: int | None, read: Callable[[Any], float], event: Any) -> None:
        if self._writing:
            return
        try:
            number = read(event.new)
            value = (
                number if entry is None else (*self.value[:entry], number, *self.value[entry + 1 :])
            )
            change(self, value=self.field.clean(value), problem="")
        except ValueError as error:
            self.problem = f"{self.field.label}{str(error).removeprefix(self.field.name)}."
        self._update()

    def _read(self, text: str) -> float:
        return math.inf if text.strip() == "∞" else self.field.parse_number(text)

    def _toggle_split(self) -> None:
        self.value = self.value[0] if isinstance(self.value, tuple) else (self.value,) * self.count

    def _position(self, value: float) -> float:
        if self.field.log:
            return math.log10(value)
        return _over(value) if self._inverted else value

    def _at(self, position: float) -> float:
        value = float(f"{10**position:.2g}" if self.field.log else f"{position:.12g}")
        value = _over(value) if self._inverted else value
        return round(value) if isinstance(self.field, Whole) else value

    def _text(self, value: float) -> str:
        if isinstance(self.field, Whole):
            return str(value)
        return "∞" if math.isinf(value) else f"{float(f'{value:.4g}'):.12g}"

    def _ticks(self) -> str:
        (start, end), ticks = sorted(map(self._position, self.field.softbounds)), ""
        for mark in self.marks:
            if 0 <= (along := (self._position(mark.value) - start) / (end - start)) <= 1:
                words, style = (
                    escape(mark.label),
                    f"left: {along:.1%}; color: {css_color(mark.color)}",
                )
                ticks += f"<i role='img' title='{words}' aria-label='{words}' style='{style}'></i>"
        return f"<div class='ticks{' inverted' if self._inverted else ''}'>{ticks}</div>"


def _over(value: float) -> float:
    return 1 / value if value else math.inf


_STANDALONE: dict[str, Any] = {"stylesheets": [sheet("theme")]}


def _slider_for(field: Any) -> type[FieldSlider]:
    class Own(FieldSlider):
        def __init__(self, **params: Any) -> None:
            super().__init__(field=field, **_STANDALONE | params)

    return Own


# Panel imports this module through an entry point, so `pn.Param(model)` has sliders for θ too.
pn.Param.mapping[Reals] = _slider_for
