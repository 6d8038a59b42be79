"""The settings of the Phases page."""

from marketscope.fragmentation import Plane

SECTIONS = {"phases": Plane}
