"""Compile, or load from the cache, the kernels of competing markets."""

from marketscope.fragmentation.competition.takings import lone_peak_state
from marketscope.fragmentation.model import Model


def warm_up() -> None:
    lone_peak_state(Model().arrays())
