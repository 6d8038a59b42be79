"""The Data page's forecasts, volumes and many stocks."""

import io

import pandas as pd
import pytest

from marketscope import prices
from marketscope import volatility as vo
from marketscope.volatility import calibration
from marketscope_app.export import card_file
from marketscope_app.plots.returns import stocks
from marketscope_app.presets import start_from
from marketscope_app.scenario import Scenario
from marketscope_app.screen.markup import table_html
from marketscope_app.sections import Data, MemoryOptions
from marketscope_app.session.content import Event
from tests.app.test_data_page import Visit, keys
from tests.app.viewing import assert_can_be_shown, session_at
from tests.experiments.panel import panel


def test_our_fit_goes_to_the_sliders_of_both_pages():
    visit = Visit(**{"data.view": "forecasts", "data.model": "leverage", "data.start": "2014"})
    visit.press("fit", "Send to the sliders")
    fit = vo.LeverageModel.fit(prices.builtin("sp500").between("2014").returns)
    for name in fit.intervals:
        sent = getattr(visit.scenario[vo.LeverageModel], name)
        assert sent == pytest.approx(getattr(fit.model, name), rel=1e-3)
    assert visit.scenario[MemoryOptions].model == "leverage"


def test_the_papers_model_is_the_default_and_comes_back_with_whatever_sets_it_up():
    assert Scenario()[Data].model == Scenario()[MemoryOptions].model == "horizon"
    ours = Scenario().edit({"memory.model": "leverage"})
    assert start_from(ours, {"horizon": {}})[MemoryOptions].model == "horizon"


def test_a_series_that_is_too_short_to_forecast_says_so():
    view = Visit(**{"data.view": "forecasts", "data.start": "2018-10"}).view
    assert "at least 100 returns" in view.card("unmeasured").text
    view = Visit(**{"data.view": "forecasts", "data.series": "fb"}).view
    assert "has not converged" in view.headline
    assert "too few" in view.card("backtest").job.error
    assert_can_be_shown(view)


def test_a_file_without_opens_or_volumes_says_so_and_offers_a_way_out(monkeypatch):
    monkeypatch.setattr(calibration, "OMEGAS", (0.8, 2.0))
    visit = Visit(**{"data.view": "volumes", "data.open_to_close": True})
    assert "no opening prices" in visit.upload("fred_empty.csv").card("unmeasured").text
    view = visit.press("unmeasured", "Use close to close")
    assert view.card("volume-tails").title == "No volumes"
    assert "volumes" not in keys(view)
    assert_can_be_shown(view)


def test_many_stocks_go_on_past_those_that_are_of_no_use(monkeypatch):
    monkeypatch.setattr(stocks, "MOST_ROWS", 2)
    view = Visit(**{"data.view": "stocks"}).act("upload", ("panel.csv", panel()))
    table = view.card("stocks")
    saved = pd.read_csv(io.BytesIO(card_file(table, "csv")))
    assert (view.facts["stocks"], view.facts["fitted"], len(saved)) == (5, 2, 5)
    assert table_html(table).count("<tr class") == 2
    for row, words in (2, "at least 30 returns"), (3, "stale"), (4, "constant"):
        assert words in table.cells[row][-1]
        assert words in saved["Note"][row]
    assert view.card("tails").title.endswith("2 series, pooled")


def test_the_memory_page_runs_our_model_and_its_script_repeats_the_run():
    small = {"sample.days": 3000, "leverage.M": 30, "horizon.M": 30}
    session = session_at(Scenario("memory").edit(small))
    session.page.advance(session.scenario, 10)
    session.set("memory.model", "leverage")
    session.act(Event("tap", (0.5, 0.34), "stability"))
    session.page.advance(session.scenario, 10)
    model, view = session.scenario[vo.LeverageModel], session.frame().view
    assert (model.C, model.B_rise, model.B_fall) == (0.5, 0.04, 0.3)
    assert view.facts["limit"] == model.stability_limit().value
    point = view.card("stability")["F* at this mix"]
    assert point["x"][0] + point["y"][0] == pytest.approx(view.facts["limit"])
    exec(session.page.script(session.scenario), names := {"print": lambda *_: None})
    assert view.card("returns")["Return r"]["y"][-1] == 100 * names["recent"][-1].returns[-1]
    session.set("leverage.C", 1.5)
    assert "F = 1.84 is above its limit" in session.frame().view.headline
