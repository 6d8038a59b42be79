"""Traders who choose among markets, and the herding and horizons behind fat tails and long memory.

Import the part you need: `fragmentation`, `volatility`, `stats`, `prices` or `experiments`.
"""

from importlib.metadata import version

from marketscope.errors import ConvergenceError, InputError

__version__ = version("marketscope")
__all__ = ["ConvergenceError", "InputError", "__version__"]
