"""Command-line options derived from the parameters' declarations."""

from collections.abc import Callable
from typing import Any

import click

from marketscope.parameters import Parameters

_HELP = {
    "first_lag": "Where the fit of γ starts, in days.",
    "last_lag": "Where the fit of γ ends, in days.",
}


def field_options(kind: type[Parameters], *names: str) -> Callable[[Any], Any]:
    """An option for each of these fields, or for all."""

    def decorate(function: Any) -> Any:
        for name in reversed(names or list(kind.fields())):
            field = kind.fields()[name]
            choices = getattr(field, "options", None)
            look: dict[str, Any] = {"is_flag": True}
            if not isinstance(field.default, bool):
                metavar = "|".join(choices) if choices else name.upper()
                look = {"type": str, "metavar": metavar, "show_default": field.default != ""}
                look["default"] = field.write(field.default)
            flag = f"--{name.replace('_', '-')}"
            function = click.option(flag, help=_HELP.get(name, field.doc), **look)(function)
        return function

    return decorate
