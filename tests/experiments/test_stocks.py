import numpy as np
import pytest

from marketscope import prices, stats
from marketscope import volatility as vo
from marketscope.experiments.analysis import poolable
from marketscope.experiments.scorecards import FACTS, scorecard
from marketscope.experiments.stocks import measure_stocks, measure_stocks_steps
from tests.experiments.panel import panel


@pytest.fixture(scope="module")
def series():
    return list(prices.read(panel()).values())


def test_short_constant_and_stale_series_get_a_message_and_the_others_go_on(series):
    rows = {stock.name: stock.row() for stock in measure_stocks(series, model=vo.HorizonModel)}
    assert list(rows) == ["AAA", "=B1", "NEW", "THIN", "FLAT"]
    assert "at least 30 returns, and there are 19" in rows["NEW"]["note"]
    assert "The price is stale" in rows["THIN"]["note"]
    assert "constant" in rows["FLAT"]["note"]
    assert [rows[name]["in_wedge"] for name in ("NEW", "THIN", "FLAT")] == [None] * 3
    for each in series[:2]:
        assert rows[each.name]["hill"] == stats.hill(stats.normalise(each.returns)).exponent
        assert rows[each.name]["d"] == vo.HorizonModel.fit(each.returns).model.d


def test_only_sound_series_are_pooled(series):
    used, left_out = poolable(series)
    assert [each.name for each in used] == ["AAA", "=B1"]
    assert left_out.keys() == {"NEW", "THIN"}


def test_steps_give_the_rows_so_far(series):
    steps = list(measure_stocks_steps(series))
    assert [len(stocks) for _, stocks in steps] == [1, 2, 3, 4, 5]
    assert [done for done, _ in steps] == pytest.approx([0.2, 0.4, 0.6, 0.8, 1])


def test_the_wedge_is_eq_12():
    for stock in measure_stocks(map(prices.builtin, ["ibm", "sp500"])):
        first, second = stock.gammas
        assert stock.in_wedge is (first <= second <= 2 * first) is True


def test_a_model_matches_its_own_runs_and_misses_anothers():
    model = vo.HerdingModel()
    run = model.simulate(3000, seed=8)
    own = prices.Series("own", run.returns / 1000, None, np.arange(3000), volumes=run.trades + 1.0)
    right, wrong = scorecard(own, model), scorecard(own, vo.HorizonModel(M=100, B=0.08))
    assert (right.tested, right.missed) == (list(FACTS), [])
    assert {"clustering", "gamma1", "gaussian"} <= set(wrong.missed)
    assert "volume" not in wrong.tested
