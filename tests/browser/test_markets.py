import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope_app.plots.markets.population import BINS


def test_the_population_moves_unasked_and_follows_the_sliders(visitor):
    visitor.open()
    first = visitor.layers("class1")["% of class"]["values"]
    visitor.until(lambda: visitor.rounds > 100)
    assert not np.array_equal(first, visitor.layers("class1")["% of class"]["values"])

    visitor.slide("markets.theta_2", 0.5)
    changed_at = visitor.rounds
    visitor.until(lambda: "Weak fragmentation" in visitor.headline, 240)
    assert 100 < visitor.layers("shares")["Change"]["at"][0] <= changed_at
    markers = [layer["name"] for layer in visitor.layers("triangle")["Peaks"]["layers"]]
    assert [name for name in markers if "large" in name] == [
        f"Class {c}: large peak at market 2" for c in (1, 2)
    ]
    assert {"Class 1: small peak at market 1", "Class 2: small peak at market 3"} < set(markers)
    assert visitor.painted("triangle", "scatter")["fill"].count("#ffffff") == 2

    visitor.press("Fast-forward")
    visitor.until(lambda: visitor.layers("shares")["Market 2"]["y"][-1] > 65)


def test_a_stepped_run_is_the_librarys_and_zoom_survives_it(visitor):
    visitor.open("?run.traders=1000&run.seed=5&v=1")
    for key in "prss":
        visitor.page.keyboard.press(key)
    visitor.settle()
    assert visitor.rounds == 2
    simulation = fr.Simulation(fr.Model(), traders=1000, seed=5).advance(2)
    assert visitor.painted("ratios", "multi_line")["y"][0] == pytest.approx(
        simulation.history.ratios[:, 0]
    )
    counts = simulation.histogram((-1, 1), BINS).counts[1].T
    assert np.array_equal(visitor.layers("class2")["% of class"]["values"] > 0, counts.ravel() > 0)

    box, mouse = visitor.card("class2").locator(".plot").bounding_box(), visitor.page.mouse
    mouse.move(box["x"] + 120, box["y"] + 60)
    mouse.down()
    mouse.move(box["x"] + 220, box["y"] + 160, steps=4)
    mouse.up()
    zoom = visitor.shell("shell.grid.cards.get('class2').plot.zoom()")
    assert zoom[1] - zoom[0] < 1
    visitor.press("Step")
    visitor.type("markets.r", 0.5)  # which widens the axes of a plot that isn't zoomed
    assert visitor.shell("shell.grid.cards.get('class2').plot.zoom()") == zoom

    visitor.type("run.traders", 2000)
    assert visitor.rounds == 0
    visitor.press("New seed")
    visitor.until(lambda: "run.seed=5&" not in visitor.page.url)


def test_flow_follows_the_slider_and_takes_a_dropped_trader(visitor):
    visitor.open("?page=flow&markets.theta=0.5,0.5,0.5&markets.T=0.3&v=1")
    visitor.card("flow").locator(".plot").wait_for()
    assert len(visitor.layers("flow")["Stable"]["x"]) == 1
    visitor.type("markets.T", 0.253)
    visitor.until(lambda: len(visitor.layers("flow")["Metastable"]["x"]) == 3)
    layers = visitor.layers("flow")
    assert layers["Metastable"]["x"].max() == pytest.approx(0.32205, abs=1e-4)
    assert layers["Saddle"]["x"].max() == pytest.approx(0.20294, abs=1e-4)
    assert np.isnan(layers["Escape path"]["x"]).sum() == 5  # between six paths
    assert "0.00136" in visitor.card("escapes").inner_text()

    visitor.press("Play or pause")
    visitor.card("flow").locator(".plot").click(position={"x": 130, "y": 60})
    visitor.settle()
    traders = visitor.layers("flow")["Trader"]
    assert len(traders["x"]) == 2
    assert traders["x"][-1] < -0.5 < 0.5 < traders["y"][-1]
