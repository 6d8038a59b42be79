"""What every saved file says about where it came from."""

from dataclasses import dataclass

from marketscope import __version__
from marketscope.experiments.scenario import Scenario


@dataclass(frozen=True)
class Provenance:
    scenario: Scenario
    clock: str = ""

    def lines(self) -> list[str]:
        """The version, how far the run had come, and the link with every parameter and seed."""
        return [f"Marketscope {__version__}", *filter(None, [self.clock]), self.scenario.link()]
