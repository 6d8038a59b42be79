"""Style sheets, and the plain widgets and panes that wear them."""

import re
from collections.abc import Callable, Hashable
from functools import cache
from html import escape
from typing import Any

import panel as pn
from panel.theme import Design

from marketscope_app.plots import palette
from marketscope_app.resources import ASSETS

_ICONS = {
    "play": "M7 4l13 8-13 8z",
    "pause": "M8 5v14M16 5v14",
    "step": "M5 5l10 7-10 7zM19 5v14",
    "fast": "M3 6l9 6-9 6zM13 6l9 6-9 6z",
    "restart": "M4 4v6h6M4.6 10A8 8 0 1 1 5 16",
    "seed": "M4 4h16v16H4zM8.5 8.5h.1M15.5 15.5h.1M12 12h.1",
    "pin": "M9 3h6v7l3 4H6l3-4zM12 14v7",
    "download": "M12 4v11M7 11l5 5 5-5M5 20h14",
    "theme": "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
    "large": "M2 19L8 5l6 14M4.2 14h7.6M15 19l3.5-8 3.5 8M16.3 16.5h4.4",
    "equations": "M18 5H6l7 7-7 7h12",
    "class": "M5.5 8a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0M2 20a7 5.5 0 0 1 14 0"
    "M16 4.7a3.5 3.5 0 0 1 0 6.6M18.5 15.3A5.5 5 0 0 1 22 20",
    "close": "M6 6l12 12M18 6L6 18",
}


def css_color(color: str) -> str:
    return f"light-dark({color}, {palette.shade(color, dark=True)})"


@cache
def sheet(name: str) -> str:
    """Panel shields each component from the page's styles, so each kind has a sheet of its own."""
    text = (ASSETS / "styles" / f"{name}.css").read_text("utf-8")
    text += ".scroll-button { display: none; }"  # which every Column has, and would take a cell
    if name == "theme":
        roles = ["paper", "ink", "muted", "faint", "accent", "good", "warn"]
        colors = (f"--{role}: {css_color(getattr(palette, role.upper()))};" for role in roles)
        text += f":host, :root {{ {' '.join(colors)} }}"
    return text


def styled(sheets: str, classes: str = "") -> dict[str, Any]:
    """The parameters that dress a component, in place of Panel's own look."""
    own = {"stylesheets": [*map(sheet, sheets.split())], "css_classes": classes.split()}
    return own | {"margin": 0, "design": Design}


def icon(name: str) -> dict[str, str]:
    """A button's `styles`. Panel's own icons come from the internet."""
    look = "fill='none' stroke='black' stroke-width='1.9' stroke-linecap='round'"
    path = f"<path d='{_ICONS[name]}' {look} stroke-linejoin='round'/>"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'>{path}</svg>"
    return {"--icon": f'url("data:image/svg+xml,{svg}")'}


def button(
    label: str, press: Callable[[], object], classes: str = "", face: str = "", **params: Any
) -> pn.widgets.Button:
    params |= styled("button", classes + (" icon" if face else "")) | {
        "styles": (face and icon(face)) or {}
    }
    return pn.widgets.Button(label=label, on_click=lambda _: press(), **params)


def html(classes: str, text: str = "", sheets: str = "text") -> pn.pane.HTML:
    """Whoever writes `text` escapes what is in it."""
    return pn.pane.HTML(text, disable_math=True, **styled(sheets, classes))


def symbols(label: str) -> str:
    """As HTML, with the B of p_B set low."""
    return re.sub(r"_(\w+)", r"<sub>\1</sub>", escape(label))


def heading(title: str, help: str, tag: str = "span", extra: str = "") -> str:
    """A title with a ? that unfolds `help`."""
    words = escape(title) if tag == "h2" else symbols(title)
    line = f"<{tag} class='title'>{words}</{tag}>{extra}"
    why = f"<span class='why' title='Explain'>?</span></summary><p class='help'>{escape(help)}</p>"
    return f"<details><summary>{line}{why}</details>" if help else f"<header>{line}</header>"


class Made(dict[Hashable, Any]):
    """Components that are kept, since making one costs far more than showing it again."""

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self:
            self[key] = make()
        return self[key]


def change(component: Any, **params: Any) -> None:
    """Set those that differ. A parameter takes time to set even if it stays the same."""
    if news := {name: value for name, value in params.items() if getattr(component, name) != value}:
        component.param.update(news)
