import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import digamma

from marketscope import stats
from marketscope import volatility as vo
from tests.volatility import literal

MODELS = st.builds(
    vo.LeverageModel,
    B_rise=st.floats(0, 0.1),
    B_fall=st.floats(0, 0.2),
    C=st.floats(0, 0.7),
    d=st.floats(0.8, 5),
    e=st.floats(0, 20),
    j0=st.floats(0, 100),
    M=st.sampled_from([1, 3, 4, 5, 36, 37, 100]),
)


@given(MODELS)
def test_runs_and_forecasts_have_the_literal_sigma(model):
    run = model.start(burn_in=False).advance(600)
    expected = literal.leverage_volatility(run.returns, **model.values())
    np.testing.assert_allclose(run.volatility, expected, rtol=5e-6)
    np.testing.assert_allclose(model.volatility(run.returns), expected, rtol=1e-9)


def test_with_even_sides_and_no_c_it_is_the_papers_model():
    papers = vo.HorizonModel(noise="student", dof=6)
    B = papers.weights().sum()
    ours = vo.LeverageModel(B_rise=B, B_fall=B, C=0, d=papers.d)
    run = papers.start(burn_in=False).advance(3000)
    np.testing.assert_allclose(ours.start(burn_in=False).advance(3000).returns, run.returns, 1e-4)
    np.testing.assert_allclose(papers.volatility(run.returns), run.volatility, 1e-6)
    limit = papers.stability_limit().value * 2 * B / papers.B
    assert ours.stability_limit().value == pytest.approx(limit, rel=1e-3)


def test_a_mirrored_price_swaps_rises_and_falls():
    model = vo.LeverageModel(M=50)
    returns, mirror = model.simulate(400).returns, model.replace(B_rise=0.15, B_fall=0.02)
    np.testing.assert_allclose(mirror.volatility(-returns), model.volatility(returns))


def test_how_days_are_split_or_stretched_never_matters():
    model = vo.LeverageModel(M=70)
    process, whole = model.start(seed=3), model.simulate(40_000, seed=3)
    pieces = [process.advance(days).returns for days in (1, 255, 300, 444)]
    assert (np.concatenate(pieces) == whole.returns[:1000]).all()
    np.testing.assert_allclose(model.volatility(whole.returns)[70:], whole.volatility[70:], 1e-5)


def test_falls_raise_the_volatility_only_in_our_model():
    ours, papers = (
        vo.ensemble_bands(model(M=100), 10_000, runs=39).facts["leverage"]
        for model in (vo.LeverageModel, vo.HorizonModel)
    )
    assert ours.high < -0.01
    assert papers.low < 0 < papers.high


def test_the_limit_with_one_lag_is_the_closed_form():
    """σ is multiplied each day by |η| (C + B₊) or by |η| (C + B₋), with even chances."""
    model = vo.LeverageModel(M=1, B_rise=0.1, B_fall=0.6, C=0.3)
    mean_log = (np.log(model.dof - 2) + digamma(0.5) - digamma(model.dof / 2)) / 2
    exact = np.exp(-mean_log) / np.sqrt(0.4 * 0.9)
    assert model.stability_limit().value == pytest.approx(exact, rel=0.003)


@pytest.mark.parametrize("changes", [{}, {"B_rise": 0, "B_fall": 0, "M": 60}])
def test_the_full_model_turns_unstable_at_the_limit(changes):
    model = vo.LeverageModel(**changes)

    def scaled(share):
        factor = share * model.stability_limit().value / model.feedback
        return model.replace(
            **{name: factor * getattr(model, name) for name in model.form.amplitudes}
        )

    assert stats.hill(scaled(0.96).simulate(100_000).returns).exponent < 3
    with pytest.raises(vo.ExplosionError, match=r"F = 1\.\d+ is above its limit F\* ≈ 1\.\d+ .* C"):
        scaled(1.03).simulate(100_000)


def test_a_model_that_every_rise_calms_has_no_limit():
    assert vo.LeverageModel(M=1, B_rise=0, C=0).stability_limit().value == np.inf
