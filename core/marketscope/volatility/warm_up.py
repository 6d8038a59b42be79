"""Compile, or load from the cache, every kernel of the models."""

from marketscope import stats
from marketscope.volatility.herding import HerdingModel
from marketscope.volatility.horizon import HorizonModel
from marketscope.volatility.leverage import LeverageModel
from marketscope.volatility.one_day import OneDayModel


def warm_up() -> None:
    HerdingModel().simulate(1)
    HerdingModel().conditional_variance(1)
    OneDayModel().simulate(1)
    HorizonModel().stability_limit()
    stats.acf(HorizonModel().simulate(2).returns, 1)  # loads SciPy's FFT
    LeverageModel(M=20).volatility(LeverageModel(M=20).simulate(2).returns)
