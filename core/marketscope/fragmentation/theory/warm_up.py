"""Compile, or load from the cache, every kernel of the theory."""

from marketscope.fragmentation.model import Model
from marketscope.fragmentation.theory.classification import classify
from marketscope.fragmentation.theory.homogeneous import homogeneous_state
from marketscope.fragmentation.theory.landscape import Landscape


def warm_up_paths() -> None:
    len(Landscape(Model(), (1, 1, 1)).peaks)


def warm_up_dynamics() -> None:
    homogeneous_state(Model())


def warm_up() -> None:
    model = Model()
    str(classify(model).groups)
    landscape = Landscape(model, homogeneous_state(model).ratios)
    landscape.drift(landscape.peaks[0].position)
    len(landscape.escape_paths)
