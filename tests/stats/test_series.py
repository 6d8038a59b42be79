import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.volatility.fitting import compare_models

NOISE = np.random.default_rng(1).standard_t(4, 3000)
ESTIMATORS = {
    "hill": lambda x: stats.hill(x, 0.1).interval,
    "hill_plot": lambda x: stats.hill_plot(x).exponent,
    "tail_distribution": lambda x: stats.tail_distribution(x).probability,
    "acf": lambda x: stats.acf(x, 10),
    "return_acfs": lambda x: stats.return_acfs(x, 10).squared,
    "robust_null_band": lambda x: stats.robust_null_band(x, 10),
    "memory_exponent": lambda x: stats.memory_exponent(x, 2, (1, 10)),
    "normalise": stats.normalise,
    "thin": stats.thin,
}
estimators = pytest.mark.parametrize("estimator", ESTIMATORS.values(), ids=ESTIMATORS)


@estimators
@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.insert(NOISE, 7, np.nan), "NaN at index 7"),
        (np.insert(NOISE, 9, -np.inf), "infinity at index 9"),
        (np.ma.masked_array(NOISE, np.arange(3000) == 4), "NaN at index 4"),
        ([], "empty"),
        (["a", "b"], "numbers"),
        (NOISE * 1j, "complex"),
        (NOISE.reshape(3, -1), "one series"),
    ],
)
def test_bad_values_are_named(estimator, values, message):
    with pytest.raises(ValueError, match=message):
        estimator(values)


@estimators
@given(
    arrays(float, st.integers(1, 300), elements=st.floats(allow_nan=False, allow_infinity=False))
)
def test_any_finite_series_gives_numbers_or_a_message(estimator, values):
    try:
        result = estimator(values)
    except ValueError:
        return
    assert not np.isnan(result).any()


@estimators
def test_the_input_is_left_alone_and_may_be_a_column(estimator):
    values = NOISE * np.repeat([1, 5, 2], 1000)
    values.flags.writeable = False
    np.testing.assert_array_equal(estimator(values[:, None]), estimator(values.tolist()))


def test_pooling_removes_each_mean_and_scale():
    pooled = stats.pool([NOISE, 3 + 100 * NOISE])
    np.testing.assert_allclose(pooled.parts[0], pooled.parts[1], atol=1e-12)
    assert (pooled.parts[1].mean(), pooled.parts[1].std()) == pytest.approx((0, 1))
    assert len(pooled) == 6000


def test_shuffling_keeps_the_values_and_loses_their_order():
    walk = NOISE.cumsum()
    control = stats.shuffled(walk)
    np.testing.assert_array_equal(np.sort(control.parts[0]), np.sort(walk))
    assert abs(stats.acf(control, 1)[1]) < 0.06 < 0.9 < stats.acf(walk, 1)[1]


@given(st.integers(1, 3000), st.integers(4, 400))
def test_thinning_keeps_the_ends_and_the_extremes(days, points):
    values = NOISE[:days]
    kept = stats.thin(values, points)
    assert len(kept) <= points
    assert (np.diff(kept) > 0).all()
    assert {0, days - 1, values.argmin(), values.argmax()} <= set(kept)


def test_thinning_keeps_every_isolated_spike():
    values = np.zeros(100_003)
    spikes = np.arange(137, len(values), 997)
    values[spikes] = (-1.0) ** spikes
    assert set(spikes) <= set(stats.thin(values, 500))


def test_a_table_of_stocks_is_pooled_by_stock_or_refused():
    days_by_stocks = np.random.default_rng(1).standard_t(4, (2000, 5))
    expected = stats.hill(stats.pool(list(days_by_stocks.T))).exponent
    for table, axis in (
        (days_by_stocks, 0),
        (days_by_stocks.T, 1),
        (pd.DataFrame(days_by_stocks), None),
    ):
        assert stats.hill(stats.pool(table, axis)).exponent == pytest.approx(expected)
    with pytest.raises(ValueError, match="days_axis=0 if each column is a series"):
        stats.pool(days_by_stocks)


@pytest.mark.parametrize("days", [250, 1000, 5000])
def test_prices_are_refused_in_place_of_returns(days):
    log_prices = prices.builtin("sp500").returns[-days:].cumsum()
    for levels in 100 * np.exp(log_prices), log_prices:
        for estimator in stats.hill_plot, vo.HorizonModel.fit, compare_models:
            with pytest.raises(ValueError, match="look like prices"):
                estimator(levels)
    with pytest.raises(ValueError, match="look like prices"):
        stats.hill(np.exp(log_prices), 0.05)


def test_volumes_and_other_positive_samples_have_a_tail_exponent():
    from arch.data import nasdaq, sp500

    run, pareto = vo.HorizonModel().simulate(20_000), np.random.default_rng(1).pareto(3, 20_000) + 1
    volumes = (each.load()["Volume"] for each in (sp500, nasdaq))
    for sample in *volumes, run.volatility, abs(run.returns), pareto, np.sort(pareto):
        assert 1 < stats.hill(sample).exponent < 30
