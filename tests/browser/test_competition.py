import pytest

from marketscope import fragmentation as fr


def test_an_entrant_opens_and_the_payoff_follows_sliders_and_menus(visitor):
    visitor.open(
        "?page=competition&markets.theta=0.3,0.5&markets.T=0.4&competition.adapt=fixed"
        "&competition.presence=open,late&competition.entry=500&run.traders=2000&v=1"
    )
    visitor.until(lambda: "Market 2 leads" in visitor.headline)
    visitor.until(lambda: "market 2 opens" in visitor.texts("biases"))

    visitor.type("Profit fee φ", 0.25)
    visitor.page.get_by_label("Every market seeks").select_option(label="Revenue")
    model = fr.Model(theta=(0.3, 0.5), beta=2.5, profit_fee=0.25)
    payoff = pytest.approx([100 * fr.long_memory_state(model).revenue[0]], rel=1e-4)
    visitor.until(lambda: visitor.values("payoff-fee", "Now") == payoff)
    visitor.until(lambda: "a revenue of" in visitor.headline)

    visitor.type("Profit fee φ", 25)
    visitor.page.get_by_text("Profit fee φ must be a number from 0 to 1").wait_for()
    visitor.page.get_by_label("Every market moves").select_option(label="Its profit fee φ")
    visitor.until(lambda: visitor.values("fees", "Market 1")[-1] > 0.3)

    # A card that is filled in as it comes into view must not throw the page back to its top.
    sidebar, cards = (visitor.page.locator(part) for part in (".aside", ".main"))
    bottom = "part => (part.scrollTo(0, 9999), part.scrollTop)"
    places = [part.evaluate(bottom) for part in (sidebar, cards)]
    visitor.card("responses").locator("canvas").first.wait_for(state="attached")
    visitor.page.wait_for_timeout(300)
    assert min(places) > 200
    assert [part.evaluate("part => part.scrollTop") for part in (sidebar, cards)] == places
