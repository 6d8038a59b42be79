import numpy as np
import pytest

from marketscope import stats
from marketscope import volatility as vo
from marketscope.volatility import stability
from tests.volatility import literal


@pytest.mark.parametrize(
    ("d", "B", "M"),
    [(1.2, 0.05, 500), (1.2, 1, 1), (0, 0.1, 4), (2, 0.5, 5), (1, 0.1, 36), (3, 1, 37)],
)
def test_the_kernel_is_the_literal_sum(d, B, M):
    run = vo.HorizonModel(d=d, B=B, M=M).start(burn_in=False).advance(900)
    expected = literal.horizon(run.returns / run.volatility, 0.002, B, d, M)
    np.testing.assert_allclose(run.returns, expected, rtol=1e-5)


@pytest.mark.parametrize(("B", "M"), [(0.08, 500), (0.03, 5000)])
def test_single_precision_moves_sigma_by_less_than_a_part_in_a_million(B, M):
    model = vo.HorizonModel(B=B, M=M)
    run = model.simulate(100_000)
    prices = run.log_prices
    for day in range(M + 1, len(run), 331):
        sigma = model.A + model.weights() @ abs(
            prices[day - 1] - prices[day - 1 - M : day - 1][::-1]
        )
        assert run.volatility[day] == pytest.approx(sigma, rel=1e-6)


def test_parameters_act_on_the_prices_so_far():
    process = vo.HorizonModel(M=100).start()
    prices = process.advance(300).log_prices
    process.model = model = vo.HorizonModel(d=1.5, A=0.01, B=0.1, M=40)
    sigma = model.A + model.weights() @ abs(prices[-1] - prices[-2:-42:-1])
    assert process.advance(1).volatility[0] == pytest.approx(sigma, rel=1e-6)


def test_a_million_days():
    runs = vo.HorizonModel().ensemble(10**6, 4)
    acfs = [stats.return_acfs(run) for run in runs]
    assert runs.std(axis=1).mean() == pytest.approx(0.0081, abs=0.0004)
    absolute = np.mean([each.absolute for each in acfs], axis=0)
    squared = np.mean([each.squared for each in acfs], axis=0)
    assert absolute[[1, 10, 100]] == pytest.approx([0.415, 0.346, 0.226], abs=0.025)
    assert stats.decay(absolute, (10, 500), log_lags=True).exponent == pytest.approx(0.42, abs=0.04)
    assert stats.decay(squared, (10, 500), log_lags=True).exponent == pytest.approx(0.62, abs=0.12)


def test_ten_thousand_days():
    model = vo.HorizonModel()
    assert model.ensemble(10**4, 100).std(axis=1).mean() == pytest.approx(0.0078, abs=0.0008)
    bands = vo.ensemble_bands(model, 10**4, window=(10, 150))
    assert bands.absolute.median[[1, 10, 100]] == pytest.approx([0.34, 0.26, 0.14], abs=0.035)
    assert bands.exponents["gamma1"].value == pytest.approx(0.37, abs=0.05)
    assert bands.exponents["gamma2"].value == pytest.approx(0.53, abs=0.07)


@pytest.mark.parametrize(
    ("d", "limit"), [(1.05, 0.0529), (1.12, 0.0696), (1.2, 0.0933), (1.3, 0.1306), (1.5, 0.2298)]
)
def test_stability_limit(d, limit):
    estimate = vo.HorizonModel(d=d).stability_limit()
    assert estimate.low < limit < estimate.high < 1.03 * estimate.low


@pytest.mark.parametrize("dof", [None, 2.5, 8])
def test_stability_limit_with_one_horizon_is_the_closed_form(dof):
    from scipy.special import digamma

    mean_log = -(np.euler_gamma + np.log(2)) / 2  # E ln|η|
    model = vo.HorizonModel(M=1)
    if dof:
        mean_log = (np.log(dof - 2) + digamma(0.5) - digamma(dof / 2)) / 2
        model = model.replace(noise="student", dof=dof)
    assert model.stability_limit().value == pytest.approx(np.exp(-mean_log), rel=0.003)


def test_binned_lags_keep_the_mean_of_the_sum():
    lags, weights = stability.binned_lags(np.arange(1.0, 5001) ** -1.2, 0.5)
    assert len(lags) < 60
    assert weights @ np.sqrt(lags) == pytest.approx(np.sum(np.arange(1.0, 5001) ** -0.7))


@pytest.mark.parametrize("M", [20, 500])
def test_the_full_model_turns_unstable_at_the_limit(M):
    model = vo.HorizonModel(M=M)
    limit = model.stability_limit().value
    assert np.isfinite(model.replace(B=0.9 * limit).simulate(200_000).returns).all()
    with pytest.raises(vo.ExplosionError):
        model.replace(B=1.05 * limit).simulate(200_000)


@pytest.mark.parametrize("B", [0.1, 0.2, 10])
def test_an_explosion_names_b_and_its_limit(B):
    model = vo.HorizonModel(B=B)
    message = rf"B = {B} is above its limit B\* ≈ 0\.09\d+ for d = 1\.2 and M = 500"
    with pytest.raises(vo.ExplosionError, match=message):
        model.simulate(100_000)
    with pytest.raises(vo.ExplosionError, match=message):
        model.ensemble(100_000, 2)


def test_fit_recovers_the_model():
    fit = vo.HorizonModel.fit(vo.HorizonModel(M=50, B=0.1).simulate(20_000).returns, M=50)
    assert fit.model.d == pytest.approx(1.2, abs=4 * fit.standard_errors["d"])
