"""What holds for the cards of every page."""

from collections import defaultdict

import holoviews as hv
import panel as pn
import pytest
from bokeh.models import Plot as BokehPlot

from marketscope_app import notebook
from marketscope_app.export import card_file
from marketscope_app.pages import show
from marketscope_app.pages.catalog import MODEL_PAGES
from marketscope_app.pages.learning.one_round import RoundPage
from marketscope_app.plots.cards import Note
from marketscope_app.scenario import Scenario
from marketscope_app.screen.live_plot import LivePlot
from marketscope_app.session.content import View
from tests.app.viewing import plots_of

SMALL = {"run.traders": 200, "sample.days": 2500, "horizon.M": 20, "data.start": "2017"}
SMALL |= {"phases.resolution": 4, "phases.bottom": 0.4, "phases.top": 0.5}
TWO_MARKETS = {"markets.theta": (0.3, 0.7), "markets.p_buy": (0.8, 0.2, 0.5)}


@pytest.fixture(scope="module")
def drawn():
    """Each page's type, with a scenario and its view."""
    scenarios = [Scenario(name).edit(SMALL) for name in MODEL_PAGES]
    scenarios += [Scenario(n).edit(SMALL | TWO_MARKETS) for n in ("markets", "flow", "phases")]
    views = [(MODEL_PAGES[each.page], each, show(each, 20)) for each in scenarios]
    return [*views, (RoundPage, Scenario(), RoundPage().draw(Scenario()))]


def test_card_keys_are_those_of_the_cards_that_a_page_draws(drawn):
    for page, scenario, view in drawn:
        assert sorted(page.card_keys(scenario)) == sorted(card.key for card in view.cards), page


def test_two_cards_of_one_key_are_refused():
    with pytest.raises(KeyError, match="2 cards have the key 'a'"):
        View("", [Note(key=key, title="", text="") for key in "aba"])


def test_plots_share_a_dimension_only_if_it_holds_the_same_quantity(drawn):
    """HoloViews links the axes of a layout by their dimensions."""
    labels = defaultdict(set)
    for _, _, view in drawn:
        for name, label in (axis for plot in plots_of(view) for axis in (plot.x, plot.y)):
            labels[name].add(label)
    assert {name: own for name, own in labels.items() if len(own) > 1} == {}


@pytest.mark.filterwarnings("error::UserWarning")
def test_every_chart_can_be_printed(drawn):
    plots = [plot for _, _, view in drawn for plot in plots_of(view)]
    by_chart = {getattr(plot.chart, "func", plot.chart): plot for plot in plots}
    for plot in by_chart.values():
        assert b"</svg>" in card_file(plot, "svg"), plot.key


@pytest.mark.parametrize("keys", [("price", "acf"), ("acf", "decay")])
def test_a_layout_in_a_notebook_keeps_unrelated_axes_apart_on_both_back_ends(keys):
    changes = SMALL | {"page": "memory"}
    plots, view = notebook.plots(changes), show(Scenario().edit(changes))
    cards, layout = map(view.card, keys), plots[keys[0]] + plots[keys[1]]
    wanted = {card.title: pytest.approx([*card.limits("x"), *card.limits("y")]) for card in cards}

    figures = hv.render(layout, backend="bokeh").select({"type": BokehPlot})
    ranges = {each.title.text: (each.x_range, each.y_range) for each in figures}
    assert wanted == {title: [x.start, x.end, y.start, y.end] for title, (x, y) in ranges.items()}
    axes = hv.render(layout, backend="matplotlib").axes
    assert wanted == {each.get_title(): [*each.get_xlim(), *each.get_ylim()] for each in axes}


def test_rendering_a_plot_makes_no_panel_component(drawn, monkeypatch):
    """It is done on a thread, where Panel would race with the event loop for its document."""
    monkeypatch.setattr(pn.viewable.Viewable, "__init__", None)
    plot = plots_of(drawn[0][2])[0]
    assert LivePlot(plot, {}).figure.name == plot.key
