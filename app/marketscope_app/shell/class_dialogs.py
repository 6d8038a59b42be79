"""The dialogs of a live class: starting or joining one, its invitation, nicknames, and its end."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import panel as pn
import segno

from marketscope.errors import InputError
from marketscope_app.classroom.directory import directory
from marketscope_app.classroom.members import MAX_NICKNAME
from marketscope_app.classroom.seat import ClassSeat
from marketscope_app.scenario import CLASS_KEY
from marketscope_app.session.feed import Feed
from marketscope_app.shell.browser import Browser
from marketscope_app.shell.dialogs import Dialogs
from marketscope_app.shell.reach import Reach, reach
from marketscope_app.widgets.files import download
from marketscope_app.widgets.look import button, html, styled
from marketscope_app.widgets.prompt import prompt

ANSWERS = "Save answers", "answers.csv"
_START = "Lecturers: your class follows your page, votes in lessons and plays the market game."
_NICKNAME = (
    f"A nickname is optional, and has at most {MAX_NICKNAME} characters. It shows on the game's "
    "scoreboard, and beside your answers in the lecturer's file."
)
_UNSAVED = "The answers have not been saved. They are kept nowhere else, and go with the class."
_END = "Students keep their pages, but no longer follow you. The code stops working."


class ClassDialogs:
    def __init__(self, feed: Feed, seat: ClassSeat, dialogs: Dialogs, browser: Browser) -> None:
        self._feed, self._seat, self._dialogs, self._browser = feed, seat, dialogs, browser
        self._address = ""  # for students, if the lecturer has typed one

    def open(self) -> None:
        """The one that suits this tab."""
        standing = self._seat.standing
        if not standing:
            self._start_or_join()
        elif standing.role == "leading":
            self._invite(standing.code)
        else:
            self._rename(standing.code)

    def _start_or_join(self) -> None:
        async def start(event: Any) -> None:
            # The dialog stays open: the browser's word that it had closed could come too late.
            await attempt(self._seat.start, then=lambda: self._invite(self._seat.live_class.code))

        attempt, failure = self._attempts()
        own = directory().led_by(self._seat.browser)
        begin = button("Back to your class" if own else "Start a class", lambda: None, "primary")
        begin.on_click(start)
        code = prompt("The class's code", "Join", partial(attempt, self._seat.join))
        parts = _words("Students: type the code that your lecturer shows."), code, failure
        self._dialogs.open("A live class", *parts, _words(_START), begin)

    def _invite(self, code: str) -> None:
        def readdress(typed: str) -> None:
            typed = typed.strip().partition("?")[0]
            self._address = typed if "://" in typed or not typed else f"http://{typed}"
            self._invite(code)

        typed = self._address
        found = Reach([typed]) if typed else reach(self._browser.address, self._seat.peer)
        address, *others = found.addresses
        parts = [_words(found.problem, "failure")] if found.problem else []
        parts += [html("command", f"<p>{escape(found.command)}</p>")] if found.command else []
        parts.append(html("invitation", _invitation(address, code)))
        parts += [_words(f"On other networks: {', '.join(others)}", "note")] if others else []
        other = prompt("Another address for students", "Use it", readdress)
        self._dialogs.open("Join the class", *parts, other)

    def _rename(self, code: str) -> None:
        seat, (attempt, failure) = self._seat, self._attempts()
        box = prompt("Nickname", "Save", partial(attempt, seat.rename))
        leave = button("Leave the class", partial(self._finish, seat.leave), "action")
        self._dialogs.open(f"Class {code}", _words(_NICKNAME), box, failure, leave)

    async def nicknames(self) -> None:
        async def remove(number: int, event: Any) -> None:
            await self._feed.call(self._seat.remove_nickname, number)
            await self.nicknames()

        rows = []
        for number, nickname in (await self._feed.call(self._seat.nicknames)).items():
            rows.append(each := button(nickname, lambda: None, "action", "close"))
            each.on_click(partial(remove, number))
        words = "Press one to remove it. That student then goes without."
        listing = pn.Row(*rows, **styled("", "choices"))
        self._dialogs.open("Nicknames", _words(words if rows else "Nobody has one."), listing)

    async def answers(self) -> bytes:
        return await self._feed.call(self._seat.answers)

    def end(self) -> None:
        async def save() -> bytes:
            content = await self.answers()
            warning.visible = False
            return content

        def finish() -> None:
            if live.unsaved and not warning.visible:  # a vote has come meanwhile
                self.end()
            else:
                self._finish(self._seat.end)

        live, warning = self._seat.live_class, _words(_UNSAVED, "failure")
        warning.visible = live.unsaved
        ways: list[Any] = []
        if warning.visible:
            ways.append(download(*ANSWERS, save, self._feed.notify, "primary"))
        ways.append(button("End the class", finish, "action"))
        ways.append(button("Keep it", self._dialogs.close, "action"))
        row = pn.Row(*ways, **styled("", "choices"))
        self._dialogs.open("End the class?", warning, _words(_END), row)

    def _finish(self, work: Callable[[], None]) -> None:
        self._dialogs.close()
        self._feed.queue(work)

    def _attempts(self) -> tuple[Callable[..., Any], pn.pane.HTML]:
        """A way to try something and `then` go on, or else to say in a pane what was wrong."""
        failure = html("words")

        async def attempt(
            work: Callable[..., None], *args: Any, then: Callable[[], None] = self._dialogs.close
        ) -> None:
            try:
                await self._feed.call(work, *args)
            except InputError as error:
                failure.object = f"<p class='failure' role='alert'>{escape(str(error))}</p>"
            else:
                then()

        return attempt, failure


def _words(text: str, look: str = "") -> pn.pane.HTML:
    return html("words", f"<p class='{look}'>{escape(text)}</p>")


def _invitation(address: str, code: str) -> str:
    link = f"{address}?{CLASS_KEY}={code}"
    picture = segno.make_qr(link).svg_data_uri(scale=8, light="white", border=3)
    return f"""<section><img src="{picture}" alt="A QR code of the link"><div>
        <p>Scan this, or open</p><p class='link'>{escape(link)}</p>
        <p>or press <b>Class</b> in the dashboard, and type</p><p class='code'>{code}</p>
        </div></section>"""
