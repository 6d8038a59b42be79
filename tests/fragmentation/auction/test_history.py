import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope.fragmentation.auction import history


def test_is_empty_at_the_start():
    record = fr.Simulation(fr.Model(), 10).history
    assert (len(record), record.rounds.shape, record.times.shape) == (0, (0,), (0,))
    assert record.ratios.shape == record.trend().shares.shape == (0, 3)
    assert record.scores.shape == (0, 2)


def test_a_long_run_is_thinned_evenly_and_ends_with_the_latest_round(monkeypatch):
    whole = fr.Simulation(fr.Model(), 60).advance(2501).history
    assert whole.rounds.tolist() == list(range(1, 2502))
    monkeypatch.setattr(history, "CAPACITY", 512)
    sim = fr.Simulation(fr.Model(), 60).advance(512)
    early, kept = sim.history.shares, sim.history.shares.copy()
    thinned = sim.advance(1).advance(1988).history
    assert thinned.rounds.tolist() == [*range(8, 2501, 8), 2501]
    for name in ("times", "ratios", "prices", "trades", "shares", "scores"):
        np.testing.assert_array_equal(
            getattr(thinned, name), getattr(whole, name)[thinned.rounds - 1]
        )
    np.testing.assert_array_equal(thinned.trend(100).shares, whole.trend(100).shares)
    np.testing.assert_array_equal(early, kept)


def test_the_trend_is_the_mean_over_each_bin():
    record = fr.Simulation(fr.Model(), 500).advance(100).history
    trend, starts = record.trend(10), range(0, 100, 16)
    assert trend.rounds.tolist() == [16, 32, 48, 64, 80, 96, 100]
    assert trend.times == pytest.approx(trend.rounds / 100)
    shares = np.array([record.shares[at : at + 16].mean(axis=0) for at in starts])
    sellers = np.add.reduceat(record.shares / (1 + record.ratios), starts)
    assert trend.shares == pytest.approx(shares)
    assert trend.ratios == pytest.approx(np.add.reduceat(record.shares, starts) / sellers - 1)


@pytest.mark.parametrize(("p_buy", "ratio"), [(1, np.nan), (0, 0)])
def test_a_market_with_one_side_has_no_price_and_no_trade(p_buy, ratio):
    sim = fr.Simulation(fr.Model(p_buy=(p_buy,)), 3000).advance(50)
    np.testing.assert_array_equal(sim.history.ratios, ratio)
    np.testing.assert_array_equal(sim.history.trend().ratios, ratio)
    assert np.isnan(sim.history.prices).all()
    assert not sim.history.trades.any()
    assert not sim.attractions.any()


def test_cannot_be_written_to():
    with pytest.raises(ValueError, match="read-only"):
        fr.Simulation(fr.Model(), 10).advance().history.shares[0] = 0
