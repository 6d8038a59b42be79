"""Controls as the browser gets them, derived from the parameters' declarations."""

from collections.abc import Sequence
from typing import Any

from marketscope.fields import Bounded, Choice, Flag, Reals, Shared, Whole
from marketscope_app.pages.controls import Control, Group, Menu, Setting
from marketscope_app.plots.palette import class_color, market_color
from marketscope_app.scenario import Scenario


def describe_groups(groups: Sequence[Group], scenario: Scenario) -> list[dict[str, Any]]:
    return [
        vars(group) | {"controls": [_describe(control, scenario) for control in group.controls]}
        for group in groups
    ]


def _describe(control: Control, scenario: Scenario) -> dict[str, Any]:
    setting = Setting(control) if isinstance(control, str) else control
    if isinstance(setting, Menu):
        return {"kind": "Menu", **vars(setting), "options": list(setting.options.items())}
    if not isinstance(setting, Setting):
        return {"kind": type(setting).__name__, **vars(setting)}
    section, field = scenario.locate(setting.path)
    value = getattr(section, str(field.name))
    described: dict[str, Any] = {
        "path": setting.path,
        "label": field.label,
        "help": field.doc,
        "restarts": setting.restarts,
        "note": setting.note,
    }
    if options := setting.options or (field.options if isinstance(field, Choice) else None):
        return described | {
            "kind": "Menu",
            "options": list(options.items()),
            "value": field.write(value),
        }
    if not isinstance(field, Bounded):
        return described | {"kind": "Flag" if isinstance(field, Flag) else "Text", "value": value}
    described |= {
        "kind": "Sliders",
        "range": field.softbounds,
        "step": field.step,
        "log": field.log,
        "whole": isinstance(field, Whole),
        "marks": [vars(mark) for mark in setting.marks],
        "rows": [{"entry": "", "value": value}],
    }
    if isinstance(field, Reals):
        count = section.count(field.each)
        described |= {
            "reciprocal": field.reciprocal,
            "splits": count if isinstance(field, Shared) else 0,
        }
        if isinstance(value, tuple):
            color = market_color if field.each == "market" else class_color
            described["rows"] = [
                {"entry": n + 1, "value": number, "color": color(n), "each": field.each}
                for n, number in enumerate(value)
                if setting.entry in (None, n)
            ]
    return described
