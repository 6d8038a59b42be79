"""What a page shows: plain Python that turns a scenario into controls and cards.

Each viewer has their own instance. Its methods are called one at a time, off the event loop. A
`ValueError` from any of them is shown to the viewer.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from marketscope.errors import InputError
from marketscope_app.compute.jobs import Progress
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.compute.warm_ups import WarmUp
from marketscope_app.plots.cards import Card
from marketscope_app.scenario import Scenario
from marketscope_app.session.controls import Group


@dataclass(frozen=True)
class View:
    headline: str  # one sentence on the present state
    cards: Sequence[Card]
    facts: Mapping[str, float | str] = field(default_factory=dict)  # what lessons can check
    clock: str = ""  # how far a live page has run
    basis: Progress[Any] | None = None  # the job whose `latest` the headline tells of
    failure: str = ""  # why the page lacks its main result, if it does

    def __post_init__(self) -> None:
        for key, count in Counter(card.key for card in self.cards).items():
            if count > 1:
                raise KeyError(f"{count} cards have the key {key!r}")

    @property
    def outdated(self) -> bool:
        """Whether the headline and the facts are for earlier settings."""
        return bool(self.basis and self.basis.outdated)

    def card(self, key: str) -> Any:
        return {card.key: card for card in self.cards}[key]

    def card_to_save(self, key: str) -> Any:
        if all(card.key != key for card in self.cards):
            raise InputError("That card is no longer on show, so it can't be saved.")
        return self.card(key)


@dataclass(frozen=True)
class Playback:
    """How a live page runs, in its own steps (rounds or days)."""

    per_second: float
    seed: str  # the path that New seed changes
    settled: int  # how far `marketscope run` goes
    step: int = 1
    pausable: bool = True  # False where the page keeps time itself, and has no Play or Restart


@dataclass(frozen=True)
class Event:
    """A button, menu or upload; or the pointer on the plot `card`.

    "tap" and "hover" carry (x, y), and "zoom" carries (x0, x1, y0, y1). A value of None means that
    the pointer left, or that the zoom was reset.
    """

    action: str
    value: Any = None
    card: str = ""


class Content:
    key: ClassVar[str]  # the page's name in links
    kernels: ClassVar[Sequence[WarmUp]] = ()  # the page says "compiling" until these have run
    later_kernels: ClassVar[Sequence[WarmUp]] = ()  # used only once `cache.ready` says so
    equations: Sequence[tuple[str, str]] = ()  # a sentence, and its LaTeX

    cache: ResultCache
    files_given = 0  # by the viewer, ever: results and pins can outlast a file
    playing = False  # only while frames follow one another may a card lag behind the run

    @classmethod
    def card_keys(cls, scenario: Scenario) -> list[str]:
        """The cards that a lesson may borrow."""
        return []

    def controls(self, scenario: Scenario) -> list[Group]:
        raise NotImplementedError

    def draw(self, scenario: Scenario) -> View:
        """Called for every frame: get all that is unchanged, series too, from `self.cache`."""
        raise NotImplementedError

    def script(self, scenario: Scenario) -> str:
        """A few lines of Python that give the numbers on show."""
        raise NotImplementedError

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        """Respond to an event. A scenario that is returned takes the place of the present one."""
        return None

    def adjust(self, before: Scenario, after: Scenario) -> Scenario:
        """A control has made `after` of `before`: change whatever must go with that."""
        return after

    def uploads(self) -> list[str]:
        """The names of the viewer's files that the page holds."""
        return []

    def playback(self, scenario: Scenario) -> Playback | None:
        """None unless the page is live."""
        return None

    def advance(self, scenario: Scenario, steps: int) -> None:
        """Run a live page on."""

    def settle(self, scenario: Scenario, steps: int | None) -> None:
        """Run on for `steps`, or with None for as long as that takes, if the page is live."""
        if playback := self.playback(scenario):
            self.advance(scenario, playback.settled if steps is None else steps)

    def restart(self) -> None:
        """Take a live page back to its start."""

    def hide(self) -> None:
        """The page is out of sight: let go of anything large that can be made again."""

    def close(self) -> None:
        """The viewer has gone: give back whatever counts against the server's limits."""
