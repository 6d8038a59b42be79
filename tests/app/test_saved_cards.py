"""What is saved from a card is what it shows."""

import io
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from bokeh import models
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from marketscope import fragmentation as fr
from marketscope.fragmentation.flow import stays
from marketscope.volatility import calibration
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.export import card_file
from marketscope_app.pages.catalog import MODEL_PAGES
from marketscope_app.plots.cards import Table
from marketscope_app.scenario import Scenario
from marketscope_app.screen.live_plot import LivePlot
from tests.app.recomputing import readings
from tests.app.viewing import plots_of, session_at

SMALL = {"run.traders": 400, "sample.days": 6000, "horizon.M": 100, "data.start": "2008"}
SMALL |= {"markets.theta": (0.3, 0.47, 0.7), "markets.T": 0.243, "phases.resolution": 4}
SMALL |= {"phases.left": 0.46, "phases.right": 0.5, "phases.bottom": 0.21, "phases.top": 0.26}


OWN = {
    "flow": {"flow.action": "exact"},
    "competition": {"markets.profit_fee": 0.2, "markets.r": 0.25},
    "data forecasts": {"data.view": "forecasts", "data.model": "leverage", "data.start": "2012"},
    "data volumes": {"data.view": "volumes", "data.series": "ibm"},
    "data stocks": {"data.view": "stocks"},
}
SHOWN = list(dict.fromkeys([*MODEL_PAGES, *OWN]))


@pytest.fixture(autouse=True)
def short_scans(monkeypatch):
    monkeypatch.setattr(stays, "usual_rates", lambda action: np.array([0.2, 0.1]))
    monkeypatch.setattr(calibration, "OMEGAS", (0.8, 1.5))


@cache
def opened(page):
    scenario = Scenario(page.split()[0]).edit(SMALL | OWN.get(page, {}))
    return session_at(scenario, ResultCache(everything=True))


@cache
def executed(script):
    exec(script, names := {"print": lambda *args, **options: None})
    return names


def saved(session, key):
    """The card, its CSV as a table, and the link and the Python of each run in its header."""
    card, origin = session.to_save(key)
    content = card_file(card, "csv", origin)
    header = [row[2:] for row in content.decode("utf-8-sig").splitlines() if row[:1] == "#"]
    parts = "\n".join(header).split("The pinned run:")
    runs = [re.split(r"(\?page=.*)\n", part)[1:] for part in parts]
    return card, pd.read_csv(io.BytesIO(content), comment="#"), runs


@pytest.mark.parametrize("page", SHOWN)
def test_every_card_gives_its_number_from_its_csv_and_from_its_python(page):
    session = opened(page)
    for mode in "playing", "paused":
        for _ in range(3):  # frames in quick succession, in which a playing page lets cards lag
            if session.page.playback(session.scenario):
                session.page.advance(session.scenario, 30)
            frame = session.frame()
        assert frame.mode in (mode, None)
        read = readings(page, frame.view)
        assert read.keys() == {card.key for card in frame.view.cards}
        assert read.keys() == {*session.page.card_keys(session.scenario)}
        for key in read:
            card, table, ((link, script),) = saved(session, key)
            shown, from_csv, from_python = read[key](card, table, executed(script))
            shown, rounding = shown if isinstance(shown, tuple) else (shown, 0)
            percent = 100 if (page, key) == ("markets", "loyalty") else 1
            assert Scenario.from_link(link) == session.scenario
            assert from_csv == pytest.approx(from_python, rel=1e-6), (mode, key)
            assert percent * from_csv == pytest.approx(shown, rel=1e-6, abs=rounding), (mode, key)
            assert_plain_numbers(card, table)
        session.transport("play")


def assert_plain_numbers(card, table):
    assert not table.columns.str.contains(r"^Unnamed|\.\d$").any(), card.key
    for heading in table.select_dtypes(exclude="number"):
        words = table[heading].dropna().astype(str)
        if heading == "Date":
            assert words.str.fullmatch(r"\d{4}-\d\d-\d\d").all()
        elif isinstance(card, Table) and card.key != "understood":
            assert not words.str.match(r"[-−±–\d]").any(), (card.key, heading)
        else:
            assert heading in ("series", "What", "As read"), card.key


@pytest.mark.parametrize("page", SHOWN)
def test_every_saved_picture_has_the_lines_and_markers_of_the_screen_and_no_others(
    page, monkeypatch
):
    sheets = []
    monkeypatch.setattr(Figure, "savefig", lambda sheet, *args, **options: sheets.append(sheet))
    for plot in plots_of(opened(page).frame().view):
        card_file(plot, "pdf")
        axes, live = sheets.pop().axes[0], LivePlot(plot, {})
        live.show(plot, dark=False, type_scale=1, zoomed=False)
        dots = [each.get_offsets() for each in axes.collections if isinstance(each, PathCollection)]
        curves = [
            line.get_xydata() for line in axes.lines if line.get_transform() == axes.transData
        ]
        in_file = {models.Scatter: dots, models.Line: curves}
        for kind, pieces in in_file.items():
            renderers = (each for each in live.figure.renderers if type(each.glyph) is kind)
            on_screen = [
                np.column_stack(
                    [each.data_source.data[getattr(at, "field", at)] for at in axes_of(each)]
                )
                for each in renderers
            ]
            assert points(pieces) == points(on_screen), (plot.key, kind)
        limits = [
            getattr(each, end)
            for each in (live.figure.x_range, live.figure.y_range)
            for end in ("start", "end")
        ]
        assert [*axes.get_xlim(), *axes.get_ylim()] == pytest.approx(limits), plot.key
        images = [each["value"] for each in map(plot.__getitem__, plot.data) if "box" in each]
        for image, values in zip(axes.images, images, strict=True):
            assert np.nansum(image.get_array().filled(np.nan)) == pytest.approx(np.nansum(values))


def axes_of(renderer):
    return renderer.glyph.x, renderer.glyph.y


def points(pieces):
    rows = np.vstack([np.empty((0, 2)), *(np.ma.filled(piece, np.nan) for piece in pieces)])
    return sorted(map(tuple, rows[np.isfinite(rows).all(axis=1)].tolist()))


def test_a_long_run_is_saved_round_by_round():
    session = session_at(Scenario().edit({"run.traders": 100}))
    session.page.advance(session.scenario, 3000)
    card, table, _ = saved(session, "shares")
    assert len(card["Market 1"]["x"]) < 300
    assert table.query("series == 'Market 1'")["Round"].tolist() == list(range(1, 3001))


def test_a_file_saved_with_a_pin_has_the_pinned_runs_link_and_python():
    session = session_at(Scenario().edit({"run.traders": 100}))
    session.page.advance(session.scenario, 300)
    session.pin()
    session.set("markets.theta_2", 0.5)
    session.page.advance(session.scenario, 100)
    _, table, runs = saved(session, "ratios")
    for (link, script), series, theta in zip(
        runs, ("Market 1", "Pinned: Market 1"), (0.5, 0.35), strict=True
    ):
        assert Scenario.from_link(link)[fr.Model].theta[1] == theta
        ratios = executed(script)["sim"].history.ratios[:, 0]
        assert table[table.series == series]["f"].tolist() == pytest.approx(ratios, nan_ok=True)
    assert len(saved(session, "loyalty")[2]) == 1
