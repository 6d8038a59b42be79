"""A pandas series gives what its values give, and a data frame that for each column."""

import numpy as np
import pandas as pd
import pytest

from marketscope import prices, stats
from marketscope import volatility as vo

MODEL = vo.HorizonModel(M=20)
ESTIMATORS = {
    "hill": lambda x: stats.hill(x, tail=0.05),
    "hill_plot": stats.hill_plot,
    "acf": lambda x: stats.acf(values=x, max_lag=20),
    "return_acfs": lambda x: stats.return_acfs(x, 20),
    "robust_null_band": lambda x: stats.robust_null_band(x, 20),
    "decay": lambda x: stats.decay(stats.acf(abs(x), 20), (1, 20)),
    "memory_exponent": lambda x: stats.memory_exponent(x, window=(1, 20)),
    "leverage": stats.leverage,
    "size_ratio": stats.size_ratio,
    "tail_distribution": lambda x: stats.tail_distribution(x, 9),
    "tail_probability": lambda x: stats.tail_probability(x, [0.01]),
    "variance_link": vo.variance_link,
    "fit": lambda x: vo.HorizonModel.fit(x, M=20),
    "forecast": lambda x: vo.forecast(MODEL, x, days=2),
}


@pytest.fixture(scope="module")
def frame():
    """Newest first, with a column that starts later and one that ends sooner."""
    sp500, nasdaq = (prices.builtin(name).to_frame()["returns"][:900] for name in prices.INDICES)
    return pd.DataFrame({"sp500": sp500[:-50], "nasdaq": nasdaq[100:]})[::-1]


def plain(result):
    table = result.to_frame() if hasattr(result, "to_frame") else result
    return np.asarray(table, float).ravel().tolist()


@pytest.mark.parametrize("name", ESTIMATORS)
def test_each_column_is_a_series_in_the_order_of_its_dates(frame, name):
    estimate = ESTIMATORS[name]
    together = estimate(frame)
    for column in frame:
        expected = plain(estimate(frame[column].dropna().to_numpy()[::-1]))
        assert plain(estimate(frame[column])) == plain(together[column]) == expected


def test_dates_may_be_text_periods_or_a_column(frame):
    expected = stats.leverage(frame)
    text = frame.set_axis(frame.index.strftime("%Y-%m-%d"))
    for other in text, frame.to_period("D"), frame.reset_index(), frame.astype("Float64"):
        pd.testing.assert_frame_equal(stats.leverage(other), expected)


def test_results_for_columns_make_one_table(frame):
    table = stats.hill(frame, 0.05).to_frame()
    assert table.loc["nasdaq", "exponent"] == stats.hill(frame["nasdaq"], 0.05).exponent
    fits = vo.HorizonModel.fit(frame, M=20)
    assert fits.to_frame().loc[("sp500", "d"), "value"] == fits["sp500"].model.d
    assert [len(part) for part in stats.pool(frame).parts] == [850, 800]


def test_a_value_for_each_day_keeps_its_date(frame):
    sigma, known = MODEL.volatility(frame), frame["nasdaq"].dropna()[::-1]
    assert sigma["nasdaq"][known.index].tolist() == MODEL.volatility(known.to_numpy()).tolist()
    test = vo.backtest(frame["nasdaq"], vo.HorizonModel, M=20).to_frame()
    assert test["returns"].tolist() == known[test.index].tolist()


def test_volumes_are_matched_by_date(frame):
    index = prices.builtin("sp500")
    volumes = stats.detrended(index.to_frame()["volumes"])
    expected = stats.volume_correlation(index.returns[:850], [volumes.to_numpy()[:850]])
    assert stats.volume_correlation(frame["sp500"], volumes) == expected
    both = pd.DataFrame({"nasdaq": volumes[::2], "sp500": volumes})
    assert stats.volume_correlation(frame, both)["sp500"] == expected


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda it: it.mask(it == it.loc["2000-03-01"]), "'sp500'.* no value at 2000-03-01"),
        (lambda it: it.assign(name="x"), "column 'name', the values must be a series of numbers"),
        (lambda it: it.assign(gone=np.nan), "column 'gone', the series is empty"),
        (lambda it: it[["sp500", "sp500"]], "two columns are named 'sp500'"),
        (lambda it: pd.concat([it["sp500"], it["nasdaq"]]), "comes twice"),
        (lambda it: it.stack(), "several levels"),
        (lambda it: it.index.to_series(), "not of dates"),
        (lambda it: it[[]], "no columns"),
    ],
)
def test_what_is_no_series_is_refused(frame, spoil, cause):
    with pytest.raises(ValueError, match=cause):
        stats.hill(spoil(frame), 0.05)
