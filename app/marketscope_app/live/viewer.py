"""One viewer's dashboard: takes their messages in order and makes their next frame."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from secrets import randbelow
from typing import Any

from marketscope.errors import InputError
from marketscope.fields import Whole
from marketscope_app.compute.bench import LiveBench
from marketscope_app.compute.jobs import explain
from marketscope_app.export import Provenance, card_file
from marketscope_app.live.limits import check_limits
from marketscope_app.live.player import Player
from marketscope_app.live.room import Room
from marketscope_app.live.sidebar import describe_groups
from marketscope_app.live.uploads import Receiver
from marketscope_app.live.wire import Changes
from marketscope_app.pages import page_type
from marketscope_app.pages.base import Event, Page, View
from marketscope_app.pages.controls import Group, Upload
from marketscope_app.plots.cards import Card, Figure, Note
from marketscope_app.plots.compare import Pinned
from marketscope_app.presets import apply_preset
from marketscope_app.scenario import MAX_BYTES, Scenario

Message = dict[str, Any]


class Viewer:
    """A message of type "x" goes to `on_x`. Only one thread at a time may call a viewer."""

    def __init__(self, room: Room, wake: Callable[[], None]) -> None:
        self.scenario = Scenario()
        self.moving = False  # whether another frame is due without any message
        self._room, self._wake = room, wake
        self._pages: dict[str, Page] = {}
        self._benches: dict[str, LiveBench] = {}
        self._players: dict[str, Player] = {}
        self._pins: dict[str, Pinned] = {}
        self._view = View("", [])
        self._cards: Sequence[Card] = []
        self._groups: list[Group] = []
        self._described: tuple[Scenario | None, list[Group]] = (None, [])
        self._changes = Changes()
        self._receiver = Receiver()
        self._outbox: list[Message] = []
        self._exporting = False

    def frame(self, messages: Sequence[Message], budget: float) -> Message:
        """What the browser needs in order to show the state after `messages`."""
        for message in messages:
            try:
                getattr(self, f"on_{message['type']}")(message)
            except Exception as error:
                self._outbox.append({"notice": explain(error)})
                self._described = (None, [])
                self._changes.forget("groups")
        state = self._draw(budget)
        self._benches[self.scenario.page].tidy()
        if self._described[0] is not self.scenario or self._described[1] != self._groups:
            state |= {
                "page": self.scenario.page,
                "link": self.scenario.link(),
                "groups": describe_groups(self._groups, self.scenario),
            }
            self._described = (self.scenario, self._groups)
        state |= {"headline": self._view.headline, "clock": self._view.clock}
        state["pinned"] = self.scenario.page in self._pins
        outbox = [self._outbox.pop(0) for _ in range(len(self._outbox))]
        cards = self._changes.cards(self._cards)
        return {**self._changes.state(state), "cards": cards, "outbox": outbox}

    def start_afresh(self) -> None:
        """A frame was lost: hold still, and send everything with the next."""
        self.moving = False
        self._changes, self._described = Changes(), (None, [])

    def rest(self, release: bool) -> None:
        """Stop the page's jobs, and if `release`, let go of its memory too."""
        self.moving = False
        if bench := self._benches.get(self.scenario.page):
            bench.tidy()
            bench.tidy()
            if release:
                self.page.hide()

    @property
    def page(self) -> Page:
        name = self.scenario.page
        if name not in self._pages:
            self._benches[name] = LiveBench(self._room.scheduler, self._room.compiler, self._wake)
            self._players[name] = Player()
            self._pages[name] = page_type(name)(self._benches[name])
        return self._pages[name]

    def _draw(self, budget: float) -> Message:
        page, scenario = self.page, self.scenario
        player = self._players[scenario.page]
        compiled = page.bench.ready(*page.kernels)
        self.moving, playback = False, None
        page.playing = player.mode == "playing"
        try:
            self._groups = page.controls(scenario) if compiled else []
            playback = page.playback(scenario) if compiled else None
            if playback:
                player.advance(page, scenario, playback, budget)
            self._view = page.draw(scenario) if compiled else View("", [])
            self.moving = playback is not None and player.mode != "paused"
        except Exception as error:
            failure = Note(key="error", title="No result", text=explain(error), width=12, rows=0)
            self._view = View("These parameters give no result.", [failure])
        pinned = self._pins.get(scenario.page)
        self._cards = pinned.beside(scenario, self._view.cards) if pinned else self._view.cards
        return {"mode": playback and player.mode, "compiling": not compiled}

    def _adopt(self, scenario: Scenario) -> None:
        check_limits(scenario)
        if scenario.page != self.scenario.page:
            self.rest(release=True)
            self._changes = Changes()
        self.scenario = scenario

    def _begin(self, scenario: Scenario) -> None:
        """Take a whole scenario, and run it from its start."""
        self._adopt(scenario)
        for name, page in self._pages.items():
            page.restart()
            self._players[name] = Player()

    def _card(self, key: str) -> Card | None:
        return next((card for card in self._cards if card.key == key), None)

    def on_open(self, message: Message) -> None:
        try:
            self._begin(Scenario.from_link(message["link"]))
        except InputError as error:
            raise InputError(f"The link was not used: {error}") from None

    def on_set(self, message: Message) -> None:
        path, value = message["path"], message["value"]
        if message.get("dragged"):
            # A rule that is dragged too far just stops.
            whole = isinstance(self.scenario.locate(path)[1], Whole)
            with suppress(InputError):
                self._adopt(self.scenario.edit({path: round(value) if whole else value}))
        else:
            self._adopt(self.scenario.edit({path: value}))

    def on_preset(self, message: Message) -> None:
        self._begin(apply_preset(self.scenario, message["name"]))

    def on_act(self, message: Message) -> None:
        self._act(Event(message["action"], message.get("value"), message.get("card", "")))

    def _act(self, event: Event) -> None:
        if scenario := self.page.act(self.scenario, event):
            self._adopt(scenario)

    def on_job(self, message: Message) -> None:
        if (card := self._card(message["card"])) and card.job:
            self._benches[self.scenario.page].switch(card.job.key, message["on"])

    def on_transport(self, message: Message) -> None:
        page, command = self.page, message["command"]
        playback = page.bench.ready(*page.kernels) and page.playback(self.scenario)
        if not playback:
            return
        player = self._players[self.scenario.page]
        if command == "play":
            player.mode = "playing" if player.mode == "paused" else "paused"
        elif command == "fast":
            player.mode = "playing" if player.mode == "fast" else "fast"
        elif command == "step":
            player.mode = "paused"
            page.advance(self.scenario, playback.step)
        else:
            if command == "seed":
                self._adopt(self.scenario.edit({playback.seed: randbelow(1_000_000)}))
            page.restart()

    def on_pin(self, message: Message) -> None:
        if not self._pins.pop(self.scenario.page, None):
            summary = ". ".join(filter(None, [self._view.clock, self._view.headline]))
            self._pins[self.scenario.page] = Pinned(self.scenario, self._view.cards, summary)

    def on_equations(self, message: Message) -> None:
        self._outbox.append({"equations": self.page.equations})

    def on_script(self, message: Message) -> None:
        self._outbox.append({"script": self.page.script(self.scenario)})

    def on_save(self, message: Message) -> None:
        self._outbox.append({"file": "scenario.toml", "content": self.scenario.toml().encode()})

    def on_download(self, message: Message) -> None:
        card = self._card(message["card"])
        if card is None:
            return
        if self._exporting:
            raise InputError("The last download is still being drawn; try again in a moment.")
        if isinstance(card, Figure) and message.get("zoom"):
            card = card.zoomed(*message["zoom"])
        try:
            script = self.page.script(self.scenario)
        except ValueError as error:
            script = str(error)
        self._exporting = True
        origin = Provenance(self.scenario, self._view.clock, script)
        self._room.exports.submit(partial(self._export, card, message["format"], origin))

    def _export(self, card: Card, suffix: str, origin: Provenance) -> None:
        try:
            name = f"{origin.scenario.page}-{card.key}.{suffix}"
            self._outbox.append({"file": name, "content": card_file(card, suffix, origin)})
        except Exception as error:
            self._outbox.append({"notice": explain(error)})
        self._exporting = False
        self._wake()

    def on_upload(self, message: Message) -> None:
        action = message["action"]
        controls = (control for group in self._groups for control in group.controls)
        limits = {each.action: each.limit for each in controls if isinstance(each, Upload)}
        content = None
        with suppress(KeyError):  # the page was left halfway through
            content = self._receiver.add(message, {**limits, "scenario": MAX_BYTES}[action])
        if content is None:
            return
        if action != "scenario":
            self._act(Event(action, (str(message["name"])[:200], content)))
            return
        try:
            self._begin(Scenario.from_toml(content))
        except InputError as error:
            raise InputError(f"The file was not used: {error}") from None
