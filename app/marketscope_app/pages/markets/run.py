"""A population that follows the sliders."""

from typing import Any

from marketscope import fragmentation as fr
from marketscope_app.pages.changes import ChangeLog


class SteeredRun:
    def __init__(self, model: fr.Model, run: fr.Run) -> None:
        self.simulation = fr.Simulation(model, run.traders, run.seed)
        self.changes = ChangeLog(drag=150)
        self._first = model
        self._shape = _shape(model, run)

    def steer(self, model: fr.Model, run: fr.Run) -> bool:
        """Go on with `model`; or return False, if that takes a new population."""
        simulation = self.simulation
        if _shape(model, run) != self._shape:
            return False
        if not simulation.rounds:
            self._first = model
        elif model is not simulation.model:
            self.changes.note(simulation.rounds, simulation.model, model)
        simulation.model = model
        return True

    def script(self) -> str:
        """The Python that leaves `sim` exactly where this run stands."""
        simulation = self.simulation
        lines = [
            f"from marketscope import fragmentation as fr\n\nmodel = fr.{self._first!r}",
            f"sim = fr.Simulation(model, traders={simulation.traders}, seed={simulation.seed})",
        ]
        for start, end, changes in self.changes.stretches(simulation.rounds, "model"):
            lines += [f"sim.advance({end - start})"] * (end > start) + changes
        return "\n".join([*lines, "print(sim.loyalty(), sim.loyalty_times())  # also sim.history"])


def _shape(model: fr.Model, run: fr.Run) -> tuple[Any, ...]:
    return model.markets, model.classes, model.sizes, run.traders, run.seed
