"""One trader's motion, in the two attraction differences that a picture can show."""

from marketscope.fragmentation.flow.lone_trader import LoneTrader
from marketscope.fragmentation.flow.plane import FlowPlane

__all__ = ["FlowPlane", "LoneTrader"]
