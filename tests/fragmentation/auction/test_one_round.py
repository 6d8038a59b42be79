import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketscope import fragmentation as fr


@given(st.floats(0, 1), st.integers(30, 200), st.integers(0, 1000))
def test_follows_the_rules(theta, traders, seed):
    played = fr.auction_round(fr.Model(theta=(0.5, theta)), 1, traders, seed)
    bids, asks = played.bids, played.asks
    mean_bid, mean_ask = bids.prices.mean(), asks.prices.mean()
    assert len(bids.prices) + len(asks.prices) == traders
    assert played.price == pytest.approx(mean_ask + theta * (mean_bid - mean_ask))
    assert played.trades == min(bids.valid.sum(), asks.valid.sum())
    for side, gain in (bids, bids.prices - played.price), (asks, played.price - asks.prices):
        assert (side.valid == (gain >= 0)).all()
        assert side.valid[side.traded].sum() == side.traded.sum() == played.trades
        assert (side.scores == gain * side.traded).all()


def test_theta_leaves_the_orders_alone():
    one, other = (fr.auction_round(fr.Model(), market) for market in (0, 2))
    np.testing.assert_array_equal(one.bids.prices, other.bids.prices)
    assert one.price < other.price


def test_buyers_alone_get_no_price():
    played = fr.auction_round(fr.Model(p_buy=(1,)))
    assert (played.price, played.trades, played.bids.scores.sum()) == (None, 0, 0)


def test_an_unknown_market_is_refused():
    with pytest.raises(ValueError, match="market must be from 0 to 2"):
        fr.auction_round(fr.Model(), 3)
