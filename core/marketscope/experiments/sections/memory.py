"""The Memory page's parameters."""

from marketscope.volatility import HorizonModel

SECTIONS = {"horizon": HorizonModel}
