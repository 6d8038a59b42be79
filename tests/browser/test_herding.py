import numpy as np
import pytest

from marketscope import volatility as vo


def test_the_traders_move_and_the_sliders_redraw_the_tails(visitor):
    visitor.open("?page=herding&sample.days=20000&v=1")
    first = visitor.values("groups", "Groups")
    visitor.until(lambda: not np.array_equal(visitor.values("groups", "Groups"), first))
    assert sum(len(each["x"]) for each in visitor.series("traders").values()) >= 1024

    visitor.slide("Herding exponent ω", 1.3)
    run = vo.HerdingModel(omega=1.3).simulate(20_000)
    for card, name, values in (("tails", "Returns", run.returns), ("trades", "Trades", run.trades)):
        largest = pytest.approx(abs(values).max() / values.std())
        visitor.until(lambda c=card, n=name, x=largest: visitor.values(c, n, "x")[-1] == x)
    visitor.until(lambda: "ω = 1.3" in visitor.texts("returns"))  # the next day brings the mark

    visitor.card("omega").scroll_into_view_if_needed()
    visitor.card("omega").get_by_role("button", name="Compute").click()

    def rise():
        exponents = visitor.values("omega", "Returns")
        return exponents.size and exponents[-1] - exponents[0]

    visitor.until(lambda: rise() > 2)
