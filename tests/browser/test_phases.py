import numpy as np
import pytest

LINK = (
    "?page=phases&markets.theta=0.3,0.47,0.7&markets.T=0.22&phases.left=0.46&phases.right=0.5"
    "&phases.bottom=0.21&phases.top=0.26&phases.resolution=8&v=1"
)
APPEARS = "Class 1: a peak appears at market 1"


def point_at(visitor, x, y, card="diagram"):
    place = """(({node, view: {frame}}, box = node.getBoundingClientRect()) => [
        box.left + frame.x_scale.compute(argument[0]), box.top + frame.y_scale.compute(argument[1]),
    ])(shell.grid.cards.get(argument[2]).plot)"""
    pixel = visitor.shell(place, [x, y, card])
    visitor.page.mouse.move(*pixel)
    return pixel


def test_hover_click_zoom_and_open(visitor):
    visitor.open(LINK)
    visitor.until(lambda: APPEARS in visitor.layers("diagram"))
    visitor.finish_jobs()
    curve = visitor.layers("diagram")[APPEARS]
    assert np.interp(0.47, curve["x"], curve["y"]) == pytest.approx(0.2455, abs=1e-4)

    pixel = point_at(visitor, 0.49, 0.255)
    visitor.until(lambda: "1/β = 0.25" in visitor.card("triangle").inner_text())
    visitor.page.mouse.click(*pixel)
    visitor.until(lambda: visitor.headline.startswith("No fragmentation"))
    here = visitor.layers("diagram")["Present parameters"]
    assert [*here["x"], *here["y"]] == pytest.approx([0.49, 0.255], abs=3e-4)

    visitor.shell(
        "shell.grid.cards.get('diagram').plot.model.x_range.setv({start: 0.48, end: 0.49})"
    )
    visitor.until(lambda: visitor.layers("diagram")[APPEARS]["x"][0] == pytest.approx(0.48))

    rule = visitor.layers("bifurcation-1")["Present 1/β"]
    point_at(visitor, rule["at"][0], 0, "bifurcation-1")
    visitor.page.mouse.down()
    point_at(visitor, 0.22, 0, "bifurcation-1")
    visitor.page.mouse.up()
    visitor.until(lambda: visitor.headline.startswith("Weak fragmentation"), seconds=15)

    visitor.press("Open in Flow")
    visitor.until(lambda: "page=flow" in visitor.page.url)
    typed = visitor.control("markets.theta_2", ":not([type=range])").input_value()
    assert float(typed) == pytest.approx(0.49, abs=3e-4)
