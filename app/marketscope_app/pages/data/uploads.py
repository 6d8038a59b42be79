"""One viewer's uploads. They live in memory only, and go when the viewer does."""

import threading
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from marketscope import InputError, prices
from marketscope.prices.options import plain_name
from marketscope.steps import Steps
from marketscope_app.compute.apart import apart
from marketscope_app.compute.reading import Reading, ReadOnce, read

MAX_FILES = 20
MAX_BYTES = 100_000_000  # kept for one viewer, unless it is all one file
SERVER_BYTES = 500_000_000

_kept: WeakKeyDictionary["Uploads", int] = WeakKeyDictionary()  # bytes, by viewer
_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class File:
    """An upload, and how to read it. Once read, it has its series or its refusal."""

    name: str  # as it is shown: a second file of one name gets a number
    original: str
    content: bytes = field(repr=False)  # kept, so that it can be read in another way
    options: Mapping[str, str] = field(default_factory=dict)
    series: Mapping[str, prices.Series] = field(default_factory=dict)
    series_bytes: int = 0
    refusal: InputError | None = None

    @property
    def size(self) -> int:
        return len(self.content) + self.series_bytes

    def unread(self) -> "File":
        return replace(self, series={}, series_bytes=0, refusal=None)

    def read_with(self, option: str, value: str) -> "File":
        kept = dict(self.options)
        if option in ("sheet", "separator", "encoding"):
            kept.pop("column", None)  # there are other columns then
        options = prices.ReadOptions(**kept | {option: value}).values()
        said = {name: value for name, value in options.items() if value not in ("", "auto")}
        return replace(self.unread(), options=said)


def read_steps(file: File) -> Steps[Any]:
    """The last step has the file, read or refused."""
    reading = partial(read, ReadOnce(file.content), file.options, SERVER_BYTES)
    with closing(apart(reading)) as steps:
        for done, value in steps:
            if isinstance(value, Reading):
                series, size, refusal = value
                yield done, replace(file, series=series, series_bytes=size, refusal=refusal)
            else:
                yield done, value


@dataclass(frozen=True, eq=False)
class Entry:
    """A series of an upload. Old frames keep it, so it must not lead to the file's other series."""

    file: File  # as it was before it was read
    series: prices.Series
    label: str


class Uploads:
    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.entries: dict[str, Entry] = {}  # by a key for menus
        self.waiting: File | None = None  # being read, or refused; `files` is untouched meanwhile

    def offer(self, name: str, content: bytes) -> None:
        """The same file again takes its own place; another of the same name is kept beside it."""
        original = plain_name(name) or "upload"
        names = (original + (f" ({n})" if n > 1 else "") for n in count(1))
        name = next(n for n in names if n not in self.files or self.files[n].content == content)
        if len(self.files.keys() | {name}) > MAX_FILES:
            raise InputError(f"You can keep {MAX_FILES} files at once. Remove a file first.")
        self._make_room(file := File(name, original, content))
        self.waiting = file

    def accept(self, file: File) -> str | None:
        """Keep a file that was read, in place of its earlier reading. Gives its first key.

        If there is no room, it waits as refused instead.
        """
        try:
            self._make_room(file)
        except InputError as error:
            self.waiting = replace(file.unread(), refusal=error.with_traceback(None))
            return None
        self.files[file.name], self.waiting = file, None
        self._list()
        return next(key for key, entry in self.entries.items() if entry.file.name == file.name)

    def remove(self, *names: str) -> None:
        """Also drops any file that is waiting."""
        self.files = {name: file for name, file in self.files.items() if name not in names}
        self.waiting = None
        self._list()
        with _lock:
            _kept[self] = sum(file.size for file in self.files.values())

    def _make_room(self, file: File) -> None:
        """Count `file` beside the others, or refuse it. Until it is read, its namesake stays."""
        others = [each.size for each in self.files.values() if each.name != file.name]
        if others and (total := file.size + sum(others)) > MAX_BYTES:
            raise InputError(
                f"Your files would take {total / 1e6:,.0f} MB of memory, and several may take "
                f"{MAX_BYTES / 1e6:g} MB. Remove a file first."
            )
        same = self.files.get(file.name)
        total = sum(others) + max(file.size, same.size if same and not file.series_bytes else 0)
        with _lock:
            if total + sum(_kept.values()) - _kept.get(self, 0) > SERVER_BYTES:
                raise InputError(
                    f"The server keeps {SERVER_BYTES / 1e6:g} MB of files for all viewers "
                    "together, and has no room for this one. Try a smaller file, or later."
                )
            _kept[self] = total

    def _list(self) -> None:
        self.entries = {}
        for file in self.files.values():
            unread = file.unread()
            for name, series in file.series.items():
                label = f"{name} in {file.name}" if len(file.series) > 1 else file.name
                self.entries[f"{file.name}/{name}"] = Entry(unread, series, label)
