"""The strip below the header that says where a tab stands in its class."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import panel as pn

from marketscope_app.classroom.seat import ClassSeat, Standing
from marketscope_app.scenario import GAME
from marketscope_app.session.feed import Feed
from marketscope_app.session.session import Session
from marketscope_app.shell.class_dialogs import ANSWERS, ClassDialogs
from marketscope_app.widgets.files import download
from marketscope_app.widgets.look import Made, button, change, html, styled


class ClassBar:
    def __init__(self, feed: Feed, seat: ClassSeat, dialogs: ClassDialogs) -> None:
        self._feed, self._seat, self._dialogs = feed, seat, dialogs
        self._shown: Standing | None = None
        self._made = Made()
        self.layout = pn.Row(visible=False, **styled("class", "class-bar"))

    def show(self) -> None:
        if (standing := self._seat.standing) == self._shown:
            return
        self._shown = standing
        if standing:
            words = self._made.once("", partial(html, "standing"))
            change(words, object=f"<p>{escape(_in_words(standing))}</p>")
            change(self.layout, objects=[words, *self._buttons(standing)])
        change(self.layout, visible=bool(standing))

    def _buttons(self, standing: Standing) -> list[Any]:
        seat, dialogs, queue = self._seat, self._dialogs, self._feed.queue
        if standing.role == "alone":
            return [self._button("Back to the class", partial(queue, seat.follow), "primary")]
        if standing.role == "following":
            explore = self._button("Explore", partial(queue, seat.explore))
            return [self._button("Nickname", dialogs.open), explore]
        files = []
        if (private := standing.files_private) is not None:
            label = "Show my files to the class" if private else "Hide my files"
            files.append(self._button(label, partial(queue, seat.show_files, private), "primary"))
        return [
            *files,
            self._button("Invite", dialogs.open),
            self._button("Market game", partial(self._feed.request, Session.turn_to, GAME)),
            self._button("Nicknames", partial(pn.state.execute, dialogs.nicknames)),
            self._made.once(
                "answers", partial(download, *ANSWERS, dialogs.answers, self._feed.notify, "small")
            ),
            self._button("End class", dialogs.end),
        ]

    def _button(self, label: str, press: Callable[[], object], classes: str = "") -> Any:
        return self._made.once(label, partial(button, label, press, f"small {classes}"))


def _in_words(standing: Standing) -> str:
    if count := standing.attendance:
        exploring = f", {count.exploring} exploring" if count.exploring else ""
        return f"Class {standing.code} · {count.following} following{exploring}"
    if standing.role == "following":
        return f"Following as {standing.name}"
    return standing.news or "On your own"
