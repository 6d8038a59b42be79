"""Runs this package's kernels once, so that they are compiled or loaded."""

from marketscope.fragmentation.flow import FlowPlane, LoneTrader
from marketscope.fragmentation.model import Model
from marketscope.fragmentation.theory import Landscape


def warm_up() -> None:
    model, ratios = Model(), (1, 1, 1)
    plane = FlowPlane(Landscape(model, ratios))
    plane.streamlines(2)
    plane.basins(0)
    LoneTrader((0, 0)).advance(model, ratios, 0, 1)
