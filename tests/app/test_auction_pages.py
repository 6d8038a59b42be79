import re

import numpy as np
import pytest

from marketscope import fragmentation as fr
from marketscope_app.pages import run_page, show
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.columns import centres
from marketscope_app.plots.compare import Pinned
from marketscope_app.presets import apply_preset
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Event
from tests.app.viewing import assert_can_be_shown, peak_names, rows_named


def test_figure_5_shows_the_run_the_prediction_and_the_self_consistent_triangle():
    view = show(apply_preset(Scenario(), "figure-5"))
    assert [view.facts[f"loyalty_1_{m}"] for m in (1, 2, 3)] == pytest.approx(
        [0.162, 0.837, 0.001], abs=0.02
    )
    assert view.card("class1")["% of class"]["value"].sum() == pytest.approx(100, abs=0.1)
    ratios = view.card("ratios")
    assert [rows_named(ratios, f"Eq. 4, market {m}")[1][0] for m in (1, 2, 3)] == pytest.approx(
        [1.044, 1.031, 0.766], abs=0.005
    )
    assert set(peak_names(view.card("triangle"))) == {
        "Class 1: large peak at market 1",
        "Class 1: large peak at market 2",
        "Class 2: small peak at market 1",
        "Class 2: large peak at market 2",
    }
    assert "class 1 splits between markets 1 and 2; class 2 keeps to market 2" in view.headline


@pytest.mark.parametrize("axes", [(2, 3), (3, 2)])
def test_the_heatmap_and_its_contour_lie_where_the_traders_are(axes):
    scenario = Scenario().edit({"watch.across": axes[0], "watch.up": axes[1], "run.traders": 4000})
    figure = show(scenario, 8000).card("class2")
    image, contour = figure["% of class"], figure["Eq. 4"]
    row, column = np.unravel_index(image["value"].argmax(), image["value"].shape)
    order = slice(None, None, 1 if axes[0] == 2 else -1)
    assert (centres(image)[0][column], centres(image)[1][row])[order] == pytest.approx(
        (-0.45, 0), abs=0.1
    )
    assert (np.nanmin(contour["x"]), np.nanmin(contour["y"]))[order] == pytest.approx(
        (-0.68, -0.14), abs=0.05
    )


@pytest.mark.parametrize(("theta", "unstable"), [((0.3, 0.7), True), ((0.5, 0.5, 0.5), False)])
def test_the_sentence_warns_of_a_state_that_a_run_will_leave(theta, unstable):
    changes = {"markets.theta": theta, "markets.T": 0.24, "run.traders": 4000}
    view = show(Scenario().edit(changes), 100_000)
    tipped = max(view.facts[f"share_{m + 1}"] for m in range(len(theta))) > 0.7
    assert ("unstable" in view.headline, tipped) == (unstable, unstable)


def test_figure_7_draws_the_homogeneous_dynamics_over_the_run():
    figure = show(apply_preset(Scenario(), "figure-7"), 500).card("ratios")
    run, theory = figure["Market 1"], rows_named(figure, "Homogeneous dynamics, market 1")
    assert np.interp([100, 500], *theory) == pytest.approx([1.0504, 1.0895], abs=0.001)
    assert abs(np.mean(run["y"] - np.interp(run["x"], *theory))) < 0.015


@pytest.mark.parametrize(
    ("letter", "counts"),
    [("a", (1, 0, 0, 0)), ("b", (1, 3, 3, 0)), ("c", (3, 1, 3, 0)), ("d", (3, 0, 3, 1))],
)
def test_figure_2_tells_the_fixed_points_apart(letter, counts):
    figure = show(apply_preset(Scenario(), f"figure-2{letter}"), 0).card("flow")
    drawn = {name: len(figure[name]["x"]) for name in figure.data if "x" in figure[name]}
    kinds = ("Stable", "Metastable", "Saddle", "Unstable")
    assert tuple(drawn.get(kind, 0) for kind in kinds) == counts


def test_two_markets_show_the_action_beside_its_closed_form():
    view = show(apply_preset(Scenario(), "two-markets-flow"), 10)
    for _, _, action, closed_form, _ in view.card("escapes").cells:
        assert action == pytest.approx(closed_form, rel=1e-3)
    assert view.card("potential")["Unstable"]["y"] == pytest.approx([action], rel=0.01)


def test_the_script_replays_a_steered_run_exactly():
    scenario = Scenario().edit({"run.traders": 500})
    page = run_page(scenario, 40)
    for change in ({"markets.T": 0.3}, {"markets.theta_1": 0.1, "markets.r_2": 0.2}):
        scenario = scenario.edit(change)
        page.advance(scenario, 200)
    view, names = page.draw(scenario), {}
    exec(page.script(scenario), names)
    assert (
        names["sim"].history.trend(250).ratios[:, 0].tolist()
        == view.card("ratios")["Market 1"]["y"].tolist()
    )
    assert list(view.card("shares")["Change"]["x"]) == [40, 240]


def test_the_script_replays_a_dropped_trader():
    scenario = Scenario("flow")
    page = run_page(scenario, 10)
    page.draw(scenario)
    page.act(scenario, Event("tap", [0.5, -0.25], "flow"))
    for rounds in (700, 1, 1300):
        page.advance(scenario, rounds)
    view, names = page.draw(scenario), {}
    exec(page.script(scenario), names)
    assert names["path"][-1, 0] == view.card("flow")["Trader"]["x"][-1]
    past = view.card("trader")["A₁ − A₂"]
    assert np.array_equal(past["y"], np.r_[0.5, names["path"][:, 0]][past["x"]])


def test_markets_and_classes_come_and_go():
    scenario = Scenario().edit({"markets.r": (0.01, 0.1), "run.traders": 300})
    page = run_page(scenario, 5)
    for action, change in (
        ("resize market", 1),
        ("resize class", 1),
        ("resize market", -1),
        ("resize market", -1),
    ):
        scenario = page.act(scenario, Event(action, change))
    model, view = scenario[fr.Model], page.draw(scenario)
    assert (model.theta, model.p_buy, model.r) == ((0.3, 0.35), (0.8, 0.2, 0.5), (0.01, 0.1, 0.1))
    assert view.clock == "Round 0"
    assert view.card("class3").y[1] == "Percent of class"


def test_a_pinned_run_keeps_its_data_and_lists_what_changed():
    before = Scenario().edit({"run.traders": 500})
    after, old = before.edit({"markets.T": 0.25}), show(before, 900)
    table, *cards = Pinned(before, old.cards, "").beside(after, show(after, 100).cards)
    shares = next(card for card in cards if card.key == "shares")
    assert table.cells == [["Intensity of choice β", "4.7619", "4"]]
    assert np.array_equal(shares["Pinned: Market 2"]["y"], old.card("shares")["Market 2"]["y"])
    assert shares.limits("x") == (0, 1000)


@pytest.mark.parametrize("seed", range(12))
def test_both_pages_draw_at_the_edges_of_the_bounds(seed):
    chance = np.random.default_rng(seed)
    changes = {
        "markets.theta": chance.choice([0, 1, 0.5, 0.31], chance.choice([2, 3, 3, 4, 8])),
        "markets.p_buy": chance.choice([0, 1, 0.5, 0.8], chance.integers(1, 4)),
        "markets.beta": chance.choice([0, 5, 50, 1000]),
        "markets.r": chance.choice([1e-4, 0.05, 1]),
        "markets.delta": chance.choice([0, 1, 5]),
        "markets.sigma_ask": chance.choice([0.1, 1, 5]),
        "run.traders": int(chance.choice([3, 100])),
        "watch.density": False,
    }
    for page in ("markets", "flow"):
        view = show(Scenario(page).edit(changes), 20)
        assert view.headline
        assert all("went wrong" not in card.job.error for card in view.cards if card.job)
        assert_can_be_shown(view)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_run_that_has_tipped_gets_the_stable_state_that_it_is_in(seed):
    changes = {"markets.theta": (0.3, 0.7), "markets.T": 0.2, "markets.r": 0.02, "run.seed": seed}
    page = run_page(scenario := Scenario().edit(changes | {"run.traders": 4000}), 1000)
    assert page.draw(scenario).card("class1").aliases["Eq. 4"] == "Eq. 4 (unstable)"
    page.advance(scenario, 60_000)
    view = page.draw(scenario)
    assert "% off" in view.card("class1").aliases["Eq. 4"]
    for _, now, predicted, limit, *_ in view.card("loyalty").cells:
        assert [predicted.parts[""], limit.parts[""]] == pytest.approx(
            [now.parts[""]] * 2, abs=0.03
        )


def test_five_markets_name_undecided_peaks_and_leave_nothing_out():
    scenario = apply_preset(Scenario(), "many-markets").edit({"run.traders": 2000})
    view, state = show(scenario, 3000), fr.long_memory_state(scenario[fr.Model])
    central = max(state.peaks[0], key=lambda peak: peak.weight)
    assert central.probabilities.max() == pytest.approx(0.215, abs=0.001)
    assert "class 1 is partly undecided" in view.headline
    assert view.card("loyalty").cells[0][2].endswith("undecided)")
    assert "Class 1: large peak, undecided but leaning to market 1" in peak_names(
        view.card("triangle")
    )


@pytest.mark.parametrize("markets", range(2, 9))
def test_every_card_accounts_for_every_market(markets):
    theta = (0.3, 0.35, 0.7, 0.65, 0.2, 0.75, 0.25, 0.52)[:markets]
    scenario = Scenario().edit({"markets.theta": theta, "markets.T": 0.17, "run.traders": 1000})
    view, state = show(scenario, 500), fr.long_memory_state(scenario[fr.Model])
    percents = re.findall(r"(\d+)%", " ".join(view.card("class2")["Zone names"]["text"]))
    assert sum(map(int, percents)) == pytest.approx(100, abs=2)
    named = [card.data if isinstance(card, Plot) else card.columns for card in view.cards]
    assert any("Eq. 4" in name for names in named for name in names) == (markets <= 3)
    flow = show(scenario.edit({"page": "flow", "flow.trader_class": 2}), 0).card("flow")
    assert sum(len(flow[kind]["x"]) for kind in ("Stable", "Metastable")) == len(state.peaks[1])


@pytest.mark.parametrize("action", ["gaussian", "exact"])
def test_flow_shows_both_actions_and_follows_the_switch(action):
    changes = {"markets.theta": (0.5, 0.5), "markets.T": 0.1, "flow.action": action}
    view = show(Scenario("flow").edit(changes), 10)
    actions = {"gaussian": 0.39441, "exact": 0.46803}
    assert view.card("escapes").cells[0][2::2] == pytest.approx([*actions.values()], abs=1e-5)
    assert view.card("stays").caption == "Slopes: exact 0.468, Gaussian 0.3944."
    other = "Potential, exact" if action == "gaussian" else "Potential, Gaussian"
    for series, hilltop in (("Potential", actions.pop(action)), (other, *actions.values())):
        curve = view.card("potential")[series]
        assert np.interp(0, curve["x"], curve["y"]) == pytest.approx(hilltop, abs=1e-3)


def test_flow_times_stays_at_the_chosen_peak_or_says_that_there_is_no_escape():
    scenario = Scenario("flow").edit({"markets.theta": (0.3, 0.47, 0.7), "markets.T": 0.22})
    deep, shallow, lone = (
        show(scenario.edit(changes), 1).card("stays")
        for changes in ({}, {"flow.peak": "shallowest"}, {"markets.T": 0.4})
    )
    assert (deep.title, shallow.title) == ("Stay at market 2", "Stay at market 1")
    assert (deep.job.state, lone.job, lone.caption) == ("idle", None, "No escape from it is known.")


def test_fast_classes_stay_fast_on_markets_and_flow():
    scenario = apply_preset(Scenario(), "fast-traders").edit({"run.traders": 200})
    view = show(scenario.edit({"page": "markets", "watch.density": False}), 10)
    assert [view.facts["limit_1_1"], view.facts["limit_3_1"]] == pytest.approx([1, 0.486], abs=1e-3)
    assert view.headline.endswith("each of classes 3 and 4 remembers only one round.")
    flow = show(scenario.edit({"page": "flow", "flow.trader_class": 3, "markets.T": 0.2}), 10)
    assert flow.card("flow").caption.startswith("This class is fast")
