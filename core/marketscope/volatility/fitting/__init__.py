"""Maximum likelihood for the horizon and leverage models, and their comparison with rivals."""

from marketscope.volatility.fitting.comparison import (
    Comparison,
    Difference,
    Score,
    compare_models,
    compare_models_steps,
)

__all__ = ["Comparison", "Difference", "Score", "compare_models", "compare_models_steps"]
