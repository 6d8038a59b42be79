"""A population that follows the sliders, and what the pages that show one have in common."""

import time
from typing import Any, Generic, TypeVar

from marketscope import fragmentation as fr
from marketscope.fragmentation.auction.warm_up import warm_up as auction_kernels
from marketscope_app.pages.base import Page
from marketscope_app.pages.changes import ChangeLog
from marketscope_app.scenario import Scenario

KEPT_WHILE_HIDDEN = 100_000  # traders; a few megabytes


class SteeredRun:
    def __init__(self, scenario: Scenario) -> None:
        model, run = scenario[fr.Model], scenario[fr.Run]
        self.simulation = fr.Simulation(model, run.traders, run.seed)
        self.changes = ChangeLog(drag=150, model="model")
        self._first = model
        self._shape = _shape(scenario)

    def fits(self, scenario: Scenario) -> bool:
        """Whether this population can go on in that scenario."""
        return _shape(scenario) == self._shape

    def steer(self, scenario: Scenario) -> None:
        simulation, model = self.simulation, scenario[fr.Model]
        if not simulation.rounds:
            self._first = model
        elif model is not simulation.model:
            self.changes.note(simulation.rounds, simulation.model, model)
        simulation.model = model

    def advance(self, rounds: int) -> None:
        self.simulation.advance(rounds)

    def script(self) -> str:
        """The Python that leaves `sim` exactly where this run stands."""
        simulation = self.simulation
        lines = [
            f"from marketscope import fragmentation as fr\n\nmodel = fr.{self._first!r}",
            f"sim = fr.Simulation(model, traders={simulation.traders}, seed={simulation.seed})",
        ]
        for start, end, changes in self.changes.stretches(simulation.rounds):
            if end > start:
                lines.append(f"sim.advance({end - start})")
            lines += changes
        return "\n".join(lines)


def _shape(scenario: Scenario) -> tuple[Any, ...]:
    model, run = scenario[fr.Model], scenario[fr.Run]
    return model.markets, model.classes, model.sizes, run.traders, run.seed


Run = TypeVar("Run", bound=SteeredRun)


class PopulationPage(Page, Generic[Run]):
    kernels = (auction_kernels,)
    run_type: type[Run]

    _run: Run | None = None
    _frames = _grown = 0

    def advance(self, scenario: Scenario, steps: int) -> None:
        self._steered(scenario).advance(steps)

    def restart(self) -> None:
        self._run = None

    def hide(self) -> None:
        if self._run and self._run.simulation.traders > KEPT_WHILE_HIDDEN:
            self.restart()

    def _steered(self, scenario: Scenario) -> Run:
        if not (self._run and self._run.fits(scenario)):
            self._run = None  # so that two large populations never exist at once
            self._run = self.run_type(scenario)
        self._run.steer(scenario)
        return self._run

    def _trend_moment(self, rounds: int, end: int) -> tuple[bool, int]:
        """While the run plays, every fourth frame looks whether lines have grown a few pixels."""
        self._frames += 1
        self._grown = self._grown if self._frames % 4 else rounds * 160 // end
        return self.playing, self._grown if self.playing else rounds

    def _reading_moment(self, rounds: int, seconds: float = 1) -> tuple[bool, int]:
        """Numbers that changed with every frame couldn't be read."""
        return self.playing, int(time.monotonic() / seconds) if self.playing else rounds
