import numpy as np
import pytest

from marketscope import stats
from marketscope import volatility as vo


def test_sliders_and_the_lag_window_redraw_tails_and_memory(visitor):
    visitor.open("?page=memory&sample.days=20000&v=1")
    first = visitor.values("price", "Log price")
    visitor.until(lambda: not np.array_equal(visitor.values("price", "Log price"), first))

    visitor.type("Horizon exponent d", 1.3)
    visitor.type("Feedback B", 0.08)
    returns = vo.HorizonModel(d=1.3, B=0.08).simulate(20_000).returns
    largest, acfs = abs(returns).max() / returns.std(), stats.return_acfs(returns)
    visitor.until(lambda: visitor.values("tails", "Returns", "x")[-1] == pytest.approx(largest))
    x, y = (np.log(visitor.values("tails", "Hill fit", along)) for along in "xy")
    assert -np.diff(y) / np.diff(x) == pytest.approx(stats.hill(returns).exponent, rel=1e-4)
    for name, acf in (("r", acfs.signed), ("|r|", acfs.absolute), ("r²", acfs.squared)):
        drawn = pytest.approx(acf[1:], abs=1e-6)
        visitor.until(lambda name=name, drawn=drawn: visitor.values("acf", name) == drawn)
    assert visitor.page.get_by_role("img", name="Stability limit B* = 0.13").count() == 1

    visitor.drag("decay", (100, 0.006), (50, 0.006))  # a rule can be taken near its foot too
    visitor.until(lambda: visitor.values("decay", "γ₁ fit", "x")[-1] == pytest.approx(50, rel=0.1))
    window = tuple(visitor.values("decay", "γ₁ fit", "x").astype(int))
    assert window[0] == 10
    fitted = stats.decay(acfs.absolute, window).curve(window)
    assert visitor.values("decay", "γ₁ fit") == pytest.approx(fitted)

    visitor.type("Feedback B", 0.25)
    visitor.until(lambda: "B = 0.25 is above its limit B* ≈ 0.13" in visitor.headline)
