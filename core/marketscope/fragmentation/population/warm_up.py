"""Compile, or load from the cache, every kernel of the population's steady states."""

from marketscope.fragmentation.model import Model
from marketscope.fragmentation.population.density import stationary_density
from marketscope.fragmentation.population.long_memory import long_memory_state


def warm_up() -> None:
    model = Model(theta=(0.3, 0.6), beta=1.0)
    bool(stationary_density(model).stable)
    state = long_memory_state(model.replace(r=(0.01, 1)))
    bool(state.stable and state.loyalty.any())
