"""Compile the simulation's kernels, or load them from the cache."""

from marketscope.fragmentation.auction.simulation import Simulation
from marketscope.fragmentation.model import Model


def warm_up() -> None:
    simulation = Simulation(Model(), traders=2).advance()
    simulation.loyalty()
    simulation.histogram()
