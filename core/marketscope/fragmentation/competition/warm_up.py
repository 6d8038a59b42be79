"""Compile, or load from the cache, the kernels of competing markets."""

from marketscope.fragmentation.competition.lone_peaks import lone_peak_takings
from marketscope.fragmentation.model import Model


def warm_up() -> None:
    lone_peak_takings(Model().arrays())
