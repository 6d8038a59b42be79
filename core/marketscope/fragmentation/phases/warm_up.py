"""Compile, or load from the cache, the kernels of thresholds and of the paper's phase diagrams."""

from marketscope.fragmentation.model import Model
from marketscope.fragmentation.phases.probes import PaperProbe
from marketscope.fragmentation.theory import warm_up as theory


def warm_up() -> None:
    theory.warm_up()
    next(PaperProbe(Model(theta=(0.3, 0.5, 0.7), beta=1).arrays())([0.2]))
