"""Traders who learn which of several markets to use: simulation and theory.

Each subpackage lists its public names, and all of them are found here.
"""

from marketscope.fragmentation.auction import *  # Simulation
from marketscope.fragmentation.competition import *  # market_equilibrium
from marketscope.fragmentation.flow import *  # streamlines, basins and single traders
from marketscope.fragmentation.model import Model as Model
from marketscope.fragmentation.phases import *  # thresholds, phase_diagram
from marketscope.fragmentation.population import *  # stationary_density, long_memory_state
from marketscope.fragmentation.theory import *  # Landscape, classify, homogeneous_state
