"""One trader's motion, in the one or two attraction differences that a picture can show."""

from marketscope.fragmentation.flow.lone_trader import LoneTrader
from marketscope.fragmentation.flow.plane import FlowPlane
from marketscope.fragmentation.flow.potential import potential

__all__ = ["FlowPlane", "LoneTrader", "potential"]
