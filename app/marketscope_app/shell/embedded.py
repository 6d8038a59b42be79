"""The dashboard within a page that isn't ours, such as a notebook. It leaves the keys and the
address bar to that page."""

from collections.abc import Iterable

import panel as pn

from marketscope_app.pages import PAGES
from marketscope_app.scenario import Scenario
from marketscope_app.session.feed import Feed
from marketscope_app.session.seat import Seat
from marketscope_app.shell.dialogs import Dialogs
from marketscope_app.shell.sharing import share_menu
from marketscope_app.shell.stage import Stage
from marketscope_app.widgets.look import button, styled


class Dashboard(pn.viewable.Viewer):
    """The dashboard as a Panel component, from `dashboard`. It leaves the keys to the notebook.

    Parameters
    ----------
    scenario : Scenario
        To start from.
    tabs : iterable of str
        The pages on offer.
    height : int
        In pixels.

    References
    ----------
    The manual, docs/notebooks.md.

    Examples
    --------
    >>> from marketscope_app import notebook
    >>> notebook.dashboard(scenario={"page": "memory"}).scenario.page
    'memory'
    """

    def __init__(self, scenario: Scenario, tabs: Iterable[str], height: int) -> None:
        super().__init__()
        self._first = scenario
        self._feed = feed = Feed(Seat(PAGES), scenario.link())
        stage, dialogs = Stage(feed, tabs), Dialogs(feed)
        stage.prepare(scenario.page)  # which starts the feed, once it is on show
        stage.put_on()
        feed.views["header"] = stage.show
        tools = pn.Row(
            button("Equations", dialogs.equations, "quiet tool", "equations"),
            share_menu(feed, dialogs, str),
            button("Light or dark", self._switch_theme, "quiet bare", "theme"),
            **styled("", "tools"),
        )
        parts = stage.nav, tools, stage.layout, dialogs.modal
        styles = {"--frame": f"{height}px", "color-scheme": "light"}
        self._layout = pn.Column(*parts, styles=styles, **styled("theme embedded", "embedded"))

    def __panel__(self) -> pn.Column:
        return self._layout

    @property
    def scenario(self) -> Scenario:
        """All parameters as the controls have them now; `scenario[fr.Model]` is that model."""
        return self._feed.frame.scenario if self._feed.frame else self._first

    def _switch_theme(self) -> None:
        self._feed.dark = dark = not self._feed.dark
        self._layout.styles = self._layout.styles | {"color-scheme": "dark" if dark else "light"}
        self._feed.wake()
