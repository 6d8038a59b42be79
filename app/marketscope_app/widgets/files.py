"""Files on their way in and out."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from typing import Any

import panel as pn

from marketscope_app.widgets.look import icon, styled

Maker = Callable[[], Awaitable[bytes]]


def download(
    label: str, name: str, make: Maker, refuse: Callable[[str], None], classes: str
) -> pn.widgets.FileDownload:
    """A button that saves what `make` gives, or tells `refuse` why there is no file."""

    async def content() -> io.BytesIO:
        try:
            return io.BytesIO(await make())
        except ValueError as error:
            refuse(str(error))
            raise asyncio.CancelledError from None  # Panel has no other way to give no file

    look = styled("button", classes)
    return pn.widgets.FileDownload(label=label, filename=name, callback=content, **look)


class DropDown(pn.viewable.Viewer):
    """A button that unfolds a list of others, which are made when they are first wanted."""

    def __init__(self, label: str, classes: str, entries: Callable[[], list[Any]]) -> None:
        super().__init__()
        look = styled("button", f"icon quiet opener {classes}") | {"styles": icon("download")}
        self._toggle, self._entries = pn.widgets.Toggle(label=label, **look), entries
        self._toggle.param.watch(self._unfold, "value")
        self.layout = pn.Column(self._toggle, **styled("menu", "menu"))

    def __panel__(self) -> pn.Column:
        return self.layout

    def close(self) -> None:
        self._toggle.value = False

    def download(
        self, label: str, name: str, make: Maker, refuse: Callable[[str], None]
    ) -> pn.widgets.FileDownload:
        async def content() -> bytes:
            self.close()
            return await make()

        return download(label, name, content, refuse, "entry")

    def _unfold(self, event: Any) -> None:
        if len(self.layout) == 1:
            self.layout.append(pn.Column(*self._entries(), **styled("", "entries")))
        self.layout.objects[1].visible = event.new


class FileDrop(pn.viewable.Viewer):
    """Hands each file to `take(name, content)`, and tells `refuse` of one that is over `limit`."""

    def __init__(
        self, limit: int, take: Callable[[str, bytes], None], refuse: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._limit, self._take, self._refuse = limit, take, refuse
        self.layout = pn.Column(**styled("control", "control"))
        self._renew()
        if document := pn.state.curdoc:
            document.on_message("bokeh_event", self._count)

    def __panel__(self) -> pn.Column:
        return self.layout

    def _renew(self) -> None:
        """A dropper holds on to its file, and to the pieces of an unfinished one."""
        self._received, self._tag = 0, f"drop-{id(self)}-{id(self.layout.objects)}"
        look = styled("drop", "drop") | {"width": None, "tags": [self._tag]}
        # No previews at all would mean all of them, and that of PDFs fails when a dropper goes.
        dropper = pn.widgets.FileDropper(chunk_size=1_000_000, previews=["image"], **look)
        dropper.param.watch(self._arrived, "value")
        self.layout[:] = [dropper]

    def _count(self, event: Any) -> None:
        """Panel itself would take in a file of any size."""
        if event.event_name == "upload_event" and self._tag in getattr(event.model, "tags", ()):
            self._received += len(event.data["data"])
            if self._received > self._limit:
                self._refuse(f"{event.data['name'][:200]} has more than {self._limit:,} bytes.")
                self._renew()

    def _arrived(self, event: Any) -> None:
        for name, content in event.new.items():
            content = content.encode() if isinstance(content, str) else content
            if len(content) <= self._limit:
                self._take(name[:200], content)
                self._renew()
        event.new.clear()  # the old dropper lingers until a full collection, and its copy with it
