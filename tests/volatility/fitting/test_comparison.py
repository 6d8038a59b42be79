import numpy as np
import pytest

from marketscope import prices
from marketscope import volatility as vo
from marketscope.volatility.fitting import compare_models, fit_horizon
from tests.volatility.fitting.test_fit import estimates, literal_terms


def test_the_horizon_model_loses_on_the_sp500():
    comparison = compare_models(100 * prices.builtin("sp500").returns)
    horizon, garch, figarch = comparison.scores
    assert [each.log_likelihood for each in comparison.scores] == pytest.approx(
        [-6412.9, -6119.3, -6110.1], abs=0.06
    )
    assert figarch.bic == pytest.approx(4 * np.log(4530) + 2 * 6110.1, abs=0.2)
    assert horizon.loss > max(garch.loss, figarch.loss)
    assert comparison.best("log_likelihood") == figarch
    assert all(each.converged for each in comparison.scores)


def test_the_horizon_model_wins_on_its_own_returns_without_seeing_the_held_out_days():
    returns = vo.HorizonModel(B=0.15, d=1.3, M=20).simulate(days=3000, seed=1).returns
    comparison = compare_models(returns, M=20)
    assert comparison.best("bic").name == comparison.best("loss").name == "Horizon"
    early = fit_horizon(returns[: -comparison.held_out], M=20)
    terms = literal_terms(returns, *estimates(early), 20)
    assert comparison.scores[0].loss == pytest.approx(-terms[-comparison.held_out :].mean())


def test_too_few_returns_are_refused():
    with pytest.raises(ValueError, match="too few"):
        compare_models(np.random.default_rng(0).normal(size=110))
