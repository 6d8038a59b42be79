"""A population that follows the sliders, and remembers each change so that it can be replayed."""

from typing import Any

from marketscope import fragmentation as fr

MAX_CHANGES = 20_000
_SAME_DRAG = 150  # rounds within which changes to one parameter share a mark
_SYMBOLS = {"theta": "θ", "beta": "β", "p_buy": "p_B", "delta": "δ"}


class SteeredRun:
    def __init__(self, model: fr.Model, run: fr.Run) -> None:
        self.simulation = fr.Simulation(model, run.traders, run.seed)
        self.marks: list[tuple[int, str]] = []  # the round of a change, and the parameter's symbol
        self._first = model
        self._shape = _shape(model, run)
        self._changes: list[tuple[int, dict[str, Any]]] = []

    def steer(self, model: fr.Model, run: fr.Run) -> bool:
        """Go on with `model`; or return False, if that takes a new population."""
        simulation = self.simulation
        if _shape(model, run) != self._shape:
            return False
        if model is simulation.model:
            return True
        before = simulation.model.values()
        changed = {name: new for name, new in model.values().items() if new != before[name]}
        simulation.model = model
        if not simulation.rounds:
            self._first = model
        elif changed:
            self._note(simulation.rounds, changed)
        return True

    def _note(self, rounds: int, changed: dict[str, Any]) -> None:
        if len(self._changes) <= MAX_CHANGES:
            self._changes.append((rounds, changed))
        symbol = ", ".join(_SYMBOLS.get(name, name.replace("sigma", "σ")[:3]) for name in changed)
        if self.marks and self.marks[-1][1] == symbol and rounds - self.marks[-1][0] < _SAME_DRAG:
            self.marks.pop()
        self.marks = [*self.marks[-29:], (rounds, symbol)]

    def script(self) -> list[str]:
        """The lines of Python that leave `sim` exactly where this run stands."""
        if len(self._changes) > MAX_CHANGES:
            raise ValueError(f"A run with over {MAX_CHANGES:,} changes can't be replayed; restart.")
        simulation, done = self.simulation, 0
        lines = [
            f"model = fr.{self._first!r}",
            f"sim = fr.Simulation(model, traders={simulation.traders}, seed={simulation.seed})",
        ]
        for rounds, changed in [*self._changes, (simulation.rounds, {})]:
            lines += [f"sim.advance({rounds - done})"] * (rounds > done)
            lines += [f"model.{name} = {value!r}" for name, value in changed.items()]
            done = rounds
        return lines


def _shape(model: fr.Model, run: fr.Run) -> tuple[Any, ...]:
    return model.markets, model.classes, model.sizes, run.traders, run.seed
