import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats as distributions
from scipy.special import xlogy

from marketscope import volatility as vo
from marketscope.volatility.noise import tail_risk
from tests.volatility import literal

MODEL = vo.LeverageModel(M=40, C=0.7)
RETURNS = MODEL.simulate(1500, seed=5).returns


@given(st.sampled_from([MODEL, vo.LeverageModel(), vo.HorizonModel()]), st.integers(0, 1498))
def test_no_sigma_sees_its_own_day(model, day):
    changed = RETURNS.copy()
    changed[day:] *= -3
    before, after = (model.volatility(each) for each in (RETURNS, changed))
    assert (before[: day + 1] == after[: day + 1]).all()
    assert before[day + 1] != after[day + 1]
    assert (model.volatility(RETURNS[: day + 1]) == before[: day + 1]).all()


@pytest.mark.parametrize("empirical", [False, True])
@pytest.mark.parametrize("day", [540, 790, 1000])
def test_no_forecast_of_a_backtest_sees_its_own_day(day, empirical):
    changed = RETURNS.copy()
    changed[day:] *= -2
    before, after = (vo.backtest(each, M=40, empirical=empirical) for each in (RETURNS, changed))
    place = day - before.start
    for name in "volatility", "value_at_risk", "expected_shortfall":
        assert (getattr(before, name)[: place + 1] == getattr(after, name)[: place + 1]).all()
        assert getattr(before, name)[place + 1] != getattr(after, name)[place + 1]


@pytest.mark.parametrize("level", [0.001, 0.05])
@pytest.mark.parametrize("dof", [None, 2.5, 8])
def test_value_at_risk_and_shortfall_are_scipys(dof, level):
    law = distributions.t(dof, scale=np.sqrt(1 - 2 / dof)) if dof else distributions.norm()
    expected = -law.ppf(level), -law.expect(ub=law.ppf(level), conditional=True)
    assert tail_risk("student" if dof else "normal", dof, level) == pytest.approx(expected, 1e-6)


def test_a_forecast_goes_on_from_the_last_day():
    run = MODEL.start(burn_in=False).advance(700)
    found = vo.forecast(MODEL, run.returns[:-1], days=5, level=0.025)
    assert found.tomorrow == pytest.approx(run.volatility[-1], rel=1e-5)
    assert found.volatility_fan[:, 0] == pytest.approx(found.tomorrow, rel=1e-5)
    assert found.residuals == pytest.approx((run.returns / run.volatility)[40:-1], rel=1e-5)
    assert found.price_fan[0, 0] == pytest.approx(-found.value_at_risk, rel=0.08)


def test_the_fan_holds_what_follows_as_often_as_it_says():
    inside = []
    for run in MODEL.ensemble(60, 150):
        fan = vo.forecast(MODEL, run[:50], days=10).price_fan[:, -1]
        inside.append([fan[0] < run[50:].sum() < fan[-1], fan[1] < run[50:].sum() < fan[-2]])
    assert np.mean(inside, axis=0) == pytest.approx([0.95, 0.5], abs=0.07)


def test_the_true_model_passes_its_backtest_and_a_wrong_one_fails():
    returns = MODEL.replace(dof=4).simulate(12_000, seed=1).returns
    right, thin = (
        vo.backtest(returns, M=40, noise=noise, refit=2000) for noise in ("student", "normal")
    )
    assert min(right.coverage, right.independence) > 0.05
    assert right.shortfall_ratio.low < 1 < right.shortfall_ratio.high
    assert thin.coverage < 0.01
    assert thin.shortfall_ratio.low > 1


def test_both_tests_are_the_published_likelihood_ratios():
    hit = np.zeros(500, bool)
    hit[[3, 4, 5, 90, 200, 201, 350, 420, 480]] = True
    test = vo.Backtest(0, 0.01, range(500), -2.0 * hit, *np.ones((3, 500)), 1, 0)

    def likelihood(breaches, days, chance=None):
        chance = breaches / days if chance is None else chance
        return xlogy(breaches, chance) + xlogy(days - breaches, 1 - chance)

    kupiec = 2 * (likelihood(9, 500) - likelihood(9, 500, 0.01))
    christoffersen = 2 * (likelihood(3, 9) + likelihood(6, 490) - likelihood(9, 499))
    expected = distributions.chi2.sf([kupiec, christoffersen], 1)
    assert [test.coverage, test.independence] == pytest.approx(expected)
    calm = vo.Backtest(0, 0.01, range(500), *np.ones((4, 500)), 1, 0)
    assert np.isnan(calm.independence)
    assert calm.coverage == pytest.approx(distributions.chi2.sf(-1000 * np.log(0.99), 1))


def test_residuals_give_the_right_risk_where_the_noise_is_skewed():
    noise = (4 - np.random.default_rng(0).gamma(4, size=12_000)) / 2
    returns = literal.horizon(noise, 0.002, 0.15, 1.2, 10)
    options = {"model": vo.HorizonModel, "M": 10, "refit": 1000}
    symmetric, empirical = (
        vo.backtest(returns, empirical=each, **options) for each in (False, True)
    )
    assert symmetric.coverage < 0.001 < 0.05 < empirical.coverage
    assert empirical.shortfall_ratio.low < 1 < empirical.shortfall_ratio.high


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: vo.forecast(MODEL, RETURNS[:40]), "over M = 40 returns"),
        (lambda: vo.forecast(MODEL, RETURNS, level=0.99), "level must be"),
        (lambda: vo.forecast(MODEL, RETURNS[:100], empirical=True), "needs 200 past residuals"),
        (lambda: vo.forecast(MODEL.replace(C=10), RETURNS, days=1000), "exploded"),
        (lambda: MODEL.volatility(np.exp(RETURNS.cumsum())), "look like prices"),
        (lambda: vo.backtest(RETURNS[:120]), "too few"),
        (lambda: vo.backtest(RETURNS, MODEL), "fits its own"),
        (lambda: vo.backtest(RETURNS, refit=0), "refit must be"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
