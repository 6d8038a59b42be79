"""Steady states of the whole population: Eq. 4 at finite r, and its limit for r → 0."""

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
from marketscope.fragmentation.population.search import (
    long_memory_states,
    long_memory_states_steps,
)
from marketscope.fragmentation.population.stationary import StationaryDensity

__all__ = [
    "LongMemoryState",
    "MemoryScan",
    "StationaryDensity",
    "WeightedPeak",
    "long_memory_column",
    "long_memory_state",
    "long_memory_state_steps",
    "long_memory_states",
    "long_memory_states_steps",
    "scan_memory",
    "scan_memory_steps",
    "stationary_density",
    "stationary_density_steps",
]
