"""The double-auction model, simulated trader by trader."""

from marketscope.fragmentation.auction.histogram import Histogram
from marketscope.fragmentation.auction.history import History, Trend
from marketscope.fragmentation.auction.one_round import AuctionRound, auction_round
from marketscope.fragmentation.auction.policies import Adaptive, PolicyError, Report
from marketscope.fragmentation.auction.simulation import Run, Simulation
from marketscope.fragmentation.auction.stays import LoyaltyTimes

__all__ = [
    "Adaptive",
    "AuctionRound",
    "Histogram",
    "History",
    "LoyaltyTimes",
    "PolicyError",
    "Report",
    "Run",
    "Simulation",
    "Trend",
    "auction_round",
]
