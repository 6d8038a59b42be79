"""Everything that decides what the dashboard shows, and its two stored forms: link and file."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import parse_qsl, urlencode

import tomli_w

from marketscope.errors import InputError, unknown_name
from marketscope.fields import Field
from marketscope.parameters import Parameters
from marketscope.volatility import HerdingModel, Velocities
from marketscope_app.sections import SECTIONS, HerdingOptions

FORMAT_VERSION = 1
PAGES = ("markets", "flow", "phases", "competition", "herding", "memory", "data", "learn")
GAME = "game"  # a page without a tab, to which a class leads
CLASS_KEY = "class"  # in an address it names a live class, and is no part of the scenario
MAX_BYTES = 64_000

# What mailers and social networks add to a link, and what a sentence puts after one.
_TRACKER = re.compile(
    r"(?i)(utm|mc|mtm|pk|vero|oly|ml|sfmc|hsa|gad)_\w+|_{1,2}(hs\w+|ga|gl|ke|kx)|\w+cli?k?id"
    r"|mkt_tok|igshid|[gw]braid"
)
_PUNCTUATION = ".,;:!?)]>'\""

Start = Callable[["Scenario"], "Scenario"]
Section = TypeVar("Section", bound=Parameters)


def _defaults() -> dict[str, Parameters]:
    return {name: kind() for name, kind in SECTIONS.items()}


@dataclass(frozen=True, eq=False)
class Scenario:
    """A page and every parameter. `scenario[fr.Model]` is the section of that type.

    A parameter's path is its section and its name, such as `markets.theta`. Treat the sections as
    read-only: `edit` makes a changed copy.
    """

    page: str = PAGES[0]
    sections: Mapping[str, Parameters] = field(default_factory=_defaults)

    def __getitem__(self, kind: type[Section]) -> Section:
        return next(section for section in self.sections.values() if type(section) is kind)

    def __iter__(self) -> Iterator[Parameters]:
        """The sections, and then the two models that the Herding page works out from several."""
        yield from self.sections.values()
        yield from self[HerdingOptions].models(self[HerdingModel], self[Velocities])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self.link() == other.link()

    def values(self) -> dict[str, Any]:
        """Every parameter by its path."""
        return {
            f"{section}.{name}": value
            for section, parameters in self.sections.items()
            for name, value in parameters.values().items()
        }

    def locate(self, path: str) -> tuple[Parameters, Field]:
        section, _, name = path.partition(".")
        return self.sections[section], self.sections[section].resolve(name)[0]

    def edit(self, changes: Mapping[str, Any]) -> Self:
        """A copy with all of `changes`, or an `InputError` that names the field at fault.

        Keys are "page" or paths, with the names and values that `Parameters.edit` takes.
        """
        page = changes.get("page", self.page)
        if (page := str(page).lower()) not in (*PAGES, GAME):
            raise InputError(unknown_name("page", page, PAGES))
        by_section: dict[str, dict[str, Any]] = defaultdict(dict)
        for path, value in changes.items():
            section, dot, name = path.partition(".")
            if dot and section.lower() in self.sections:
                by_section[section.lower()][name] = value
            elif path != "page":
                raise InputError(unknown_name("field", path, ["page", *self.values()]))
        sections = dict(self.sections)
        for section, values in by_section.items():
            try:
                sections[section] = sections[section].edit(values)
            except ValueError as error:
                raise InputError(f"{section}: {error}") from None
        return type(self)(page, sections)

    def with_sections(self, *replacements: Parameters) -> Self:
        """A copy in which these stand for the sections of their types."""
        by_type = {type(section): section for section in replacements}
        sections = {name: by_type.get(type(old), old) for name, old in self.sections.items()}
        return type(self)(self.page, sections)

    def link(self, start: "Scenario | None" = None) -> str:
        """The query of an address, with every parameter or with those that differ from `start`.

        The version comes last, so that a link which was cut short shows.
        """
        known = start.values() if start else {}
        pairs = {
            path: field.write(getattr(section, name))
            for prefix, section in self.sections.items()
            for name, field in section.fields().items()
            if known.get(path := f"{prefix}.{name}") != getattr(section, name)
        }
        return "?" + urlencode({"page": self.page, **pairs, "v": FORMAT_VERSION}, safe=",")

    @classmethod
    def from_link(cls, link: str, start: Start | None = None) -> "Scenario":
        """`start` gives what the link leaves out, from its page and its place in a lesson."""
        _check_size(len(link), "link")
        changes: dict[str, str] = {}
        query = link.strip().partition("?")[2].partition("#")[0].rstrip(_PUNCTUATION)
        for path, value in parse_qsl(query, keep_blank_values=True):
            if not _TRACKER.fullmatch(path) and changes.setdefault(path, value) != value:
                raise InputError(f"the link gives {path[:80]!r} twice, with different values")
        changes.pop(CLASS_KEY, None)
        if changes.keys() - {"page"} and "v" not in changes:
            raise InputError(f"the link doesn't end in v={FORMAT_VERSION}; was it cut short?")
        _check_version(changes.pop("v", FORMAT_VERSION), "v")
        place = {k: v for k, v in changes.items() if k == "page" or k.startswith("learn.")}
        return (start(cls().edit(place)) if start else cls()).edit(changes)

    def toml(self) -> str:
        """The text of a scenario file, with each parameter's label beside it."""
        lines = ["# A Marketscope scenario. Whatever is left out takes its default."]
        lines += [f"version = {FORMAT_VERSION}", f'page = "{self.page}"']
        for section, parameters in self.sections.items():
            lines += ["", f"[{section}]"]
            for name, value in parameters.values().items():
                shown = list(value) if isinstance(value, tuple) else None
                line = f"{name} = {shown}" if shown else tomli_w.dumps({name: value}).strip()
                lines.append(f"{line}  # {parameters.fields()[name].label}")
        return "\n".join(lines) + "\n"

    @classmethod
    def from_toml(cls, content: bytes) -> Self:
        document = read_toml(content)
        if not document:
            raise InputError("the file is empty")
        _check_version(document.pop("version", FORMAT_VERSION), "version")
        document.pop("title", None)
        return cls().edit(flatten(document))

    @classmethod
    def load(cls, source: str | Path, start: Start | None = None) -> "Scenario":
        """The scenario of a link or of a file."""
        if isinstance(source, str) and (source.startswith("?") or "://" in source):
            return cls.from_link(source, start)
        try:
            with Path(source).open("rb") as file:
                return cls.from_toml(file.read(MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f"can't read {source}: {error.strerror}") from None


def read_toml(content: bytes) -> dict[str, Any]:
    _check_size(len(content), "file")
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("the file is not UTF-8 text; save it with that encoding") from None
    except RecursionError:
        raise InputError("the file nests its brackets too deeply") from None
    except ValueError as error:
        raise InputError(f"the file is not valid TOML: {error}") from None


def flatten(document: Mapping[str, Any]) -> dict[str, Any]:
    """Tables of values as the paths that `Scenario.edit` takes."""
    paths: dict[str, Any] = {}
    for key, value in document.items():
        entries = value.items() if isinstance(value, dict) else [("", value)]
        paths |= {f"{key}.{name}" if name else key: entry for name, entry in entries}
    return paths


def _check_size(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the {what} is longer than the limit of {MAX_BYTES:,} characters")


def _check_version(version: Any, name: str) -> None:
    if str(version) != str(FORMAT_VERSION):
        raise InputError(
            f"{name} is {str(version)[:20]!r}, but this release reads format {FORMAT_VERSION}"
        )
