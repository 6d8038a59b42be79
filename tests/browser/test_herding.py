import numpy as np
import pytest

from marketscope import volatility as vo


def test_the_traders_move_and_the_sliders_redraw_the_tails(visitor):
    visitor.open("?page=herding&sample.days=20000&v=1")
    first = visitor.layers("groups")["Groups"]["y"]
    visitor.until(lambda: not np.array_equal(visitor.layers("groups")["Groups"]["y"], first))
    assert len(visitor.painted("traders", "scatter")["x"]) == 1024

    visitor.slide("herding.omega", 1.3)
    visitor.finish_jobs()
    run = vo.HerdingModel(omega=1.3).simulate(20_000)
    for card, name, values in (("tails", "Returns", run.returns), ("trades", "Trades", run.trades)):
        points = visitor.layers(card)[name]
        assert points["x"][-1] == pytest.approx(abs(values).max() / values.std())
    visitor.until(lambda: "Change" in visitor.layers("returns"))

    visitor.card("omega").get_by_role("button", name="Compute").click()
    visitor.finish_jobs()
    exponents = visitor.layers("omega")["Returns"]["y"]
    assert exponents[-1] > exponents[0] + 2
