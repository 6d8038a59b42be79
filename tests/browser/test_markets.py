import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope_app.plots.markets.population import BINS


def population(visitor, card):
    return visitor.values(card, "% of class", "image")[0]


def test_the_population_moves_unasked_and_follows_the_sliders(visitor):
    first = population(visitor.open(), "class1")
    visitor.until(lambda: visitor.rounds > 100)
    visitor.until(lambda: not np.array_equal(first, population(visitor, "class1")))

    visitor.slide("Market bias θ, market 2", 0.5)
    visitor.until(lambda: "Weak fragmentation" in visitor.headline, 240)
    visitor.until(lambda: "market 2: θ = 0.5" in visitor.texts("shares"))
    assert 100 < visitor.values("shares", "Change", "x")[-1] <= visitor.rounds
    tips = [tip for each in visitor.series("triangle").values() for tip in each.get("tip", [])]
    assert [tip for tip in tips if "large" in tip] == [
        f"Class {c}: large peak at market 2" for c in (1, 2)
    ]
    assert {"Class 1: small peak at market 1", "Class 2: small peak at market 3"} < set(tips)

    def looks_pressed():
        color = "(button) => getComputedStyle(button).color"
        return len({visitor.button(name).evaluate(color) for name in ("Fast-forward", "Step")}) > 1

    visitor.press("Fast-forward").until(looks_pressed)
    visitor.until(lambda: visitor.values("shares", "Market 2")[-1] > 65)
    visitor.press("Fast-forward").until(lambda: not looks_pressed())


def test_a_stepped_run_is_the_librarys_and_zoom_survives_it(visitor):
    visitor.open("?run.traders=1000&run.seed=5&v=1").keys("prss")
    visitor.until(lambda: visitor.rounds == 2)
    simulation = fr.Simulation(fr.Model(), traders=1000, seed=5).advance(2)
    ratios = pytest.approx(simulation.history.ratios[:, 0])
    visitor.until(lambda: visitor.values("ratios", "Market 1") == ratios)
    counts = simulation.histogram((-1, 1), BINS).counts[1].T
    levels = population(visitor, "class2")
    assert np.array_equal(levels != levels[0], counts.ravel() > 0)

    visitor.drag("class2", (-0.5, 0.5), (0.25, -0.25))
    visitor.button("Reset zoom").wait_for()
    zoom = visitor.ranges("class2")
    assert zoom == pytest.approx([-0.5, 0.25, -0.25, 0.5], abs=0.03)
    visitor.press("Step")
    visitor.type("Forgetting rate r", 0.5)  # which widens the axes of a plot that isn't zoomed
    visitor.until(lambda: visitor.ranges("class1")[1] > 1)
    assert visitor.ranges("class2") == zoom
    visitor.press("Reset zoom")
    visitor.until(lambda: visitor.ranges("class2") == visitor.ranges("class1"))

    visitor.press("Population").type("Traders", 2000)
    visitor.until(lambda: visitor.rounds == 0)
    visitor.press("New seed")
    visitor.until(lambda: "run.seed=5&" not in visitor.page.url)


def test_flow_follows_the_slider_and_takes_a_dropped_trader(visitor):
    visitor.open("?page=flow&markets.theta=0.5,0.5,0.5&markets.T=0.3&v=1")
    visitor.until(lambda: len(visitor.values("flow", "Stable")) == 1)
    visitor.type("One over Intensity of choice β", 0.253)
    visitor.until(lambda: len(visitor.values("flow", "Metastable")) == 3)
    assert visitor.values("flow", "Metastable", "x").max() == pytest.approx(0.32205, abs=1e-4)
    assert visitor.values("flow", "Saddle", "x").max() == pytest.approx(0.20294, abs=1e-4)
    visitor.until(lambda: np.isnan(visitor.values("flow", "Escape path")).sum() == 5)  # six paths
    visitor.reads("escapes", "0.00136")

    visitor.press("Play or pause").drag("flow", (-0.9, 0.9), (0.1, -0.1))
    visitor.button("Reset zoom").wait_for()
    visitor.page.mouse.dblclick(*visitor.pixel("flow", -0.3, 0.3), delay=30)
    visitor.button("Reset zoom").wait_for(state="detached")
    visitor.page.wait_for_timeout(600)
    assert len(visitor.values("flow", "Trader")) == 1
    visitor.page.mouse.click(*visitor.pixel("flow", -0.7, 0.7))
    visitor.until(lambda: len(visitor.values("flow", "Trader")) == 2)
    dropped = [visitor.values("flow", "Trader", along)[-1] for along in "xy"]
    assert dropped == pytest.approx([-0.7, 0.7], abs=0.02)

    visitor.type("One over Intensity of choice β", 0.1)
    visitor.reads("escapes", "0.4576")
    visitor.page.get_by_label("Action", exact=True).select_option(label="Exact")
    visitor.until(lambda: len(visitor.values("flow", "Escape path, Gaussian")) > 100)
    visitor.reads("stays", "exact 0.4576").press("Compute")
    visitor.until(lambda: len(visitor.values("stays", "Slope")) == 1)
    assert visitor.values("stays", "Eq. 4", "y")[-1] == pytest.approx(38.9, abs=0.1)
