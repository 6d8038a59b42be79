"""One viewer's uploads. They live in memory only, and go when the viewer does."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count

from marketscope import InputError, prices
from marketscope.prices.options import plain_name
from marketscope.steps import Steps

MAX_FILES = 20
MAX_BYTES = 2 * prices.MAX_BYTES  # files are kept, so that they can be read in another way


@dataclass(frozen=True, eq=False)
class File:
    """An upload, and how to read it. Once read, it has its series or its refusal."""

    name: str  # as it is shown: a second file of one name gets a number
    original: str
    content: bytes = field(repr=False)
    options: Mapping[str, str] = field(default_factory=dict)
    series: Mapping[str, prices.Series] = field(default_factory=dict)
    refusal: InputError | None = None

    def read_with(self, option: str, value: str) -> "File":
        kept = dict(self.options)
        if option in ("sheet", "separator"):
            kept.pop("column", None)  # there are other columns then
        options = prices.ReadOptions(**kept | {option: value}).values()
        said = {name: value for name, value in options.items() if value not in ("", "auto")}
        return replace(self, options=said, series={}, refusal=None)


def read_steps(file: File) -> Steps[File]:
    try:
        series = prices.read(file.content, **file.options)
    except InputError as error:
        # The traceback would keep all the reader's cells alive.
        bare = type(error)(*error.args)
        yield 1.0, replace(file, refusal=bare)
    else:
        yield 1.0, replace(file, series=series)


@dataclass(frozen=True, eq=False)
class Entry:
    """A series of an upload."""

    file: File
    series: prices.Series

    @property
    def label(self) -> str:
        several = len(self.file.series) > 1
        return f"{self.series.name} in {self.file.name}" if several else self.file.name


class Uploads:
    def __init__(self) -> None:
        self.files: dict[str, File] = {}
        self.entries: dict[str, Entry] = {}  # by a key for menus
        self.waiting: File | None = None  # being read, or refused; `files` is untouched meanwhile

    def offer(self, name: str, content: bytes) -> None:
        """The same file again takes its own place; another of the same name is kept beside it."""
        original = plain_name(name) or "upload"
        names = (original + f" ({n})" * (n > 1) for n in count(1))
        name = next(n for n in names if n not in self.files or self.files[n].content == content)
        sizes = [len(content), *(len(f.content) for f in self.files.values() if f.name != name)]
        if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
            raise InputError(
                f"You can keep {MAX_FILES} files and {MAX_BYTES / 1e6:g} MB at once. "
                "Remove a file first."
            )
        self.waiting = File(name, original, content)

    def accept(self, file: File) -> str:
        """Keep a file that was read, in place of its earlier reading. Gives its first key."""
        self.files[file.name], self.waiting = file, None
        self._list()
        return next(key for key, entry in self.entries.items() if entry.file is file)

    def remove(self, name: str) -> None:
        self.files.pop(name, None)
        self._list()

    def _list(self) -> None:
        self.entries = {
            f"{file.name}/{name}": Entry(file, series)
            for file in self.files.values()
            for name, series in file.series.items()
        }
