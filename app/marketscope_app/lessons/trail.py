"""A viewer's way through a lesson: each step as they left it, and their own set-up from before."""

from marketscope_app.lessons.reader import read_catalog
from marketscope_app.scenario import Scenario
from marketscope_app.sections import Learn


def place_of(scenario: Scenario) -> tuple[str, int] | None:
    """The lesson and step on show. The table of claims counts as step 0."""
    learn = scenario[Learn]
    if scenario.page != "learn" or not (learn.lesson or learn.claims):
        return None
    return ("", 0) if learn.claims else (learn.lesson, learn.step)


def step_start(scenario: Scenario) -> Scenario:
    """The scenario with the parameters of the step on show, if there is one."""
    name, number = place_of(scenario) or ("", 0)
    lesson = read_catalog().lessons.get(name) if name else None
    if not lesson or number > len(lesson.steps):
        return scenario
    return lesson.set_up(scenario, lesson.steps[number - 1])


def _in_lesson(scenario: Scenario) -> bool:
    return bool((place_of(scenario) or ("",))[0])


class LessonTrail:
    def __init__(self) -> None:
        self.own_link = ""  # the viewer's set-up, while a lesson has taken its place
        self._left: dict[object, Scenario] = {}
        self._start: Scenario | None = None  # of the step on show, for a viewer who set nothing
        self._address: tuple[Scenario | None, str] = (None, "")

    def follow(self, before: Scenario, wanted: Scenario, carry: bool) -> Scenario:
        """What to show when the viewer asks for `wanted`."""
        if place_of(wanted) == place_of(before):
            return wanted
        if _in_lesson(wanted):
            return self._left.get(place_of(wanted)) or step_start(wanted)
        if not _in_lesson(before) or (carry and wanted.page != before.page):
            return wanted
        own, self.own_link = Scenario.from_link(self.own_link), ""
        return own.with_sections(wanted[Learn]).edit({"page": wanted.page})

    def note(self, before: Scenario, now: Scenario) -> None:
        if place_of(now) == place_of(before):
            return
        self._start = None
        if _in_lesson(before):
            self._left[place_of(before)] = before
        if _in_lesson(now):
            self.own_link = self.own_link or before.link()
            self._start = step_start(Scenario("learn").with_sections(now[Learn]))
        elif not now[Learn].lesson:  # it is over, and the next time starts afresh
            self.own_link, self._left = "", {}

    def address(self, scenario: Scenario) -> str:
        """Within a step, only what the viewer has changed: a reload then shows an edited lesson."""
        if self._address[0] is not scenario:
            start = self._start and self._start.with_sections(Learn())
            self._address = scenario, scenario.link(start)
        return self._address[1]
