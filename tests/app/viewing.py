"""What the tests of several pages share."""

from functools import partial

import numpy as np

from marketscope_app.pages import PAGES
from marketscope_app.plots.cards import Plot
from marketscope_app.screen.live_plot import LivePlot
from marketscope_app.session.session import Session


def session_at(scenario, cache=None):
    session = Session({name: partial(page, cache) for name, page in PAGES.items()})
    session.open(scenario.link())
    return session


def plots_of(view):
    return [card for card in view.cards if isinstance(card, Plot)]


def assert_can_be_shown(view):
    for plot in plots_of(view):
        live = LivePlot(plot, {})
        live.show(plot, dark=False, type_scale=1, zoomed=False)
        for axis in (live.figure.x_range, live.figure.y_range):
            assert -np.inf < axis.start < axis.end < np.inf, plot.key


def rows_named(plot, name):
    """The x and y of a curve whose rows bear their own name within a series."""
    parts = [plot[series] for series in plot.data]
    parts = [each for part in parts for each in (part if isinstance(part, list) else [part])]
    x, y = np.hstack(
        [
            np.array([each["x"], each["y"]])[:, chosen]
            for each in parts
            if "name" in each
            for chosen in [np.broadcast_to(each["name"], len(each["x"])) == name]
            if chosen.any()
        ]
    )
    return x[np.isfinite(x)], y[np.isfinite(x)]


def peak_names(plot):
    return [*plot["Peaks"]["name"], *plot["Central peaks"]["name"]]
