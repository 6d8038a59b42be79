"""What every saved file says about where it came from."""

from dataclasses import dataclass

from marketscope import __version__
from marketscope_app.scenario import Scenario


@dataclass(frozen=True)
class Provenance:
    scenario: Scenario
    clock: str = ""
    script: str = ""  # has the changes that were made during the run, which the link lacks

    def lines(self) -> list[str]:
        """The version, how far the run had come, every parameter and seed, and the Python."""
        lines = [f"Marketscope {__version__}", self.clock, self.scenario.link()]
        return [line for line in (*lines, *self.script.splitlines()) if line]
