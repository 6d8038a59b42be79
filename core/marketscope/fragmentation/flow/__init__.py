"""One trader's motion: its pictures in one or two attraction differences, and its escapes."""

from marketscope.fragmentation.flow.lone_trader import LoneTrader
from marketscope.fragmentation.flow.plane import FlowPlane
from marketscope.fragmentation.flow.potential import potential
from marketscope.fragmentation.flow.stays import Arrhenius, arrhenius, arrhenius_steps

__all__ = ["Arrhenius", "FlowPlane", "LoneTrader", "arrhenius", "arrhenius_steps", "potential"]
