"""What only the browser knows or can do: keys, history, the connection, and its own settings."""

import param
from panel.custom import JSComponent

from marketscope_app.resources import ASSETS


class Browser(JSComponent):
    """Sends {"key": …}, {"back": query} and, once, {"memento": …, "reconnected": …}."""

    place = param.Dict({}, doc="The page's title, its query, and the number of its history entry.")
    memento = param.Dict({}, doc="Kept through a reload of the tab.")
    beat = param.Integer(doc="Counts on for as long as the server can be heard.")
    dark = param.Boolean()
    large = param.Boolean()
    type_scale = param.Number(1.0, bounds=(0.5, 3))
    touch = param.Boolean()
    address = param.String(doc="Of the dashboard, without a query.")

    _esm = (ASSETS / "scripts" / "browser.js").read_text("utf-8")
