import numpy as np
import pytest

from marketscope import stats
from marketscope import volatility as vo


def drag_rule(visitor, card, start, end):
    """Drags from one x of a plot to another, halfway up."""
    visitor.layers(card)
    view = "shell.grid.cards.get(argument[0]).plot.view"
    pixels = visitor.shell(
        f"argument[1].map(x => {view}.frame.x_scale.compute(x))", [card, [start, end]]
    )
    box, mouse = visitor.card(card).locator(".plot").bounding_box(), visitor.page.mouse
    mouse.move(box["x"] + pixels[0], box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + pixels[1], box["y"] + box["height"] / 2, steps=3)
    mouse.up()


def test_sliders_and_the_lag_window_redraw_tails_and_memory(visitor):
    visitor.open("?page=memory&sample.days=20000&v=1")
    first = visitor.layers("price")["Log price"]["y"]
    visitor.until(lambda: not np.array_equal(visitor.layers("price")["Log price"]["y"], first))

    visitor.slide("horizon.d", 1.3)
    visitor.slide("horizon.B", 0.08)
    visitor.finish_jobs()
    returns = vo.HorizonModel(d=1.3, B=0.08).simulate(20_000).returns
    acfs, tails, drawn = stats.return_acfs(returns), visitor.layers("tails"), visitor.layers("acf")
    assert tails["Returns"]["x"][-1] == pytest.approx(abs(returns).max() / returns.std())
    slope = np.diff(np.log(tails["Hill fit"]["y"])) / np.diff(np.log(tails["Hill fit"]["x"]))
    assert -slope == pytest.approx(stats.hill(returns).exponent, rel=1e-4)
    for name, acf in (("r", acfs.signed), ("|r|", acfs.absolute), ("r²", acfs.squared)):
        np.testing.assert_allclose(drawn[name]["y"], acf[1:], atol=1e-6)
    assert visitor.page.get_by_role("img", name="Stability limit B* = 0.13").count() == 1

    drag_rule(visitor, "decay", 100, 50)
    visitor.finish_jobs()
    line = visitor.layers("decay")["γ₁ fit"]
    window = tuple(line["x"].astype(int))
    assert window == pytest.approx((10, 50), rel=0.1)
    assert line["y"] == pytest.approx(stats.decay(acfs.absolute, window).curve(window))

    visitor.slide("horizon.B", 0.25)
    visitor.until(lambda: "B = 0.25 is above its limit B* ≈ 0.13" in visitor.headline)
