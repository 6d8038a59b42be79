"""What opens over a page: its equations, its link, its Python, and a file to load."""

from html import escape
from typing import Any

import panel as pn

from marketscope_app.scenario import MAX_BYTES
from marketscope_app.session.feed import Feed
from marketscope_app.session.session import Session
from marketscope_app.widgets.files import FileDrop
from marketscope_app.widgets.look import button, heading, html, styled

EXTENSIONS = "filedropper", "katex", "modal"  # of Panel

# The clipboard API is missing over plain HTTP, which is how a classroom connects.
_COPY = """
const put = (copy) => (copy.clipboardData.setData("text/plain", box.value), copy.preventDefault())
document.addEventListener("copy", put, { once: true })
if (document.execCommand("copy")) cb_obj.origin.label = "Copied"
"""


class Dialogs:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self.modal = pn.Modal(**styled("dialog"))

    def equations(self) -> None:
        parts: list[Any] = []
        for words, latex in self._feed.frame.page.equations if self._feed.frame else ():
            formula = pn.pane.LaTeX(f"$\\displaystyle {latex}$", **styled("", "formula"))
            parts += [html("words", heading(words, "")), formula]
        self.open("Equations", *parts or [html("words", "There are no equations here yet.")])

    def text(self, title: str, text: str) -> None:
        rows = min(22, text.count("\n") + 2 + len(text) // 90)
        look = {"rows": rows, "max_length": len(text), **styled("input", "code")}
        box = pn.widgets.TextAreaInput(label=title, value=text, **look)
        copy = button("Copy", lambda: None, "primary")
        copy.js_on_click(args={"box": box}, code=_COPY)
        self.open(title, box, copy)

    async def script(self) -> None:
        self.text("Python for these numbers", await self._feed.ask(Session.script))

    def load(self) -> None:
        def take(name: str, content: bytes) -> None:
            self.close()
            self._feed.request(Session.load, content)

        def refuse(reason: str) -> None:
            self.close()
            self._feed.notify(reason)

        self.open("Load a scenario file", FileDrop(MAX_BYTES, take, refuse))

    def open(self, title: str, *parts: Any) -> None:
        top = html("heading", f"<h2>{escape(title)}</h2>")
        self.modal[:] = [pn.Column(top, *parts, **styled("dialog", "sheet"))]
        self.modal.open = True

    def close(self) -> None:
        self.modal.open = False
