"""The Share menu: a link, a script, a scenario file, and a lesson to take home."""

from collections.abc import Callable
from typing import Any

import panel as pn

from marketscope_app.sections import Learn
from marketscope_app.session.feed import Feed
from marketscope_app.shell.dialogs import Dialogs
from marketscope_app.shell.take_home import take_home
from marketscope_app.widgets.files import DropDown
from marketscope_app.widgets.look import button


def share_menu(feed: Feed, dialogs: Dialogs, address: Callable[[], str]) -> DropDown:
    """`address` gives that of the dashboard, without a query."""

    def link() -> None:
        dialogs.text(
            "Link to this scenario", address() + (feed.frame.address if feed.frame else "")
        )

    async def scenario_file() -> bytes:
        return await feed.ask(lambda session: session.scenario.toml().encode())

    def lesson_file() -> None:
        take_home(dialogs, feed.frame.scenario[Learn].lesson if feed.frame else "")

    def entry(label: str, run: Callable[[], Any]) -> pn.widgets.Button:
        made = button(label, menu.close, "entry")
        made.on_click(lambda event: pn.state.execute(run))
        return made

    def entries() -> list[Any]:
        return [
            entry("Link to this scenario", link),
            entry("Python for these numbers", dialogs.script),
            menu.download("Save scenario file", "scenario.toml", scenario_file, feed.notify),
            entry("Load scenario file", dialogs.load),
            entry("Take a lesson home", lesson_file),
        ]

    menu = DropDown("Share", "tool", entries)
    return menu
