"""Traders who learn which of several markets to use: simulation and theory.

Start from `Model`, and give it to `Simulation`, `classify`, `long_memory_state` or `phase_diagram`.
Markets and classes count from 0 in arguments and arrays, and from 1 in tables and plots.
"""

from marketscope.fragmentation.auction.histogram import Histogram
from marketscope.fragmentation.auction.history import History, Trend
from marketscope.fragmentation.auction.one_round import AuctionRound, auction_round
from marketscope.fragmentation.auction.policies import Adaptive, PolicyError, Report
from marketscope.fragmentation.auction.simulation import Run, Simulation
from marketscope.fragmentation.auction.stays import LoyaltyTimes
from marketscope.fragmentation.competition.equilibrium import (
    MarketEquilibrium,
    Move,
    market_equilibrium,
    market_equilibrium_steps,
)
from marketscope.fragmentation.competition.game import PayoffCurve, payoff_curve, payoff_curve_steps
from marketscope.fragmentation.competition.game_round import GameRound, Response
from marketscope.fragmentation.flow.lone_trader import LoneTrader
from marketscope.fragmentation.flow.plane import FlowPlane
from marketscope.fragmentation.flow.potential import potential
from marketscope.fragmentation.flow.stays import Arrhenius, arrhenius, arrhenius_steps
from marketscope.fragmentation.model import Model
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
from marketscope.fragmentation.population.density import (
    stationary_density,
    stationary_density_steps,
)
from marketscope.fragmentation.population.long_memory import (
    LongMemoryState,
    WeightedPeak,
    long_memory_column,
    long_memory_state,
    long_memory_state_steps,
)
from marketscope.fragmentation.population.memory_scan import (
    MemoryScan,
    scan_memory,
    scan_memory_steps,
)
from marketscope.fragmentation.population.search import long_memory_states, long_memory_states_steps
from marketscope.fragmentation.population.stationary import StationaryDensity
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
    "Adaptive",
    "Arrhenius",
    "AuctionRound",
    "Bifurcations",
    "Classification",
    "EscapePath",
    "FixedPoint",
    "FlowPlane",
    "GameRound",
    "GroupCount",
    "Histogram",
    "History",
    "HomogeneousDynamics",
    "HomogeneousState",
    "Landscape",
    "LoneTrader",
    "LongMemoryState",
    "LoyaltyTimes",
    "MarketEquilibrium",
    "MemoryScan",
    "Model",
    "Move",
    "PayoffCurve",
    "Peak",
    "PhaseDiagram",
    "Plane",
    "PolicyError",
    "Report",
    "Response",
    "Run",
    "Saddle",
    "Simulation",
    "StationaryDensity",
    "Structure",
    "Threshold",
    "Thresholds",
    "Trend",
    "WeightedPeak",
    "arrhenius",
    "arrhenius_steps",
    "auction_round",
    "bifurcations",
    "bifurcations_steps",
    "classify",
    "count_groups",
    "homogeneous_dynamics",
    "homogeneous_state",
    "long_memory_column",
    "long_memory_state",
    "long_memory_state_steps",
    "long_memory_states",
    "long_memory_states_steps",
    "market_equilibrium",
    "market_equilibrium_steps",
    "payoff_curve",
    "payoff_curve_steps",
    "phase_diagram",
    "phase_diagram_steps",
    "potential",
    "scan_memory",
    "scan_memory_steps",
    "stationary_density",
    "stationary_density_steps",
    "thresholds",
    "thresholds_steps",
]
