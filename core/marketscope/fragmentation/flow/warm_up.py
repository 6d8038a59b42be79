"""Runs this package's kernels once, so that they are compiled or loaded."""

from marketscope.fragmentation.flow.lone_trader import LoneTrader
from marketscope.fragmentation.flow.plane import FlowPlane
from marketscope.fragmentation.flow.stays import arrhenius
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.theory.landscape import Landscape


def warm_up() -> None:
    model, ratios = Model(), (1, 1, 1)
    plane = FlowPlane(Landscape(model, ratios))
    plane.streamlines(2)
    plane.basins(0)
    LoneTrader((0, 0)).advance(model, ratios, 0, 1)


def warm_up_stays() -> None:
    arrhenius(Model(theta=(0.5, 0.5), beta=5), (1, 1), r=[0.1], runs=3)
