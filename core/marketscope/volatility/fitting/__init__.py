"""Fitting the horizon model to returns, and comparing it with GARCH and FIGARCH."""

from marketscope.volatility.fitting.comparison import (
    Comparison,
    Score,
    compare_models,
    compare_models_steps,
)
from marketscope.volatility.fitting.fit import HorizonFit, fit_horizon, fit_horizon_steps

__all__ = [
    "Comparison",
    "HorizonFit",
    "Score",
    "compare_models",
    "compare_models_steps",
    "fit_horizon",
    "fit_horizon_steps",
]
