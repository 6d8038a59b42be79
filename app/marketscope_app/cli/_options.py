"""Command-line options derived from the parameters' declarations."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from marketscope.parameters import Parameters
from marketscope_app.export import PICTURE_FORMATS

_HELP = {
    "encoding": "Such as cp932, gb18030, cp949 or cp1254, if names come out garbled.",
    "first_lag": "Where the fit of γ starts, in days.",
    "last_lag": "Where the fit of γ ends, in days.",
}
_FOLDER = click.Path(file_okay=False, path_type=Path)
_FORMAT = click.Choice(PICTURE_FORMATS, case_sensitive=False)

out_option = partial(
    click.option, "--out", show_default=True, type=_FOLDER, help="The folder to write to."
)
format_option = partial(click.option, "--format", show_default=True, type=_FORMAT)


def field_options(kind: type[Parameters], *names: str) -> Callable[[Any], Any]:
    """An option for each of these fields, or for all."""

    def decorate(function: Any) -> Any:
        for name in reversed(names or list(kind.fields())):
            field = kind.fields()[name]
            choices = getattr(field, "options", None)
            look: dict[str, Any] = {"is_flag": True}
            if not isinstance(field.default, bool):
                metavar = "|".join(choices) if choices and len(choices) < 9 else name.upper()
                look = {"type": str, "metavar": metavar, "show_default": field.default != ""}
                look["default"] = field.write(field.default)
            flag = f"--{name.replace('_', '-')}"
            function = click.option(flag, help=_HELP.get(name, field.doc), **look)(function)
        return function

    return decorate
