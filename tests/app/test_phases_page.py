import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope_app.export import card_file
from marketscope_app.pages import run_page, show
from marketscope_app.plots.markets.triangle import triangle_plot
from marketscope_app.plots.phases.bifurcation import thresholds_table
from marketscope_app.presets import apply_preset
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Event
from tests.app.viewing import peak_names, rows_named, session_at

APPEARS = "Class 1: a peak appears at market 1"


@pytest.fixture(scope="module")
def scenario():
    window = {"left": 0.46, "right": 0.5, "bottom": 0.21, "top": 0.26, "resolution": 4}
    changes = {f"phases.{name}": value for name, value in window.items()}
    return apply_preset(Scenario(), "figure-4").edit(changes)


@pytest.fixture(scope="module")
def page(scenario):
    return run_page(scenario)


def markers_per_triangle(plot):
    centres = [np.mean(each["x"]) + 1j * np.mean(each["y"]) for each in plot["Triangles"]]
    peaks = [plot[name] for name in ("Peaks", "Central peaks")]
    places = np.concatenate([np.add(each["x"], np.multiply(1j, each["y"])) for each in peaks])
    return sorted(np.bincount(abs(places[:, None] - centres).argmin(axis=1)))


def test_the_diagram_shows_named_curves_triangles_and_the_present_point(page, scenario):
    view = page.draw(scenario)
    figure = view.card("diagram")
    here = figure["Present parameters"]
    assert np.interp(0.47, *rows_named(figure, APPEARS)) == pytest.approx(0.2455, abs=1e-4)
    assert [*here["x"], *here["y"]] == pytest.approx([0.47, 0.22])
    assert markers_per_triangle(figure) == [2, 3, 4]
    assert view.headline.startswith("Weak fragmentation")
    assert view.facts["weak_onset"] == pytest.approx(0.2455, abs=1e-4)
    assert view.card("thresholds").cells[0][1] == APPEARS
    small = view.card("depths-1")["Market 1, small"]
    assert np.interp(-0.22, -small["x"], small["y"]) == pytest.approx(0.01881, abs=1e-4)
    assert card_file(figure, "svg").count(b"<path") > 20


def test_hovering_shows_the_triangle_under_the_pointer(page, scenario):
    page.act(scenario, Event("hover", (0.47, 0.255), "diagram"))
    card = page.draw(scenario).card("triangle")
    assert (card.title, len(peak_names(card))) == ("At 0.47, 1/β = 0.255", 2)
    page.act(scenario, Event("hover", None, "diagram"))
    assert len(peak_names(page.draw(scenario).card("triangle"))) == 4


def test_a_click_sets_the_parameters_without_a_new_diagram(page, scenario):
    before = page.draw(scenario).card("diagram").data["Class 1"]
    clicked = page.act(scenario, Event("tap", (0.4812345678, 0.2345678), "diagram"))
    assert clicked[fr.Model].theta == (0.3, 0.48123, 0.7)
    assert 1 / clicked[fr.Model].beta == pytest.approx(0.2346, abs=5e-5)
    assert page.draw(clicked).card("diagram").data["Class 1"] is before
    assert page.act(clicked, Event("open", "flow")).page == "flow"


def test_zoom_recomputes_and_the_script_follows(page, scenario):
    page.act(scenario, Event("zoom", (0.469, 0.471, 0.245, 0.246), "diagram"))
    x, y = rows_named(page.draw(scenario).card("diagram"), APPEARS)
    assert (x[0], x[-1]) == (0.469, 0.471)
    exec(page.script(scenario), names := {})
    assert np.array_equal(names["diagram"].boundaries[0].pieces[0][:, 1], y)
    page.act(scenario, Event("zoom", (1.5, 2, 200, 300), "diagram"))
    assert page.draw(scenario).card("diagram").xlim == (0.9999, 1)
    page.act(scenario, Event("zoom", None, "diagram"))
    assert page.draw(scenario).card("diagram").xlim == (0.46, 0.5)


def test_thresholds_that_symmetry_ties_share_a_row():
    table = thresholds_table(fr.thresholds(fr.Model(theta=(0.5, 0.5, 0.5))))
    assert len(table.cells) == 3
    assert table.cells[0][1] == "Classes 1, 2: a peak appears at market 1, 2, 3"
    assert table.highlight == [1]


def test_removing_the_varied_market_moves_the_axis(page, scenario):
    fewer = page.act(scenario.edit({"phases.along": "theta_3"}), Event("resize market", -1))
    assert fewer[fr.Plane].along == "theta_2"
    assert page.draw(fewer).card("diagram").x[0] == "theta_2"


def test_a_link_along_an_absent_market_opens_on_a_valid_axis(scenario):
    frame = session_at(scenario.edit({"phases.along": "theta_5"})).frame()
    along = frame.groups[0].controls[0]
    assert along.value == frame.view.card("diagram").x[0] == "theta_3"
    assert along.value in along.options


@pytest.mark.parametrize("height", [0.1, 0.22, 0.5])
def test_another_axis_takes_a_range_that_holds_the_present_point(scenario, height):
    session = session_at(scenario.edit({"markets.T": height}))
    session.set("phases.along", "p_buy_1")
    plane, model = session.scenario[fr.Plane], session.scenario[fr.Model]
    assert plane.left < model.p_buy[0] < plane.right
    assert plane.bottom < height < plane.top


@pytest.mark.parametrize(
    "changes",
    [
        {"markets.theta": (0.3, 0.7), "phases.along": "share_1", "markets.beta": 0},
        {"markets.theta": (0.3, 0.5, 0.6, 1), "markets.p_buy": (1,), "phases.along": "p_buy_1"},
        {"markets.beta": (3, 5), "phases.along": "theta_pair", "phases.method": "self-consistent"},
    ],
)
def test_other_models_draw(scenario, changes):
    changed = scenario.edit({"phases.bottom": 0.3, "phases.top": 0.35} | changes)
    view = show(changed)
    maps = [view.card(f"share-{m + 1}")["Share"]["value"] for m in range(changed[fr.Model].markets)]
    assert np.sum(maps, axis=0)[-1] == pytest.approx(1)
    assert all(card.help for card in view.cards)


def test_each_triangle_in_the_hatched_zone_is_the_self_consistent_one_of_its_place(scenario):
    window = {"left": 0.0, "right": 0.42, "bottom": 0.15, "top": 0.21}
    figure = show(scenario.edit({f"phases.{k}": v for k, v in window.items()})).card("diagram")
    middles = [[np.ptp(t[k]) / 2 + t[k].min() for k in "xy"] for t in figure["Triangles"]]
    expected = []
    for x, y in middles:
        state = fr.long_memory_state(fr.Model(theta=(0.3, x, 0.7), beta=1 / y))
        expected += peak_names(triangle_plot(state.peaks, 3))
    assert len(middles) > 3
    assert sorted(peak_names(figure)) == sorted(expected)


def test_with_the_exact_action_both_boundaries_and_thresholds_show(scenario):
    window = {"left": 0.462, "right": 0.468, "bottom": 0.11, "top": 0.15, "action": "exact"}
    exact = scenario.edit(
        {f"phases.{k}": v for k, v in window.items()} | {"markets.theta_2": 0.465}
    )
    page = run_page(exact)
    view = page.draw(exact)
    for series, onset in (("Class 1, strong", 0.1414), ("With the Gaussian action", 0.1248)):
        x, y = (np.asarray(view.card("diagram")[series][along]) for along in "xy")
        assert np.interp(0.465, x[np.isfinite(x)], y[np.isfinite(x)]) == pytest.approx(
            onset, abs=3e-4
        )
    assert view.card("thresholds").cells[0][:2] == pytest.approx([0.1414, 0.1248], abs=1e-4)
    assert page.act(exact, Event("open", "flow")).values()["flow.action"] == "exact"
