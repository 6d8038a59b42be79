"""The Herding and Memory pages, without a browser."""

import re

import numpy as np
import pytest
from scipy.spatial import KDTree

from marketscope import stats
from marketscope import volatility as vo
from marketscope_app.compute.jobs import Progress
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.pages import run_page, show
from marketscope_app.plots.returns.daily import Timeline
from marketscope_app.plots.returns.opinion_groups import huddle
from marketscope_app.presets import apply_preset
from marketscope_app.scenario import Scenario
from marketscope_app.session.content import Event
from tests.app.viewing import assert_can_be_shown, session_at


def scenario(page, changes=None):
    return Scenario().edit({"page": page, "sample.days": 5000, **(changes or {})})


def test_herding_draws_the_librarys_numbers():
    view = show(scenario("herding", {"herding.omega": 0.9, "estimators.tail": 0.03}), steps=5)
    run = vo.HerdingModel(omega=0.9).simulate(5000)
    assert view.facts["hill_returns"] == stats.hill(run.returns, 0.03).exponent
    assert view.facts["hill_trades"] == stats.hill(run.trades, 0.03).exponent
    points, line = (view.card("tails")[name] for name in ("Returns", "Hill fit"))
    assert points["x"][-1] == pytest.approx(abs(run.returns).max() / run.returns.std())
    slope = np.diff(np.log(line["y"])) / np.diff(np.log(line["x"]))
    assert -slope == pytest.approx(view.facts["hill_returns"])
    np.testing.assert_array_equal(view.card("groups")["Groups"]["y"][::2], run.groups[5:65])
    dots = {name: len(view.card("traders")[name]["x"]) for name in ("Buys", "Sells", "Holds")}
    assert (dots["Buys"] - dots["Sells"], sum(dots.values())) == (run.returns[64], 1024)


@pytest.mark.parametrize(("page", "fact"), [("herding", "hill_returns"), ("memory", "hill")])
def test_a_long_run_is_first_shown_by_its_first_days(page, fact, monkeypatch):
    class FirstAnswers(ResultCache):
        def job(self, steps, *args, quick=False, **options):
            if not quick:
                return Progress(steps, "idle")
            value = next(value for _, value in steps(*args) if value)
            return Progress(steps, value=value, latest=value)

    monkeypatch.setattr("marketscope_app.pages.daily.live.PREVIEW_DAYS", 2000)
    session = session_at(scenario(page), FirstAnswers())
    first = session.frame().view
    assert "Unfinished" in session.to_save("hill")[1].clock
    assert first.facts[fact] == show(scenario(page, {"sample.days": 2000})).facts[fact]
    assert first.card("tails").caption.startswith("The first 2,000 days: ")
    assert show(scenario(page)).card("tails").caption.startswith("This run: ")


def test_velocities_set_p():
    changes = {"herding_options.from_velocities": True, "velocities.V_f": 0.8}
    assert show(scenario("herding", changes)).facts["p"] == pytest.approx(0.0115, abs=1e-4)


@pytest.mark.parametrize("groups", [2, 10, 40])
def test_a_traders_nearest_neighbour_is_in_its_group(groups):
    group = np.random.default_rng(1).integers(groups, size=1024)
    places, labels = huddle(group, group)
    xy = np.column_stack([places.real, places.imag])
    assert np.mean(labels[KDTree(xy).query(xy, 2)[1][:, 1]] == labels) > 0.99
    assert abs(places).max() <= 1 + 1e-12


def test_traders_glide_only_while_playing():
    start = scenario("herding")
    page = run_page(start, steps=0)

    def places(view=None):
        plot = (view or page.draw(start)).card("traders")
        return np.concatenate([plot[name]["x"] for name in plot.data])

    places()
    page.advance(start, 1)
    page.playing, page._dots = True, (page._dots[0] + 0.05, page._dots[1])
    gliding = places()
    page.playing = False
    np.testing.assert_array_equal(places(), places(show(start, steps=1)))
    assert not np.array_equal(gliding, places())


def test_memory_draws_the_librarys_numbers():
    changes = {"horizon.d": 1.3, "horizon.B": 0.08, "estimators.first_lag": 5}
    view = show(scenario("memory", changes), steps=30)
    run = vo.HorizonModel(d=1.3, B=0.08).simulate(5000)
    acf = stats.acf(abs(run.returns))
    np.testing.assert_allclose(view.card("acf")["|r|"]["y"], acf[1:], atol=1e-12)
    np.testing.assert_allclose(
        view.card("price")["Log price"]["y"], run.log_prices[30:530], atol=1e-12
    )
    fit = stats.decay(acf, (5, 100))
    assert view.facts["gamma1"] == pytest.approx(fit.exponent)
    assert view.card("decay")["γ₁ fit"]["y"] == pytest.approx(fit.curve([5, 100]))
    edge = view.card("stability")["Limit B*"]
    assert np.interp(1.3, edge["x"], edge["y"]) == pytest.approx(view.facts["limit"], rel=0.005)


def test_a_click_on_the_stable_region_sets_d_and_b():
    start = scenario("memory")
    chosen = run_page(start, 0).act(start, Event("tap", (1.402, 0.1004), "stability"))
    assert chosen[vo.HorizonModel].key() == vo.HorizonModel(d=1.4, B=0.1).key()


def test_an_explosion_is_told_and_ends_when_b_is_lowered():
    calm, wild = scenario("memory"), scenario("memory", {"horizon.B": 0.2})
    page = run_page(calm, 0)
    page.advance(wild, 5000)
    view = page.draw(wild)
    assert "B = 0.2 is above its limit B* ≈ 0.09" in view.headline
    assert np.isfinite(view.card("price")["Log price"]["y"]).all()
    assert not page.draw(calm).facts["exploded"]


@pytest.mark.parametrize(
    ("name", "change"), [("herding", {"herding.n0": 300}), ("memory", {"horizon.M": 40})]
)
def test_the_script_replays_a_run_with_its_changes(name, change):
    before, after = scenario(name), scenario(name, change)
    page = run_page(before, 700)
    for current, days in ((after, 900), (before, 20), (after, 7)):
        page.advance(current, days)
    replayed = {}
    exec(page.script(after), replayed)
    recent = np.concatenate([run.returns for run in replayed["recent"]])
    np.testing.assert_array_equal(recent, page.live(after).recent.returns)
    view = page.draw(after)
    assert stats.hill(replayed["run"].returns).exponent in view.facts.values()
    assert view.card("returns")["Change"]["x"][-1] == -6.5


def test_limits_hold_still_until_the_data_leave_them():
    timeline = Timeline(10)
    limits = timeline.held("price", 0, 1)
    assert timeline.held("price", 0.2, 1.1) == limits
    assert timeline.held("price", 0.2, 2)[1] > 2


@pytest.mark.parametrize(
    ("name", "card", "layer", "points"),
    [("herding", "table2", "V_f = 0.8", 4), ("memory", "gammas", "γ₁", 4)],
)
def test_scans_wait_for_their_click(name, card, layer, points):
    assert not len(show(scenario(name)).card(card)[layer]["x"])
    assert len(show(scenario(name), scans=True).card(card)[layer]["x"]) >= points


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("herding", {"herding.p": 0, "herding_options.one_day": True}),
        ("herding", {"herding.n0": 1, "herding.p": 0.5}),
        ("herding", {"herding.n0": 10**8, "herding.omega": 10, "herding.b": 1000}),
        ("herding", {"herding.omega": 0, "herding.b": 0, "estimators.tail": 1e-5}),
        ("herding", {"herding.p": 1e-6, "sample.days": 1000, "estimators.tail": 0.5}),
        ("memory", {"horizon.B": 0, "horizon.A": 1e-12, "sample.days": 1000}),
        ("memory", {"horizon.B": 10, "horizon.d": 0, "horizon.A": 1e6}),
        ("memory", {"horizon.d": 5, "horizon.B": 1.5, "estimators.first_lag": 98}),
        ("memory", {"horizon.M": 1, "horizon.noise": "student", "horizon.dof": 2.1}),
    ],
)
def test_the_edges_of_the_bounds_can_be_drawn(name, changes):
    view = show(scenario(name, changes))
    assert "nan" not in " ".join([view.headline, *(card.caption for card in view.cards)])
    assert_can_be_shown(view)


@pytest.mark.parametrize(
    ("preset", "holds"),
    [
        ("herding-2-independent", lambda facts: facts["hill_returns"] > 5.5),
        ("herding-3-stampede", lambda facts: "hill_returns" not in facts),
        ("herding-4-million", lambda facts: 3.4 < facts["hill_returns"] < 4.2),
        ("herding-5-one-day", lambda facts: 3.6 < facts["hill_one_day"] < 4),
        ("memory-3-no-feedback", lambda facts: abs(facts["acf_1"]) < 2 * facts["chance"]),
        ("memory-4-short-horizons", lambda facts: facts["acf_1"] > 10 * abs(facts["acf_100"])),
        ("memory-5-near-the-limit", lambda facts: facts["hill"] < 2.5 and not facts["exploded"]),
    ],
)
def test_a_preset_shows_what_its_title_says(preset, holds):
    facts = show(apply_preset(Scenario(), preset).edit({"sample.days": 30_000})).facts
    assert holds(facts), facts


def test_the_herding_headline_is_the_models_exponent_and_not_one_lucky_runs():
    view = show(Scenario("herding"), 0)
    mean, low, high = map(float, re.findall(r"\d\.\d\d", view.headline))
    assert view.facts["hill_returns"] == pytest.approx(4.02, abs=0.005)
    assert low < 3.83 < high < low + 0.15
    assert view.card("paper").cells[0][3].parts[""] == pytest.approx(mean, abs=0.005)


@pytest.mark.parametrize("d", [0, 0.6, 2.7, 5])
def test_the_stability_plot_is_shaded_wherever_the_model_explodes(d):
    changes = {"horizon.d": d, "horizon.B": 1e-4, "horizon.M": 50, "sample.days": 1000}
    plot = show(Scenario("memory").edit(changes), 0).card("stability")
    (shaded,), edge = plot["Explodes"], plot["Limit B*"]
    assert (shaded["x"].min(), shaded["x"].max()) == pytest.approx(plot.xlim)
    for at in d, (d + 1.3) / 2:
        limit = vo.HorizonModel(d=at, M=50).stability_limit().value
        assert np.interp(at, edge["x"], edge["y"]) == pytest.approx(limit, rel=0.015)
