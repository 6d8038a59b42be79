"""What every saved file says about where it came from."""

from dataclasses import dataclass

from marketscope import __version__
from marketscope_app.scenario import Scenario


@dataclass(frozen=True)
class Provenance:
    scenario: Scenario
    clock: str = ""  # how far the run or the computation had come
    script: str = ""  # has the changes that were made during the run, which the link lacks
    pinned: "Provenance | None" = None

    def lines(self) -> list[str]:
        """The version, the clock, every parameter and seed, and the Python; then the pin's."""
        lines = [f"Marketscope {__version__}", self.clock, self.scenario.link()]
        lines += self.script.splitlines()
        if self.pinned:
            lines += ["The pinned run:", *self.pinned.lines()[1:]]
        return [line for line in lines if line]
