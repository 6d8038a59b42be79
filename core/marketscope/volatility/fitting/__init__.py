"""Maximum likelihood for the horizon and leverage models, and their comparison with rivals."""

from marketscope.volatility.fitting.comparison import (
    Comparison,
    Difference,
    Score,
    compare_models,
    compare_models_steps,
)
from marketscope.volatility.fitting.result import Fit

__all__ = ["Comparison", "Difference", "Fit", "Score", "compare_models", "compare_models_steps"]
