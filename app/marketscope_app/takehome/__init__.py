"""A lesson as one HTML file, which needs neither a network nor Python."""

from typing import Any

from bokeh.resources import Resources
from jinja2 import Environment
from markupsafe import Markup

from marketscope import __version__
from marketscope.errors import InputError
from marketscope.steps import Steps
from marketscope_app.compute.result_cache import ResultCache
from marketscope_app.lessons.lesson import Lesson, Step
from marketscope_app.pages.learning.rehearsal import lesson_slips
from marketscope_app.pages.learning.steps import Answers, lettered, outcome
from marketscope_app.resources import ASSETS
from marketscope_app.screen.markup import markdown_html
from marketscope_app.takehome.reels import Reel
from marketscope_app.takehome.states import Plan, State, plan, settle
from marketscope_app.widgets.look import sheet


def lesson_html_steps(lesson: Lesson) -> Steps[bytes | None]:
    """A step for each state that is worked out. Only the last has a result."""
    for slip in lesson_slips(lesson):
        raise InputError(slip)
    cache, plans = ResultCache(), [plan(lesson, step) for step in lesson.steps]
    total, done, parts = sum(len(each.settings) for each in plans) + 1, 0, []
    for step, planned in zip(lesson.steps, plans, strict=True):
        states = []
        for state in settle(step, planned, cache):
            states.append(state)
            yield (done := done + 1) / total, None
        cache.tidy()
        parts.append(_part(step, planned, states))
    yield 1.0, _page(lesson, parts).encode()


def _part(step: Step, planned: Plan, states: list[State]) -> dict[str, Any]:
    result = states[planned.start].result
    choices = range(1, len(step.choices) + 1)
    return {
        "step": step,
        "plan": planned,
        "states": states,
        "choices": lettered(step),
        "outcomes": [outcome(step, Answers(own), result) for own in (None, *choices)],
        "reels": [Reel([state.cards[n] for state in states]) for n in range(len(step.show))],
    }


def _page(lesson: Lesson, parts: list[dict[str, Any]]) -> str:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {}  # Bokeh needs its keys in its own order
    environment.filters["markdown"] = lambda text: Markup(markdown_html(text))
    template, styles, script = (
        (ASSETS / "takehome" / f"lesson.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    return environment.from_string(template).render(
        lesson=lesson,
        parts=parts,
        version=__version__,
        styles=sheet("theme") + styles,
        script=script,
        bokeh=Resources("inline", components=["bokeh"]).js_raw,
    )
