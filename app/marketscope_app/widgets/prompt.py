"""A box to type in, with the button that sends it."""

import asyncio
from collections.abc import Callable
from typing import Any

import panel as pn

from marketscope_app.widgets.look import styled

_DEBOUNCE = 0.08  # seconds; Panel holds typed text back for 50 ms, but not a click


def prompt(label: str, submit: str, send: Callable[[str], Any]) -> pn.Row:
    """Enter sends it too. `send` may be a coroutine function."""
    box = pn.widgets.TextInput(label=label, placeholder=label, max_length=200, **styled("input"))

    async def pressed(event: Any) -> None:
        await asyncio.sleep(_DEBOUNCE)
        if asyncio.iscoroutine(sent := send(str(box.value_input))):
            await sent

    box.param.watch(pressed, "enter_pressed")
    go = pn.widgets.Button(label=submit, on_click=pressed, **styled("button", "primary"))
    return pn.Row(box, go, **styled("control", "prompt"))
