"""The page that Panel serves to each viewer."""

import json
from base64 import b64encode
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent

from marketscope import __version__
from marketscope_app.live.connection import Connection
from marketscope_app.live.room import room
from marketscope_app.plots.palette import PALETTES
from marketscope_app.presets import presets
from marketscope_app.resources import ASSETS
from marketscope_app.scenario import MAX_BYTES, PAGES
from marketscope_app.shell.blank_plot import blank_plots
from marketscope_app.shell.direct_line import MARK, DirectLine


def _data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


# `panel serve app` serves no folder of ours, so the browser's modules travel with the component.
_MODULES = {
    f"marketscope/{path.stem}": _data_url(path.read_bytes(), "text/javascript")
    for path in (ASSETS / "client").glob("*.js")
}
_SETUP = {
    "version": __version__,
    "mark": MARK,
    "pages": PAGES,
    "palettes": PALETTES,
    "presets": [[name, each["page"], each["title"]] for name, each in presets().items()],
    "scenarioLimit": MAX_BYTES,
    "logo": _data_url((ASSETS / "logo.svg").read_bytes(), "image/svg+xml"),
    "plots": blank_plots(),
}


class Dashboard(JSComponent):
    """Brings the browser its code, and joins it to a `Connection` of its own."""

    setup = param.String(json.dumps(_SETUP))

    _esm = 'export { render } from "marketscope/shell"'
    _importmap: ClassVar = {"imports": _MODULES}
    _stylesheets: ClassVar = [
        path.read_text("utf-8") for path in sorted(ASSETS.glob("styles/*.css"))
    ]

    def __init__(self) -> None:
        pn.extension()  # with none named, Panel leaves its other widgets' scripts out of the page
        super().__init__(margin=0)

    def _handle_msg(self, data: Any) -> None:
        """The browser's one message through Panel: its link. The rest take the direct line."""
        line = DirectLine(pn.state.curdoc)
        connection = Connection(room(), line.send, str(data))
        line.listen(connection.receive, connection.close)
