"""Traders who learn which of several markets to use: simulation and theory."""

from marketscope.fragmentation.auction import *  # noqa: F403
from marketscope.fragmentation.flow import *  # noqa: F403
from marketscope.fragmentation.model import Model as Model
from marketscope.fragmentation.phases import *  # noqa: F403
from marketscope.fragmentation.population import *  # noqa: F403
from marketscope.fragmentation.theory import *  # noqa: F403
