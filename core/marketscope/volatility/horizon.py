"""Volatility driven by traders who watch different horizons (Feng et al. 2012, Eq. 11)."""

import numpy as np

from marketscope.arrays import Floats
from marketscope.fields import Real
from marketscope.volatility.fitting import forms
from marketscope.volatility.noise import dof_field, noise_field
from marketscope.volatility.path_model import PathModel, floor_field
from marketscope.volatility.price_windows import LagWeights


def d_field(default: float) -> Real:
    return Real(
        default,
        bounds=forms.D_RANGE,
        softbounds=(1.0, 1.6),
        step=0.01,
        label="Horizon exponent d",
        doc="The share of traders who look back i days falls as i^−d. "
        "The smaller d, the more long horizons count, and the longer the memory.",
    )


class HorizonModel(PathModel):
    """Traders who watch the price over many horizons set the volatility σ, and r = σ η.

    Tomorrow's σ is A + B Σ i^−d |s(t) − s(t − i)| over i = 1..M, s being the log price.

    Raises
    ------
    ValueError
        If a value is out of bounds.

    References
    ----------
    Feng, Li, Podobnik, Preis and Stanley, PNAS 109:8388 (2012), Eq. 11.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> vo.HorizonModel(d=1.3, M=100).simulate(days=1000).returns.shape
    (1000,)
    """

    form, inner = forms.HORIZON, ("A", "d")
    symbol, remedy = "B", "Lower B or raise d"

    d = d_field(1.2)
    A = floor_field()
    B = Real(
        0.05,
        bounds=forms.AMPLITUDE_RANGE,
        softbounds=(0, 0.3),
        step=0.001,
        label="Feedback B",
        doc="How strongly past price changes raise tomorrow's volatility. "
        "Above the limit B* the volatility grows without bound.",
    )
    M = forms.m_field()
    noise = noise_field()
    dof = dof_field()

    def weights(self) -> Floats:
        """B i^−d for i = 1..M."""
        return self.B * np.arange(1.0, self.M + 1) ** -self.d

    def lag_weights(self) -> LagWeights:
        return LagWeights(self.weights())
