"""Lesson files: TOML with Markdown inside. docs/teaching.md describes the format."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from marketscope.errors import InputError, unknown_name
from marketscope.fields import Reals
from marketscope_app.lessons.lesson import Expected, Experiment, Lesson, Quantity, Step
from marketscope_app.presets import start_from
from marketscope_app.resources import ASSETS
from marketscope_app.scenario import MAX_BYTES, PAGES, Scenario, read_toml
from marketscope_app.sections import LARGEST_GUESS, MAX_CHOICES, MAX_STEPS, Learn

FORMAT_VERSION = 1
FOLDER_VARIABLE = "MARKETSCOPE_LESSONS"
ROUND = "round"  # a page that only lessons have
MAX_LESSONS, MAX_CARDS, MAX_HIDDEN, MAX_SLIDERS, MAX_TRIES = 100, 4, 20, 6, 4

_PAGES = (*(page for page in PAGES if page != "learn"), ROUND)
_KINDS = {str: "text in quotes", int: "a whole number", list: "a list", dict: "a table"}
_REQUIRED: Any = object()


@dataclass(frozen=True, eq=False)
class LessonCatalog:
    lessons: Mapping[str, Lesson]  # by name
    problems: tuple[str, ...]  # a message for each file that was left out


def read_catalog() -> LessonCatalog:
    """The built-in lessons, then those of the lecturer's folder, which replace their namesakes."""
    lessons, problems = {}, []
    for folder in filter(None, [ASSETS / "lessons", os.environ.get(FOLDER_VARIABLE)]):
        try:
            files = Path(str(folder)).expanduser().iterdir()
            paths = sorted(p for p in files if p.suffix.lower() == ".toml" and p.name[0] != ".")
        except OSError as error:
            problems.append(f"The folder in {FOLDER_VARIABLE} can't be read: {error.strerror}.")
            continue
        if len(paths) > MAX_LESSONS:
            problems.append(f"Only the first {MAX_LESSONS} of {len(paths):,} lessons are shown.")
        for path in paths[:MAX_LESSONS]:
            try:
                lessons[path.stem] = read_lesson(path)
            except InputError as error:
                problems.append(str(error))
    return LessonCatalog(lessons, tuple(problems))


def read_lesson(path: str | Path) -> Lesson:
    """Raises an `InputError` that names the file and the field at fault."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            return _parse(path.stem, file.read(MAX_BYTES + 1))
    except OSError as error:
        raise InputError(f"{path.name} can't be read: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path.name}: {error}") from None


class _Table:
    """A TOML table whose complaints say where it stands."""

    def __init__(self, values: Any, place: str, known: str) -> None:
        self._values, self._place = values, place
        if not isinstance(values, dict):
            raise self.error("this must be a table")
        for name in sorted(values.keys() - set(known.split())):
            raise self.error(unknown_name("field", name, known.split()))

    def error(self, message: str) -> InputError:
        return InputError(self._place + message)

    def get(self, name: str, kind: type, default: Any = _REQUIRED) -> Any:
        if name not in self._values and default is not _REQUIRED:
            return default
        if name not in self._values:
            raise self.error(f"{name} is missing")
        if type(value := self._values[name]) is not kind:
            raise self.error(f"{name} must be {_KINDS[kind]}, not {repr(value)[:60]}")
        return value

    def items(self, name: str, kind: type, fewest: int, most: int) -> list[Any]:
        items = self.get(name, list, _REQUIRED if fewest else [])
        if not fewest <= len(items) <= most or any(type(item) is not kind for item in items):
            raise self.error(f"{name} must have {fewest} to {most} entries, each {_KINDS[kind]}")
        return items

    def changes(self) -> dict[str, Any]:
        changes = self.get("set", dict, {})
        sections = [name for name, kind in Scenario().sections.items() if type(kind) is not Learn]
        for section, values in changes.items():
            if section not in sections:
                raise self.error(f"set: {unknown_name('section', section, sections)}")
            if not isinstance(values, dict):
                raise self.error(f"set.{section} must be a table of parameters")
        return changes

    def experiment(self, label: str) -> Experiment:
        expect = self.get("expect", dict, {})
        wanted = {fact: self._expected(fact, value) for fact, value in expect.items()}
        return Experiment(label, self.changes(), wanted)

    def _expected(self, fact: str, value: Any) -> Expected:
        if isinstance(value, str):
            return value
        ends = value if isinstance(value, list) else [value, value]
        if not (_two_numbers(ends) and ends[0] <= ends[1]):
            raise self.error(f"expect.{fact} must be a word, a number or [lowest, highest]")
        return ends[0], ends[1]


@lru_cache(2 * MAX_LESSONS)
def _parse(name: str, content: bytes) -> Lesson:
    Learn(lesson=name)  # the name has to fit into a link
    document = read_toml(content)
    if document.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(
            f"version is {repr(document['version'])[:20]}, "
            f"but this release reads format {FORMAT_VERSION}"
        )
    top = _Table(document, "", "version title teaser set step")
    top.get("version", int)
    steps = [_step(each, n) for n, each in enumerate(top.items("step", dict, 1, MAX_STEPS), 1)]
    lesson = Lesson(name, top.get("title", str), top.get("teaser", str, ""), top.changes(), steps)
    try:
        start_from(Scenario(), lesson.settings)
    except InputError as error:
        raise InputError(f"set: {error}") from None
    for number, step in enumerate(steps, 1):
        _check_parameters(lesson, step, f"step {number}")
    return lesson


def _step(values: Any, number: int) -> Step:
    known = "title question choices answer number text page show hide sliders after set expect try"
    table = _Table(values, f"step {number}: ", known)
    choices, answer, quantity = [], 0, None
    if "number" not in values:
        choices, answer = table.items("choices", str, 2, MAX_CHOICES), table.get("answer", int)
        if not 1 <= answer <= len(choices):
            raise table.error(f"answer must be the number of a choice, from 1 to {len(choices)}")
    elif values.keys() & {"choices", "answer"}:
        raise table.error("give either number, or choices and answer")
    else:
        quantity = _quantity(values["number"], f"step {number}, number: ")
    most_cards = MAX_CARDS - bool(quantity)  # the guesses take a place
    if (page := table.get("page", str)) not in _PAGES:
        raise table.error(unknown_name("page", page, _PAGES))
    if (after := table.get("after", int, None)) is not None and after < 0:
        raise table.error("after must be 0 or more")
    tries = [
        _Table(each, f"step {number}, try {n}: ", "label set expect")
        for n, each in enumerate(table.items("try", dict, 0, MAX_TRIES), 1)
    ]
    return Step(
        title=table.get("title", str),
        question=table.get("question", str),
        choices=choices,
        answer=answer,
        number=quantity,
        text=table.get("text", str),
        page=page,
        show=list(dict.fromkeys(table.items("show", str, 1, most_cards))),
        hide=table.items("hide", str, 0, MAX_HIDDEN),
        sliders=list(dict.fromkeys(table.items("sliders", str, 0, MAX_SLIDERS))),
        after=after,
        start=table.experiment(""),
        tries=[each.experiment(each.get("label", str)) for each in tries],
    )


def _quantity(values: Any, place: str) -> Quantity:
    table = _Table(values, place, "fact label range")
    ends = table.get("range", list)
    if not (_two_numbers(ends) and -LARGEST_GUESS <= ends[0] < ends[1] <= LARGEST_GUESS):
        raise table.error(f"range must be [lowest, highest], within ±{LARGEST_GUESS:g}")
    return Quantity(table.get("fact", str), table.get("label", str), *ends)


def _two_numbers(ends: list[Any]) -> bool:
    return [type(end) in (int, float) for end in ends] == [True, True]


def _check_parameters(lesson: Lesson, step: Step, place: str) -> None:
    field = "set"
    try:
        scenario = lesson.set_up(Scenario(), step)
        for number, tried in enumerate(step.tries, 1):
            field = f"try {number}, set"
            lesson.set_up(scenario, step, tried)
        field = "sliders"
        for path in step.sliders:
            section, _, name = path.partition(".")
            if section not in scenario.sections:
                raise InputError(unknown_name("field", path, scenario.values()))
            owner = scenario.sections[section]
            declared, entry, _ = owner.resolve(name)
            if isinstance(declared, Reals) and entry is not None:
                count = owner.count(declared.each)
                if not 0 <= entry < count:
                    raise InputError(f"{declared.name} has entries 1 to {count}, not {entry + 1}")
    except ValueError as error:
        raise InputError(f"{place}, {field}: {error}") from None
