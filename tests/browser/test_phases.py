import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope.fragmentation.phases.plane import AXES
from marketscope_app.scenario import Scenario

LINK = (
    "?page=phases&markets.theta=0.3,0.47,0.7&markets.T=0.22&phases.left=0.46&phases.right=0.5"
    "&phases.bottom=0.21&phases.top=0.26&phases.resolution=8&v=1"
)


def here(visitor):
    return [visitor.values("diagram", "Present parameters", along)[0] for along in "xy"]


def boundary(visitor):
    """The curve on which class 1 gains a peak at market 1, which is its highest."""
    curves = visitor.series("diagram")["Class 1"]
    x, y = (np.array(curves[along], dtype=float) for along in "xy")
    pieces = np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(x)))
    highest = max(pieces, key=lambda piece: np.nanmax(piece[:, 1], initial=0))
    return highest[~np.isnan(highest[:, 0])].T


def test_hover_click_zoom_and_open(visitor):
    visitor.open(LINK)
    visitor.until(
        lambda: len(boundary(visitor)[0]) and not visitor.page.locator("progress").count()
    )
    assert np.interp(0.47, *boundary(visitor)) == pytest.approx(0.2455, abs=1e-4)

    pixel = visitor.pixel("diagram", 0.49, 0.255)
    visitor.page.mouse.move(*pixel)
    visitor.reads("triangle", "1/β = 0.25")
    visitor.page.mouse.click(*pixel)
    visitor.until(lambda: visitor.headline.startswith("No fragmentation"))
    assert here(visitor) == pytest.approx([0.49, 0.255], abs=3e-4)
    visitor.page.go_back()
    visitor.until(lambda: here(visitor) == pytest.approx([0.47, 0.22]))
    visitor.page.go_forward()
    visitor.until(lambda: here(visitor) == pytest.approx([0.49, 0.255], abs=3e-4))

    visitor.drag("diagram", (0.48, 0.258), (0.495, 0.215))
    visitor.until(lambda: list(boundary(visitor)[0][:1]) == pytest.approx([0.48], abs=3e-4))
    visitor.page.mouse.dblclick(*visitor.pixel("diagram", 0.485, 0.23), delay=30)
    visitor.until(lambda: visitor.ranges("diagram") == [0.46, 0.5, 0.21, 0.26])
    visitor.page.wait_for_timeout(600)
    assert here(visitor) == pytest.approx([0.49, 0.255], abs=3e-4)

    rule = visitor.values("bifurcation-1", "Present 1/β", "x")[0]
    visitor.drag("bifurcation-1", (rule, 0), (0.22, 0))
    visitor.until(lambda: visitor.headline.startswith("Weak fragmentation"), seconds=15)

    visitor.press("Open in Flow").card("flow").wait_for()
    typed = visitor.box("Market bias θ, market 2").input_value()
    assert float(typed) == pytest.approx(0.49, abs=3e-4)


def test_the_axis_follows_the_model_and_holds_the_present_point(visitor):
    visitor.open(LINK)
    menu = visitor.box("Parameter")

    def point_is_inside(x):
        left, right, *_ = visitor.ranges("diagram")
        return here(visitor)[0] == x and left <= x <= right

    menu.select_option(AXES["theta_3"])
    visitor.until(lambda: point_is_inside(0.7))
    visitor.press("Population", "Remove market")
    visitor.until(lambda: visitor.scenario[fr.Model].markets == 2)
    along = visitor.scenario[fr.Plane].along
    assert (along, menu.input_value()) == ("theta_2", AXES["theta_2"])
    visitor.until(lambda: point_is_inside(0.47))


def test_a_stopped_diagram_looks_outdated_and_is_saved_with_its_own_parameters(visitor):
    def opacity(key):
        plot = visitor.card(key).locator(".plot, .body").first
        return float(plot.evaluate("(part) => getComputedStyle(part).opacity"))

    visitor.open(LINK).until(lambda: len(boundary(visitor)[0]))
    visitor.until(lambda: not visitor.page.locator("progress").count())
    visitor.press("Population", *["Add market"] * 5, "Range")
    visitor.box("Method").select_option(label="Self-consistent")
    visitor.type("Grid size", 256)  # the first picture now takes many seconds
    visitor.until(lambda: "resolution=256" in visitor.page.url)
    visitor.card("diagram").get_by_role("button", name="Stop").click()
    visitor.reads("diagram", "Outdated").card("diagram").get_by_text("Compute").wait_for()
    assert opacity("diagram") < 0.5
    rows = visitor.save("diagram", "CSV data")[1].decode("utf-8-sig").splitlines()
    link = next(row for row in rows if "v=1" in row)
    sizes = [each[fr.Plane].resolution for each in (Scenario.from_link(link[2:]), visitor.scenario)]
    assert sizes == [8, 256]
    visitor.box("Method").select_option(label="The paper's")
    visitor.type("Grid size", 8)
    visitor.press(*["Remove market"] * 5)
    visitor.until(lambda: len(boundary(visitor)[0]) and opacity("diagram") == 1)
