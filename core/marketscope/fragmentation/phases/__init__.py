"""How the peak structure changes with the parameters: thresholds, bifurcations, phase diagrams."""

from marketscope.fragmentation.phases.bifurcation import (
    Bifurcations,
    bifurcations,
    bifurcations_steps,
)
from marketscope.fragmentation.phases.diagram import (
    PhaseDiagram,
    phase_diagram,
    phase_diagram_steps,
)
from marketscope.fragmentation.phases.plane import Plane
from marketscope.fragmentation.phases.structure import Structure
from marketscope.fragmentation.phases.thresholds import (
    Threshold,
    Thresholds,
    thresholds,
    thresholds_steps,
)

__all__ = [
    "Bifurcations",
    "PhaseDiagram",
    "Plane",
    "Structure",
    "Threshold",
    "Thresholds",
    "bifurcations",
    "bifurcations_steps",
    "phase_diagram",
    "phase_diagram_steps",
    "thresholds",
    "thresholds_steps",
]
