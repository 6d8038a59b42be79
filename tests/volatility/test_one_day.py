import numpy as np
import pytest
from scipy.stats import kstest, kurtosis

from marketscope import stats
from marketscope import volatility as vo


def test_the_stationary_law_is_laplace_though_hill_gives_a_number():
    returns = vo.OneDayModel().simulate(10**6).returns
    assert kstest(returns[::20], "laplace", (0, 0.0154 * 1024)).pvalue > 0.001
    assert abs(returns).mean() == pytest.approx(0.0154 * 1024, rel=0.005)
    assert kurtosis(returns, fisher=False) == pytest.approx(6, abs=0.15)
    assert stats.hill(returns, 0.05).exponent == pytest.approx(3.81, abs=0.05)
    assert stats.hill(returns, 0.01).exponent == pytest.approx(5.47, abs=0.15)


def test_the_variance_follows_eq_8():
    run = vo.OneDayModel(n0=100, p=0.1).simulate(1000)
    np.testing.assert_allclose(run.volatility[1:] ** 2, 20 * abs(run.returns[:-1]))


@pytest.mark.parametrize("kind", [vo.OneDayModel, vo.HorizonModel])
def test_student_noise_has_unit_variance(kind):
    run = kind(noise="student", dof=6).simulate(50_000)
    assert kstest(run.returns / run.volatility, "t", (6, 0, (4 / 6) ** 0.5)).pvalue > 0.001


def test_trading_resumes_after_a_spell_at_p_zero():
    process = vo.OneDayModel(p=0).start()
    assert not process.advance(10).returns.any()
    process.model.p = 0.1
    assert process.advance(10).returns.all()
