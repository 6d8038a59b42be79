"""What every page is."""

from typing import Any

import panel as pn

from marketscope_app.compute.jobs import Progress
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.plots.cards import Note
from marketscope_app.screen.screen import Screen
from marketscope_app.session.content import Content
from marketscope_app.session.feed import Feed
from marketscope_app.session.seat import Seat


class Page(Content, pn.viewable.Viewer):
    """Content, with its controls and cards on screen. `MarketsPage()` runs on its own too."""

    def __init__(self, cache: ResultCache | None = None) -> None:
        super().__init__()
        self.cache = cache or ResultCache()

    def __panel__(self) -> pn.viewable.Viewable:
        feed = Feed(Seat({self.key: type(self)}), f"?page={self.key}")
        return Screen(feed, self.key).layout


def banner(key: str, title: str, text: str = "", **note: Any) -> Note:
    """A note across the page, as tall as its words."""
    return Note(key=key, title=title, text=text, width=12, rows=0, **note)


def if_computed(job: Progress[Any], line: str) -> str:
    """A slow line of a script, which is a comment until its card has been asked for."""
    return f"# {line}" if job.value is None else line
