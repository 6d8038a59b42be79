"""Markets that compete for traders with long memory: payoffs, best responses and equilibria."""

from marketscope.fragmentation.competition.equilibrium import (
    MarketEquilibrium,
    Move,
    market_equilibrium,
    market_equilibrium_steps,
)
from marketscope.fragmentation.competition.game import PayoffCurve, payoff_curve, payoff_curve_steps
from marketscope.fragmentation.competition.game_round import GameRound, Response

__all__ = [
    "GameRound",
    "MarketEquilibrium",
    "Move",
    "PayoffCurve",
    "Response",
    "market_equilibrium",
    "market_equilibrium_steps",
    "payoff_curve",
    "payoff_curve_steps",
]
