import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import norm

from marketscope import prices
from marketscope import volatility as vo

fit_horizon, fit_horizon_steps = vo.HorizonModel.fit, vo.HorizonModel.fit_steps


def literal_terms(returns, A, B, d, M):
    s = np.concatenate([[0], np.cumsum(returns)])
    days = np.arange(M, len(returns))
    sigma = A + B * sum(i**-d * np.abs(s[days] - s[days - i]) for i in range(1, M + 1))
    return norm.logpdf(returns[M:], scale=sigma)


@pytest.fixture(scope="module")
def short():
    return vo.HorizonModel(A=0.3, B=0.15, d=1.3, M=20).simulate(days=3000, seed=4).returns


def estimates(fit):
    return np.array([fit.model.A, fit.model.B, fit.model.d])


def test_sp500():
    fit = vo.HorizonModel.fit(100 * prices.builtin("sp500").returns)
    assert fit.converged
    assert (fit.model.M, fit.days) == (500, 4530)
    assert estimates(fit) == pytest.approx([0.354, 0.155, 1.558], abs=6e-4)
    assert fit.standard_errors["d"] == pytest.approx(0.026, abs=6e-4)
    assert fit.log_likelihood == pytest.approx(-6412.9, abs=0.06)


def test_finds_the_maximum_of_the_literal_likelihood(short):
    fit = fit_horizon(short, M=20)
    other = minimize(
        lambda x: -literal_terms(short, *np.abs(x), 20).sum(), [0.5, 0.1, 1], method="Nelder-Mead"
    )
    assert fit.log_likelihood == pytest.approx(literal_terms(short, *estimates(fit), 20).sum())
    assert fit.log_likelihood >= -other.fun - 1e-8
    assert estimates(fit) == pytest.approx(other.x, rel=2e-3)


def test_long_horizons_match_the_literal_likelihood(short):
    fit = fit_horizon(short, M=1700)
    assert fit.log_likelihood == pytest.approx(literal_terms(short, *estimates(fit), 1700).sum())


def test_both_kinds_of_error_match_finite_differences(short):
    fit, steps = fit_horizon(short, M=20), 1e-4 * np.eye(3)

    def scores(x):
        pairs = [[literal_terms(short, *(x + sign * h), 20) for sign in (1, -1)] for h in steps]
        return np.array([(up - down) / 2e-4 for up, down in pairs])

    x = estimates(fit)
    inverse = np.linalg.inv([(scores(x - h) - scores(x + h)).sum(axis=1) / 2e-4 for h in steps])
    sandwich = inverse @ scores(x) @ scores(x).T @ inverse
    for ours, covariance in (fit.standard_errors, inverse), (fit.robust_errors, sandwich):
        assert list(ours.values()) == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-3)


@pytest.mark.parametrize(
    "truth", [{}, {"d": 1.6, "B": 0.15, "A": 0.004}, {"d": 0.8, "B": 0.02, "M": 50}]
)
def test_recovers_known_parameters(truth):
    model = vo.HorizonModel(**truth)
    fit = fit_horizon(model.simulate(days=50_000, seed=2).returns, M=model.M)
    assert fit.converged
    assert fit.standard_errors["d"] < 0.06
    for name, error in fit.standard_errors.items():
        assert abs(getattr(fit.model, name) - getattr(model, name)) < 3.5 * error


def test_units_change_only_a_and_the_likelihood(short):
    small, large = fit_horizon(short / 100, M=20), fit_horizon(short, M=20)
    assert estimates(large) == pytest.approx(estimates(small) * [100, 1, 1], rel=1e-6)
    assert small.log_likelihood - large.log_likelihood == pytest.approx(small.days * np.log(100))


def test_a_short_series_gets_a_shorter_horizon(short):
    assert fit_horizon(short[:299]).model.M == 149


def test_no_clustering_is_reported():
    fit = fit_horizon(np.tile([2.0, -0.1, -2.0, 0.1], 100), M=1)
    assert not fit.converged
    assert "B = 0" in repr(fit)
    assert fit.standard_errors["d"] == np.inf


@pytest.mark.parametrize(
    ("returns", "message"),
    [
        ([0.01, np.nan] * 100, "NaN or infinity, first at index 1"),
        ([0.01, -0.01] * 20, "at least 100 returns"),
        ([], "at least 100 returns"),
        (np.zeros(200), "zero"),
        (np.ones((2, 200)), "one series"),
        ([1e200, -1e200] * 100, "fractions or percent"),
    ],
)
def test_bad_returns_are_refused(returns, message):
    with pytest.raises(ValueError, match=message):
        fit_horizon(returns)


def test_progress_rises_to_one(short):
    progress = [done for done, _ in fit_horizon_steps(short)]
    assert progress == sorted(progress)
    assert progress[-1] == 1


def test_odd_series_give_a_finite_fit_or_a_message():
    generator = np.random.default_rng(0)
    fits, refusals = 0, []
    for _ in range(150):
        days = int(generator.integers(100, 1500))
        returns = generator.standard_t(generator.uniform(0.7, 10), days)
        returns *= np.exp(np.cumsum(generator.normal(0, generator.uniform(0, 0.2), days)))
        returns *= (generator.random(days) < generator.uniform(0.05, 2)) / returns.std()
        try:
            fit = fit_horizon(returns, M=int(generator.choice([1, 2, 20, 50])))
        except ValueError as error:
            refusals.append(str(error))
            continue
        fits += 1
        assert np.isfinite([fit.log_likelihood, *estimates(fit)]).all()
        assert np.isfinite(list(fit.robust_errors.values())).all() == fit.converged
        assert fit.converged != bool(fit.reason)
    assert fits + sum("stale" in each for each in refusals) > 140
    assert fits > 100
