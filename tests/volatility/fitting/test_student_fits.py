import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import t

from marketscope import prices
from marketscope import volatility as vo
from marketscope.steps import finish
from marketscope.volatility.fitting import contenders, forms
from marketscope.volatility.fitting.likelihood import likelihood_steps
from tests.volatility import literal

TRUTH = vo.LeverageModel(A=0.2, B_rise=0.08, B_fall=0.25, C=0.6, d=1.2, e=1.3, j0=3, M=30, dof=5)
POINT = TRUTH.values() | {"B": 0.1, "B_trend": -0.2, "e_trend": 1.1, "j0_trend": 4.0}
FORMS = [
    each
    for each in (contenders.CONTENDERS | contenders.PARTS).values()
    if isinstance(each, forms.Form)
]


@pytest.fixture(scope="module")
def returns():
    return TRUTH.simulate(2500, seed=2).returns


def literal_likelihood(returns, values):
    sigma, dof = literal.leverage_volatility(returns, **values), values["dof"]
    return t.logpdf(returns, dof, scale=sigma * np.sqrt(1 - 2 / dof))[values["M"] :].sum()


def evaluated(form, returns, noise, values):
    return returned(likelihood_steps(form, returns, 30, noise, values))


def returned(steps):
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value


@pytest.mark.parametrize("noise", ["normal", "student"])
@pytest.mark.parametrize("form", FORMS)
def test_derivatives_match_finite_differences(form, noise, returns, monkeypatch):
    monkeypatch.setattr(forms, "_DAYS_AT_ONCE", 900)
    here = evaluated(form, returns, noise, POINT)
    for place, name in enumerate(form.names(noise)):
        up, down = (
            evaluated(form, returns, noise, POINT | {name: POINT[name] + h}) for h in (1e-5, -1e-5)
        )
        assert here.gradient[place] == pytest.approx((up.value - down.value) / 2e-5, 1e-5, 1e-5)
        assert here.information[place] == pytest.approx(
            (down.gradient - up.gradient) / 2e-5, 1e-5, 1e-5
        )


def test_guyon_and_lekeufacks_sigma_is_their_formula(returns):
    lags, past = np.arange(1, 31), returns[99:69:-1]
    u, v = (each / each.sum() for each in ((lags + 4.0) ** -1.1, (lags + 3.0) ** -1.3))
    sigma = forms.PATH_DEPENDENT.volatility(returns, 30, POINT)
    assert sigma[100] == pytest.approx(0.2 - 0.2 * u @ past + 0.6 * np.sqrt(v @ past**2))


def test_finds_the_maximum_of_the_literal_likelihood(returns):
    fit = vo.LeverageModel.fit(returns, M=30)
    names = list(fit.standard_errors)
    other = minimize(
        lambda x: -literal_likelihood(returns, dict(zip(names, x, strict=True), M=30)),
        [getattr(TRUTH, name) for name in names],
        method="SLSQP",
        bounds=[(max(forms.UNKNOWNS[name].low, 1e-4), forms.UNKNOWNS[name].high) for name in names],
    )
    assert fit.log_likelihood == pytest.approx(literal_likelihood(returns, fit.model.values()))
    assert -1e-8 < fit.log_likelihood + other.fun < 0.01


@pytest.mark.parametrize("model", [vo.LeverageModel(), vo.HorizonModel(noise="student", dof=4)])
def test_recovers_known_parameters(model):
    fit = type(model).fit(model.simulate(60_000, seed=2).returns, noise="student")
    assert fit.converged
    assert fit.standard_errors["dof"] < 0.2
    for name, error in fit.standard_errors.items():
        assert abs(getattr(fit.model, name) - getattr(model, name)) < 3.3 * error


def test_intervals_cover_as_stated():
    fits = [TRUTH.fit(run, M=30) for run in TRUTH.ensemble(8000, 120)]
    assert all(fit.converged for fit in fits)
    held = [
        [low <= getattr(TRUTH, name) <= high for name, (_, low, high) in fit.intervals.items()]
        for fit in fits
    ]
    assert np.mean(held, axis=0).min() > 0.88
    assert 0.92 < np.mean(held) < 0.98


def test_an_absent_term_is_a_finding_and_not_a_failure():
    fit = vo.LeverageModel.fit(prices.builtin("sp500").returns)
    assert (fit.converged, fit.edges, fit.model.B_rise) == (True, ("B_rise",), 0)
    assert fit.intervals["B_rise"][:2] == (0, 0)
    assert 0 < fit.intervals["B_rise"].high < fit.intervals["B_fall"].low


def test_normal_noise_shows_as_many_degrees_of_freedom():
    fit = vo.HorizonModel.fit(vo.HorizonModel(M=20, B=0.15).simulate(20_000).returns, 20, "student")
    assert fit.converged
    assert fit.intervals["dof"].high > 100


def test_a_search_that_is_cut_short_says_so(returns, monkeypatch):
    monkeypatch.setattr("marketscope.volatility.fitting.newton.MOST_STEPS", 1)
    fit = finish(vo.LeverageModel.fit_steps(returns, M=30))
    assert (fit.converged, fit.reason) == (False, "the likelihood has no clear maximum")
    assert set(fit.robust_errors.values()) == {np.inf}


@pytest.mark.parametrize(
    ("still", "message"),
    [
        (np.s_[:], "constant"),
        (np.arange(2500) % 3 > 0, "stale: it is unchanged on 1,333 of 2,000 days"),
        (np.s_[-300:], "stale: it is unchanged for 300 days on end"),
    ],
)
def test_a_price_that_stands_still_is_refused(returns, still, message):
    stale = returns.copy()
    stale[still] = 0
    with pytest.raises(ValueError, match=message):
        vo.LeverageModel.fit(stale)


def test_odd_series_give_a_finite_fit_or_a_message():
    generator = np.random.default_rng(1)
    for _ in range(30):
        days = int(generator.integers(100, 900))
        returns = generator.standard_t(generator.uniform(0.7, 10), days)
        returns *= np.exp(np.cumsum(generator.normal(0, generator.uniform(0, 0.2), days)))
        returns *= (generator.random(days) < generator.uniform(0.7, 2)) / returns.std()
        fit = vo.LeverageModel.fit(returns, M=int(generator.choice([1, 2, 20, 50])))
        assert np.isfinite(fit.log_likelihood)
        assert fit.converged != bool(fit.reason)
        assert fit.converged <= np.isfinite(fit.robust_errors["A"])
        assert (fit.model.volatility(returns) > 0).all()


def test_a_fit_that_a_halt_leads_astray_says_so_and_is_not_judged(returns):
    halted = returns.copy()
    halted[300:500] = 0
    fit = vo.LeverageModel.fit(halted, M=30)
    assert fit.reason.endswith("edge A = 0; the price is unchanged for 200 days on end")
    assert returned(contenders.fitted_steps(forms.LEVERAGE, halted, 30, "student", 2400)).problem
