"""Results as HoloViews figures, and the dashboard in a cell."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import holoviews as hv
import panel as pn

from marketscope.errors import InputError
from marketscope.parameters import Parameters
from marketscope_app.export.standalone import standalone
from marketscope_app.lessons.trail import step_start
from marketscope_app.pages import PAGES, show
from marketscope_app.plots.cards import Plot
from marketscope_app.plots.results import plots_of
from marketscope_app.scenario import Scenario
from marketscope_app.sections import SECTIONS
from marketscope_app.shell.dialogs import EXTENSIONS
from marketscope_app.shell.embedded import Dashboard

__all__ = ["Dashboard", "dashboard", "plot", "plots"]

Setting = Scenario | Mapping[str, Any] | str | Path | Parameters | Iterable[Parameters]


def plot(result: Any, which: str | None = None) -> Any:
    """Draw a result of the library, for either of HoloViews' back ends.

    Parameters
    ----------
    result : object
        A simulation or its history, a state, a diagram, a run, a fit, an estimate, a series of
        prices, a sweep's results and so on; or a list or dictionary of up to 24 such.
    which : str, optional
        The key of one plot among several, such as "shares"; a wrong one is answered with those on
        offer. A phase diagram also has the maps "concentration" and "share-1" on. For a sweep it
        names the result to draw.

    Returns
    -------
    holoviews.Overlay or holoviews.Layout
        A layout if there are several plots. A title says so if the result has not converged.

    Raises
    ------
    TypeError
        If it is no such result.
    ValueError
        If `which` is unknown.

    References
    ----------
    The manual, docs/notebooks.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> from marketscope_app import notebook
    >>> figure = notebook.plot(fr.Simulation(fr.Model(), 500).advance(100), "shares")
    >>> [curve.label for curve in figure.Curve]
    ['Market 1', 'Market 2', 'Market 3']
    """
    _load_holoviews()
    return standalone(plots_of(result, which))


def plots(scenario: Setting, steps: int | None = None) -> dict[str, Any]:
    """Work out a page of the dashboard, and give all its plots.

    Parameters
    ----------
    scenario : model, list of models, mapping, str or Path
        What to start from: models such as `fr.Model`, changes such as ``{"markets.T": 0.2}``, a
        link, or a scenario file.
    steps : int, optional
        The rounds or days that a live page runs for; by default enough to settle.

    Returns
    -------
    dict of str to holoviews.Overlay
        By the keys of their cards.

    Raises
    ------
    InputError
        If the scenario has a mistake.

    References
    ----------
    The manual, docs/notebooks.md.

    Examples
    --------
    >>> from marketscope_app import notebook
    >>> "triangle" in notebook.plots({"page": "flow", "markets.theta": (0.3, 0.7)})
    True
    """
    cards = show(_scenario(scenario), steps).cards
    return {card.key: plot(card) for card in cards if isinstance(card, Plot) and card.data}


def dashboard(page: str | None = None, scenario: Setting = (), height: int = 760) -> Dashboard:
    """Show the dashboard, or one of its pages, live in a cell. Let it be the cell's last line.

    Parameters
    ----------
    page : str, optional
        "markets", "flow", "phases", "competition", "herding", "memory", "data" or "learn", to show
        without the tabs.
    scenario : model, list of models, mapping, str or Path
        What to start from: models such as `fr.Model`, changes such as ``{"markets.T": 0.2}``, a
        link, or a scenario file.
    height : int, default 760
        In pixels.

    Returns
    -------
    Dashboard
        Its `scenario` has what the controls are set to.

    Raises
    ------
    InputError
        If the page is unknown, or the scenario has a mistake.

    References
    ----------
    The manual, docs/notebooks.md.

    Examples
    --------
    >>> from marketscope import fragmentation as fr
    >>> from marketscope_app import notebook
    >>> notebook.dashboard("flow", fr.Model(T=0.25)).scenario[fr.Model].beta
    4.0
    """
    start = _scenario(scenario).edit({} if page is None else {"page": page})
    pn.extension(*EXTENSIONS, inline=True)
    return Dashboard(start, PAGES if page is None else (), height)


def _scenario(given: Setting) -> Scenario:
    if isinstance(given, Scenario):
        return given
    if isinstance(given, Mapping):
        return Scenario().edit(given)
    if isinstance(given, str | Path):
        return Scenario.load(given, step_start)
    models = [given] if isinstance(given, Parameters) else list(given)
    for model in models:
        if type(model) not in SECTIONS.values():
            raise InputError(f"no page has the parameters of a {type(model).__name__}")
    return Scenario().with_sections(*(model.replace() for model in models))


def _load_holoviews() -> None:
    """In a notebook whose user has not chosen a back end yet."""
    if "ipykernel" in sys.modules and not hv.Store.output_settings.options:
        hv.extension("bokeh", logo=False, inline=True)
