"""A tab's place on the server: where its requests go, and where its frames come from."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from marketscope_app.compute.result_cache import LiveResultCache
from marketscope_app.export import Provenance
from marketscope_app.plots.cards import Card
from marketscope_app.session.content import Content, Event
from marketscope_app.session.server_state import Role, server_state
from marketscope_app.session.session import Frame, Session

Pages = Mapping[str, Callable[..., Content]]


class LiveSession(Session):
    """Its jobs run on the server. Whoever holds it sets `wake`, to hear of their news."""

    def __init__(self, pages: Pages, wake: Callable[[], None]) -> None:
        super().__init__({name: partial(self._make, kind) for name, kind in pages.items()})
        self.wake = wake

    def _make(self, kind: Callable[..., Content]) -> Content:
        return kind(LiveResultCache(server_state().scheduler, server_state().compiler, self._woken))

    def _woken(self) -> None:
        self.wake()


class Seat:
    """This one has a session to itself. One thread at a time may call it, but any may `wake` it."""

    def __init__(self, pages: Pages) -> None:
        self.session = LiveSession(pages, self.wake)
        self.on_wake: Callable[[], None] = lambda: None

    @property
    def role(self) -> Role:
        return "alone"

    def wake(self) -> None:
        self.on_wake()

    def notify(self, words: str) -> None:
        self.session.notice = words

    def do(self, action: Callable[..., object], *args: Any) -> None:
        """`action(session, *args)`, which changes the session."""
        action(self.session, *args)

    def ask(self, question: Callable[..., Any], *args: Any) -> Any:
        """`question(session, *args)`, of the session on show, which stays as it is."""
        return question(self.session, *args)

    def open(self, link: str) -> None:
        self.do(Session.open, link)

    def resume(self, memento: Mapping[str, Any], reconnected: bool) -> None:
        self.do(Session.resume, memento, reconnected)

    def act(self, event: Event) -> None:
        self.do(Session.act, event)

    def to_save(self, key: str) -> tuple[Card, Provenance]:
        return self.ask(Session.to_save, key)

    def frame(self, budget: float) -> Frame:
        return self.session.frame(budget)

    def close(self) -> None:
        self.session.close()
