"""The theory at one parameter point, for traders with long memory."""

from marketscope.fragmentation.theory.classification import Classification, classify
from marketscope.fragmentation.theory.counting import GroupCount, count_groups
from marketscope.fragmentation.theory.homogeneous import (
    HomogeneousDynamics,
    HomogeneousState,
    homogeneous_dynamics,
    homogeneous_state,
)
from marketscope.fragmentation.theory.landscape import EscapePath, FixedPoint, Landscape, Saddle
from marketscope.fragmentation.theory.peaks import Peak

__all__ = [
    "Classification",
    "EscapePath",
    "FixedPoint",
    "GroupCount",
    "HomogeneousDynamics",
    "HomogeneousState",
    "Landscape",
    "Peak",
    "Saddle",
    "classify",
    "count_groups",
    "homogeneous_dynamics",
    "homogeneous_state",
]
