"""One viewer's dashboard: what they have set, and the frame that shows it."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from secrets import randbelow
from typing import Any

from marketscope.errors import InputError
from marketscope.fields import Whole
from marketscope_app.compute.jobs import explain
from marketscope_app.export import Provenance
from marketscope_app.lessons.trail import LessonTrail, place_of, step_start
from marketscope_app.plots.cards import Card, Note
from marketscope_app.plots.compare import Pinned, shows_pin
from marketscope_app.presets import apply_preset
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Content, Event, View
from marketscope_app.session.controls import Group
from marketscope_app.session.limits import check_limits
from marketscope_app.session.player import Mode, Player


@dataclass(frozen=True, eq=False)
class Frame:
    page: Content
    scenario: Scenario
    view: View
    groups: Sequence[Group]
    mode: Mode | None  # None unless the page can be played and paused
    moving: bool  # whether another frame is due without any request
    pinned: bool
    preset: str  # the one that is in force, unchanged
    notice: str
    address: str
    entry: int  # counts the steps that the browser's Back undoes
    memento: dict[str, Any]  # what `Session.resume` needs beyond the address
    steers: bool = True  # False for a viewer who only watches it


class Session:
    """Only one thread at a time may call it. `pages` has a maker for each page on offer."""

    def __init__(self, pages: Mapping[str, Callable[[], Content]]) -> None:
        self.scenario, self.notice = Scenario(next(iter(pages))), ""
        self._makers = pages
        self._pages: dict[str, Content] = {}
        self._players: dict[str, Player] = {}
        self._pins: dict[str, tuple[Pinned, Provenance]] = {}
        self._origins: dict[str, tuple[Hashable, Provenance]] = {}  # with the job's key, by card
        self._trail, self._entry = LessonTrail(), 0
        self._preset: tuple[Scenario | None, str] = (None, "")
        self._view = View("", [])  # without the pinned run

    @property
    def page(self) -> Content:
        if (name := self.scenario.page) not in self._pages:
            self._pages[name] = self._makers[name]()
        return self._pages[name]

    @property
    def _player(self) -> Player:
        return self._players.setdefault(self.scenario.page, Player())

    def frame(self, budget: float = 0.0) -> Frame:
        """Run on for about `budget` seconds at most, and draw."""
        page, scenario, player = self.page, self.scenario, self._player
        page.playing = player.mode == "playing"
        groups, playback = [], None
        moving, self._view = False, _COMPILING
        try:
            if page.cache.ready(*page.kernels):
                groups, playback = page.controls(scenario), page.playback(scenario)
                if playback:
                    player.advance(page, scenario, playback, budget)
                self._view = page.draw(scenario)
                self._note_origins()
                moving = playback is not None and player.mode != "paused"
        except Exception as error:
            self._view = _failed(error)
        page.cache.tidy()
        view, pinned = self._with_pin(self._view), scenario.page in self._pins
        mode = player.mode if playback and playback.pausable else None
        uploads = [name for each in self._pages.values() for name in each.uploads()]
        own = self._trail.own_link
        memento = {"mode": mode, "uploads": uploads, "pinned": bool(self._pins), "own": own}
        preset = self._preset[1] if self._preset[0] is scenario else ""
        history = self._trail.address(scenario), self._entry, memento
        shown = page, scenario, view, groups
        return Frame(*shown, mode, moving, pinned, preset, self.notice, *history)

    def rest(self, release: bool) -> None:
        """Stop the page's jobs, and if `release`, let go of its memory too."""
        if page := self._pages.get(self.scenario.page):
            page.cache.tidy()
            page.cache.tidy()
            if release:
                page.hide()

    def close(self) -> None:
        self.rest(release=True)
        for page in self._pages.values():
            page.close()

    def open(self, link: str) -> None:
        """Show a link: the first one, or one that the browser's Back or Forward has reached."""
        try:
            scenario = Scenario.from_link(link, step_start)
            same_page = scenario.page == self.scenario.page
            self._adopt(scenario)
        except InputError as error:
            raise InputError(f"The link was not used: {error}") from None
        if same_page:
            self.page.restart()

    def begin(self, scenario: Scenario) -> None:
        """Take a whole scenario, and run it from its start."""
        self._adopt(scenario)
        self._entry += 1
        self._players.clear()
        for page in self._pages.values():
            page.restart()

    def load(self, content: bytes) -> None:
        try:
            self.begin(Scenario.from_toml(content))
        except InputError as error:
            raise InputError(f"The file was not used: {error}") from None

    def preset(self, name: str) -> None:
        self.begin(apply_preset(self.scenario, name))
        self._preset = self.scenario, name

    def resume(self, memento: Mapping[str, Any], reconnected: bool) -> None:
        """Take over from the session that this tab had before it was loaded again."""
        if own := memento.get("own"):
            self._trail.own_link = Scenario.from_link(own).link()
        if not reconnected:
            return
        if memento.get("mode") == "paused":
            self._player.mode = "paused"
            self.page.restart()
        lost = [" The run has started again."] if memento.get("mode") else []
        if memento.get("pinned"):
            lost.append(" The pinned run was lost.")
        if uploads := memento.get("uploads"):
            lost.append(
                f" Your files were lost, so please choose them again: {', '.join(uploads)}."
            )
        self.notice = "The connection is back." + "".join(lost)

    def turn_to(self, page: str) -> None:
        self._move(self.scenario.edit({"page": page}))

    def set(self, path: str, value: Any) -> None:
        section = self.scenario.locate(path)[0]
        try:
            self._move(self.page.adjust(self.scenario, self.scenario.edit({path: value})))
        except InputError as error:
            # On screen a parameter is known by its label. Quotes hold what the viewer typed.
            labels = {name: str(field.label) for name, field in section.fields().items()}
            message = re.sub(r"^\w+(: |\.)", "", str(error))
            words = re.sub(r"'.*'|\w+", lambda word: labels.get(word[0], word[0]), message)
            raise InputError(f"{words}.") from None

    def drag(self, path: str, value: float) -> None:
        """A rule that is dragged too far just stops."""
        whole = isinstance(self.scenario.locate(path)[1], Whole)
        with suppress(InputError):
            self.set(path, round(value) if whole else float(f"{value:.4g}"))

    def act(self, event: Event) -> None:
        if scenario := self.page.act(self.scenario, event):
            self._move(scenario, milestone=event.action == "tap", carry=True)

    def switch_job(self, key: str, on: bool) -> None:
        for card in self._view.cards:
            if card.key == key and card.job:
                self.page.cache.switch(card.job.key, on)

    def transport(self, command: str) -> None:
        page, player = self.page, self._player
        playback = page.cache.ready(*page.kernels) and page.playback(self.scenario)
        if not (playback and playback.pausable):
            return
        if command == "play":
            player.mode = "playing" if player.mode == "paused" else "paused"
        elif command == "fast":
            player.mode = "playing" if player.mode == "fast" else "fast"
        elif command == "step":
            player.mode = "paused"
            page.advance(self.scenario, playback.step)
        else:
            if command == "seed":
                self.set(playback.seed, randbelow(1_000_000))
            page.restart()

    def pin(self) -> None:
        if not self._pins.pop(self.scenario.page, None):
            view, origin = self._still()
            summary = ". ".join(filter(None, [view.clock, "" if view.outdated else view.headline]))
            self._pins[self.scenario.page] = Pinned(self.scenario, view.cards, summary), origin

    def script(self) -> str:
        try:
            return self.page.script(self.scenario)
        except ValueError as error:
            return f"# {error}"

    def to_save(self, key: str) -> tuple[Card, Provenance]:
        """A card, and the parameters and the round that gave its numbers."""
        view, origin = self._still()
        card = self._with_pin(view).card_to_save(key)
        if card.outdated:
            if key not in self._origins:
                raise InputError(
                    f"“{card.title}” is outdated. Save it once it is worked out again."
                )
            origin = self._origins[key][1]
        elif running := [job for job in (card.basis, card.job) if job and not job.done]:
            unfinished = f"Unfinished: {running[0].fraction:.0%} of its computation was done"
            origin = replace(origin, clock=". ".join(filter(None, [origin.clock, unfinished])))
        pinned = self._pins[self.scenario.page][1] if shows_pin(card) else None
        return card, replace(origin, pinned=pinned)

    def _still(self) -> tuple[View, Provenance]:
        """The page with every card at the present round."""
        self.page.playing = False
        view = self._drawn() if self.page.cache.ready(*self.page.kernels) else _COMPILING
        return view, Provenance(self.scenario, view.clock, self.script())

    def _drawn(self) -> View:
        try:
            return self.page.draw(self.scenario)
        except Exception as error:
            return _failed(error)

    def _with_pin(self, view: View) -> View:
        pin = self._pins.get(self.scenario.page)
        return replace(view, cards=pin[0].beside(self.scenario, view.cards)) if pin else view

    def _note_origins(self) -> None:
        """Remember what made each result, for when it outlasts its parameters."""
        known, origin, self._origins = self._origins, None, {}
        for card in self._view.cards:
            if not card.basis:
                continue
            if card.key in known and (card.outdated or known[card.key][0] == card.basis.key):
                self._origins[card.key] = known[card.key]
            elif not card.outdated:
                origin = origin or Provenance(self.scenario, self._view.clock, self.script())
                self._origins[card.key] = card.basis.key, origin

    def _move(self, scenario: Scenario, milestone: bool = False, carry: bool = False) -> None:
        """Go where the viewer asked. With `carry`, another page keeps a lesson's parameters."""
        before = self.scenario
        self._adopt(self._trail.follow(before, scenario, carry))
        moved = (before.page, place_of(before)) != (self.scenario.page, place_of(self.scenario))
        self._entry += milestone or moved

    def _adopt(self, scenario: Scenario) -> None:
        check_limits(scenario)
        if scenario.page not in self._makers:
            raise InputError(f"{scenario.page.capitalize()} is a page of the whole dashboard.")
        if scenario.page != self.scenario.page:
            self.rest(release=True)
            self._origins = {}
        if place_of(scenario) != place_of(self.scenario):
            self._pins.pop("learn", None)
            self._players.pop("learn", None)
        self._trail.note(self.scenario, scenario)
        self.scenario = scenario


def _failed(error: Exception) -> View:
    failure = Note(key="error", title="No result", text=explain(error), width=12, rows=0)
    return View("These parameters give no result.", [failure])


_WAIT = "This takes a little while, the first time only. The page starts by itself."
_COMPILING = View(
    "", [Note(key="wait", title="Compiling the models for this computer", text=_WAIT, width=12)]
)
