"""A population whose markets adapt, open and close as the sidebar says."""

from marketscope.errors import InputError
from marketscope_app.pages.auction.run import SteeredRun
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Rivalry


class ContestedRun(SteeredRun):
    def __init__(self, scenario: Scenario) -> None:
        super().__init__(scenario)
        self._rivalry: Rivalry | None = None
        self._opening: list[float] = []  # the round from which each market is open

    def steer(self, scenario: Scenario) -> None:
        super().steer(scenario)
        rivalry, simulation = scenario[Rivalry], self.simulation
        if rivalry is self._rivalry:
            return
        markets = simulation.model.markets
        self._opening = opening_rounds(rivalry, markets)
        if repr(policies := rivalry.policies(markets)) != repr(list(simulation.policies)):
            simulation.policies = policies
            listed = ", ".join(f"fr.{policy!r}" for policy in policies)
            self._log(f"sim.policies = [{listed}]", "new strategy")
        self._rivalry = rivalry
        self._open_and_close()

    def advance(self, rounds: int) -> None:
        simulation = self.simulation
        end = simulation.rounds + rounds
        for stop in sorted({end, *(at for at in self._opening if simulation.rounds < at < end)}):
            simulation.advance(int(stop) - simulation.rounds)
            self._open_and_close()

    def _open_and_close(self) -> None:
        simulation = self.simulation
        due = {m for m, at in enumerate(self._opening) if at <= simulation.rounds}
        for market in sorted(due.difference(simulation.open_markets)):
            simulation.open_market(market)
            self._log(f"sim.open_market({market})", f"market {market + 1} opens")
        for market in sorted(set(simulation.open_markets) - due):
            simulation.close_market(market)
            self._log(f"sim.close_market({market})", f"market {market + 1} closes")

    def _log(self, python: str, words: str) -> None:
        now = self.simulation.rounds
        self.changes.add(now, [python], [words] if now else [])


def opening_rounds(rivalry: Rivalry, markets: int) -> list[float]:
    rounds = {"open": 0, "late": rivalry.entry, "closed": float("inf")}
    opening = [rounds[each] for each in rivalry.each("presence", markets)]
    if min(opening):
        raise InputError("At least one market must be open from the start.")
    return opening
