"""The horizon model mended: falls count for more, and a move that was undone still counts."""

import numpy as np

from marketscope.fields import Real
from marketscope.volatility.fitting import forms
from marketscope.volatility.fitting.terms import fading_shares, horizon_shares
from marketscope.volatility.horizon import d_field
from marketscope.volatility.noise import dof_field, noise_field
from marketscope.volatility.path_model import PathModel, floor_field
from marketscope.volatility.price_windows import LagWeights


def _amplitude(default: float, most: float, label: str, doc: str) -> Real:
    return Real(
        default,
        bounds=forms.AMPLITUDE_RANGE,
        softbounds=(0, most),
        step=0.005,
        label=label,
        doc=doc,
    )


class LeverageModel(PathModel):
    """The horizon model, but falls count for more, and a move that was undone still counts.

    r = σ η. Tomorrow's σ is A + Σ wᵢ [B₊ (rise over i days) + B₋ (fall over i days)] + C Σ vⱼ (size
    of the return j days ago). The weights wᵢ ∝ i^−d and vⱼ ∝ (j + j₀)^−e each sum to 1 over lags
    1..M. The defaults are typical of large US shares, but for a lower C, which keeps bursts in
    bounds.

    Raises
    ------
    ValueError
        If a value is out of bounds.

    References
    ----------
    Guyon and Lekeufack, "Volatility is (mostly) path-dependent" (2023), for the weights vⱼ.

    Examples
    --------
    >>> from marketscope import volatility as vo
    >>> round(vo.LeverageModel(B_fall=0.2, B_rise=0, C=0.7).feedback, 2)
    0.9
    """

    form, inner = forms.LEVERAGE, ("A",)
    symbol, remedy = "F", "Lower B₊, B₋ or C, whose sum is F"

    B_fall = _amplitude(
        0.15,
        0.5,
        "Feedback of falls B₋",
        "How strongly a price below its past levels raises tomorrow's volatility.",
    )
    B_rise = _amplitude(
        0.02,
        0.5,
        "Feedback of rises B₊",
        "The same for a price above its past levels. The paper's model has B₊ = B₋.",
    )
    C = _amplitude(
        0.85,
        1.5,
        "Feedback of daily moves C",
        "How strongly the sizes of past returns raise tomorrow's volatility, even if the price has "
        "come back since. The paper's model has C = 0.",
    )
    d = d_field(1.4)
    e = Real(
        1.6,
        bounds=forms.E_RANGE,
        softbounds=(0.5, 4),
        step=0.01,
        label="Fading exponent e",
        doc="A daily move j days ago counts as (j + j₀)^−e. The smaller e, the longer the memory.",
    )
    j0 = Real(
        8.0,
        bounds=forms.J0_RANGE,
        softbounds=(0, 60),
        step=0.5,
        label="Delay of the fading j₀",
        doc="For about this many days, daily moves count nearly alike.",
    )
    A = floor_field()
    M = forms.m_field()
    noise = noise_field("student")
    dof = dof_field(6.0)

    def lag_weights(self) -> LagWeights:
        horizons, fading = horizon_shares(self.M, self.d)[0], fading_shares(self.M, self.e, self.j0)
        both, tilt = (self.B_rise + self.B_fall) / 2, (self.B_rise - self.B_fall) / 2
        return LagWeights(both * horizons, np.stack([tilt * horizons, self.C * fading[0]]))
