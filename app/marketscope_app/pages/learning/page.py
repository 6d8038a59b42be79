"""The Learn page: lessons that borrow the other pages' cards, and the papers' claims."""

from collections.abc import Sequence
from dataclasses import replace

from marketscope.errors import InputError, unknown_name
from marketscope_app.lessons.lesson import Quantity, Step
from marketscope_app.lessons.reader import LessonCatalog, read_catalog
from marketscope_app.lessons.trail import step_start
from marketscope_app.pages.base import Page, banner
from marketscope_app.pages.learning import home, steps
from marketscope_app.pages.learning.papers import ClaimsPage
from marketscope_app.pages.learning.rehearsal import slips
from marketscope_app.pages.learning.steps import Answers, Place
from marketscope_app.plots.cards import Button
from marketscope_app.scenario import Scenario
from marketscope_app.sections import GUESSED, SKIPPED, UNANSWERED, Learn
from marketscope_app.session.content import Event, Playback, View
from marketscope_app.session.controls import Control, Group, Menu

_INVITATION = "Predict, then watch. Each lesson takes about ten minutes."
_COMPILING = "The models are being compiled, the first time only. This starts by itself."
_LESSONS = Button("All lessons", "learn lesson", "")


class LearnPage(Page):
    """All that moves is the work of a guest: another page, which shares this one's cache."""

    key = "learn"
    _guest: tuple[object, Page] | None = None  # with what it was invited for

    @property
    def equations(self) -> Sequence[tuple[str, str]]:  # type: ignore[override]
        return self._guest[1].equations if self._guest else ()

    def controls(self, scenario: Scenario) -> list[Group]:
        place, learn = self.place(scenario), scenario[Learn]
        titles = enumerate(self._catalog().lessons.values(), 1)
        options = {"": "Choose a lesson…"} | {each.name: f"{n}. {each.title}" for n, each in titles}
        chosen = place.lesson.name if place else ""
        lessons = Menu(Learn.fields()["lesson"], "learn lesson", options, chosen)
        if not place:
            other = _LESSONS if learn.claims else replace(home.CLAIMS, primary=True)
            return [Group("Lessons", [lessons]), Group("The two papers", [other])]
        titled = {n: f"{n}. {step.title}" for n, step in enumerate(place.lesson.steps, 1)}
        moves: list[Control] = [
            lessons,
            Menu(Learn.fields()["step"], "learn step", titled, place.number),
            Button("Back", "learn step", place.number - 1, enabled=place.number > 1),
            _LESSONS,
        ]
        if not (guest := self._running(scenario)):
            return [Group("Lesson", moves)]
        own: list[Control] = [
            *steps.picked_settings(place.step, scenario, guest.controls(scenario)),
            Button("Reset", "learn reset", help="Back to this step's parameters."),
            Button(f"Open {place.full_page.capitalize()}", "learn open", help="The whole page."),
        ]
        return [Group("Try it yourself", own), Group("Lesson", moves)]

    def act(self, scenario: Scenario, event: Event) -> Scenario | None:
        place = self.place(scenario)
        match event.action, place:
            case "learn claims", _:
                return scenario.with_sections(Learn(claims=True))
            case "learn lesson", _:
                return self._go(scenario.with_sections(Learn(lesson=event.value)))
            case "learn step", Place():
                changes = {"learn.step": event.value, "learn.answer": UNANSWERED}
                return self._go(scenario.edit(changes))
            case "learn answer", Place():
                return self._go(scenario.edit({"learn.answer": event.value}))
            case "learn guess", Place(step=Step(number=Quantity() as number)):
                guess = number.read(event.value[1])
                return self._go(scenario.edit({"learn.answer": GUESSED, "learn.guess": guess}))
            case "learn reset", Place():
                return self._go(step_start(scenario))
            case "learn try", Place(step=step) if event.value in range(len(step.tries)):
                self.restart()
                return place.lesson.set_up(scenario, step, step.tries[int(event.value)])
            case "learn open", Place():
                return scenario.edit({"page": place.full_page})
        guest = self._running(scenario)
        return guest.act(scenario, event) if guest else None

    def playback(self, scenario: Scenario) -> Playback | None:
        guest = self._running(scenario)
        return guest.playback(scenario) if guest else None

    def advance(self, scenario: Scenario, steps: int) -> None:
        if guest := self._running(scenario):
            guest.advance(scenario, steps)

    def restart(self) -> None:
        if self._guest:
            self._guest[1].restart()

    def hide(self) -> None:
        if self._guest:
            self._guest[1].hide()

    def script(self, scenario: Scenario) -> str:
        guest = self._running(scenario)
        return guest.script(scenario) if guest else "# There are no numbers on show yet."

    def draw(self, scenario: Scenario) -> View:
        place, learn, memo = self.place(scenario), scenario[Learn], self.cache.memo
        guest = self._running(scenario)
        if place and learn.answer == UNANSWERED:
            return View(str(place), [memo(steps.question_card, place.step)])
        if place:
            return self._answered(place, learn, self._guest_view(guest, scenario))
        if not guest:
            return View(_COMPILING, [banner("wait", "One moment")])
        view = guest.draw(scenario)
        if learn.claims:
            return view
        catalog = self._catalog()
        cards = [*view.cards, *memo(home.lesson_cards, catalog)]
        if problems := "\n".join([*self._astray(learn), *catalog.problems, *memo(slips, catalog)]):
            cards.insert(0, banner("problems", "Some lessons need mending", problems, tone="warn"))
        return View(_INVITATION, cards)

    def _answered(self, place: Place, learn: Learn, view: View) -> View:
        step, memo = place.step, self.cache.memo
        result = step.number.result(view.facts) if step.number and not view.outdated else None
        own = learn.guess if step.number else learn.answer
        answers = Answers(None if learn.answer == SKIPPED else own)
        cards = steps.picked_cards(step, view)
        cards += [memo(steps.guesses_card, step.number, answers, result)] if step.number else []
        words = memo(steps.answer_card, place, answers, result)
        facts = view.facts if result is None else {**view.facts, steps.RESULT: result}
        return View(str(place), [words, *steps.laid_out(cards)], facts, view.clock)

    def _guest_view(self, guest: Page | None, scenario: Scenario) -> View:
        """If the guest has no result, the lesson's words and buttons still have to show."""
        try:
            return guest.draw(scenario) if guest else View(_COMPILING, [])
        except ValueError as error:
            return View(str(error), [])

    def _catalog(self) -> LessonCatalog:
        return self.cache.memo(read_catalog)

    def place(self, scenario: Scenario) -> Place | None:
        """The step on show."""
        learn = scenario[Learn]
        if learn.claims or not learn.lesson or self._astray(learn):
            return None
        return Place(self._catalog().lessons[learn.lesson], learn.step)

    def _astray(self, learn: Learn) -> list[str]:
        """What is wrong with a link's lesson or step, if anything."""
        lessons = self._catalog().lessons
        if learn.lesson and learn.lesson not in lessons:
            return [f"learn.lesson: {unknown_name('lesson', learn.lesson, lessons)}"]
        if learn.lesson and learn.step > (count := len(lessons[learn.lesson].steps)):
            return [f"learn.step: that lesson has steps 1 to {count}, not {learn.step}"]
        return []

    def _go(self, scenario: Scenario) -> Scenario:
        """Run from the start. The session gives another step its parameters."""
        for problem in self._astray(scenario[Learn]):
            raise InputError(problem)
        self.restart()
        return scenario

    def _running(self, scenario: Scenario) -> Page | None:
        """The guest, unless a question is open or its kernels are still to be compiled."""
        place, learn = self.place(scenario), scenario[Learn]
        kind = ClaimsPage if learn.claims else home.Welcome
        occasion = place.step if place else kind
        if not self._guest or self._guest[0] is not occasion:
            self._guest = occasion, (steps.embedded_type(place.step) if place else kind)(self.cache)
        guest = self._guest[1]
        guest.playing = self.playing
        ready = self.cache.ready(*guest.kernels)
        return guest if ready and not (place and learn.answer == UNANSWERED) else None
